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
