// Everything that a job can read or write. Each namespace is an object of the same name and fields on the host,
// where its meaning is documented. A job's thread instantiates the kernel with just the objects that it is given.
import { Bytes, Doubles, Floats, Ints, Vectors } from './arrays.kernel';

export declare namespace job {
  const seed: u32;
}

/** Addresses of memory that is the thread's own. */
export declare namespace thread {
  const lanes: usize;
  const table: usize;
  const landings: usize;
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
}

export declare namespace exposure {
  const unearthed: Ints;
}

export declare namespace seams {
  const count: i32;
  const starts: Ints;
  const ends: Ints;
  const pairs: Vectors;
}

export declare namespace repair {
  const irradiance: Vectors;
  const tiles: Ints;
  const rings: Bytes;
  const queue: Ints;
}

export declare namespace lights {
  const count: i32;
  const kinds: Bytes;
  const positions: Vectors;
  const directions: Vectors;
  const powers: Vectors;
  const coneScales: Floats;
  const coneOffsets: Floats;
  const linear: Bytes;
  const shadows: Bytes;
  const roots: Ints;
}

export declare namespace emitters {
  const triangles: Ints;
  const corners: Vectors;
  const radiances: Vectors;
  const cumulative: Doubles;
}

export declare namespace clusters {
  const centers: Vectors;
  const axes: Vectors;
  const intensities: Vectors;
  const thicknesses: Floats;
  const starts: Ints;
  const ends: Ints;
  const children: Ints;
}

export declare namespace direct {
  const irradiance: Vectors;
  const care: f32;
  const samples: i32;
}

export declare namespace sky {
  const rows: i32;
  const columns: i32;
  const directions: Vectors;
}

export declare namespace guide {
  const count: i32;
  const ofTexel: Ints;
  const centers: Vectors;
  const weights: Floats;
  const starts: Ints;
  const ends: Ints;
  const columns: Ints;
  const values: Floats;
  const radiosity: Floats;
  const gathered: Floats;
}

export declare namespace patches {
  const count: i32;
  const ofTexel: Ints;
  const first: Ints;
  const members: Ints;
  const anchors: Ints;
  const centers: Vectors;
  const normals: Vectors;
  const weights: Floats;
  const areas: Floats;
  const colors: Vectors;
  const emissions: Vectors;
}

export declare namespace averaging {
  const values: Vectors;
  const index: Ints;
  const means: Vectors;
}

export declare namespace frames {
  const centers: Vectors;
  const u: Vectors;
  const v: Vectors;
}

export declare namespace rows {
  const starts: Ints;
  const ends: Ints;
  const columns: Ints;
  const values: Floats;
  const diagonal: Doubles;
}

export declare namespace hits {
  const starts: Ints;
  const ends: Ints;
  const columns: Ints;
  const values: Floats;
}

export declare namespace assembly {
  const size: i32;
  const areas: Floats;
  const frontShares: Floats;
  const backShares: Floats;
}

export declare namespace product {
  const size: i32;
  const x: Doubles;
  const y: Doubles;
}

export declare namespace plan {
  const radiosity: Floats;
  const direct: Floats;
  const darkness: f32;
  const tolerance: f32;
  const probes: i32;
  const labels: Ints;
  const gathered: Floats;
  const care: Floats;
}

export declare namespace neighbours {
  const capacity: i32;
  const counts: Ints;
  const cells: Ints;
  const affinities: Floats;
  const weights: Floats;
}

export declare namespace shapes {
  const across: Vectors;
  const down: Vectors;
}

export declare namespace smoothing {
  const means: Vectors;
  const values: Vectors;
  const slopes: Vectors;
  const irradiance: Vectors;
}
