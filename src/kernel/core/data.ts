// Everything that a job can read or write. Each namespace is an object of the same name and fields on the host,
// where its meaning is documented. A job's thread instantiates the kernel with just the objects that it is given.
import { Bytes, Floats, Ints, Vectors } from './arrays';

export declare namespace job {
  const seed: u32;
}

/** Addresses of memory that is the thread's own. */
export declare namespace thread {
  const lanes: usize;
  const stack: usize;
  const work: usize;
}

export declare namespace vertices {
  const positions: Vectors;
  const normals: Vectors;
  const uvs: Vectors;
  const colors: Vectors;
}

export declare namespace triangles {
  const radius: f32;
  const indices: Ints;
  const surface: Ints;
  const material: Ints;
  const planes: Vectors;
}

export declare namespace materials {
  const maxAlbedo: f32;
  const color: Vectors;
  const emission: Vectors;
  const transmission: Floats;
  const alphaCutoff: Floats;
  const emitsBoth: Bytes;
  const texture: Ints;
  const emissionTexture: Ints;
}

export declare namespace textures {
  const start: Ints;
  const width: Ints;
  const height: Ints;
  const wrapU: Ints;
  const wrapV: Ints;
  const pixels: Bytes;
  const linear: Floats;
}

export declare namespace tree {
  const size: i32;
  const boxes: Vectors;
  const nodes: Bytes;
  const leafRanges: Ints;
  const branches: Vectors;
  const counts: Ints;
}

export declare namespace bvh {
  const nodes: Bytes;
  const leaves: Bytes;
  const tieReach: f32;
}

export declare namespace rays {
  const count: i32;
  const origins: Vectors;
  const directions: Vectors;
  const faces: Ints;
  const results: Floats;
}

export declare namespace landmarks {
  const count: i32;
  const lights: i32;
  const positions: Vectors;
  const owners: Ints;
}

export declare namespace pieces {
  const first: Ints;
  const members: Ints;
  const ofTriangle: Ints;
  const boxes: Vectors;
  const backSeen: Bytes;
}

export declare namespace charts {
  const firstTexel: Ints;
  const width: Ints;
  const height: Ints;
  const texelSize: Floats;
  const start: Ints;
  const end: Ints;
  const back: Bytes;
  const ofFace: Ints;
  const uvs: Floats;
  const order: Ints;
  const borders: Bytes;
}

export declare namespace squares {
  const rectangles: Vectors;
}

export declare namespace texels {
  const origins: Vectors;
  const normals: Vectors;
  const faces: Ints;
  const u: Floats;
  const v: Floats;
  const weights: Floats;
  const states: Bytes;
  const links: Bytes;
  const regions: Ints;
  const changes: Ints;
}
