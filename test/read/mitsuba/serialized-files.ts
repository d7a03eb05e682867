import { deflateSync } from 'node:zlib';

const bytesOf = (array) => Buffer.from(array.buffer);

/** What a mesh's stream holds: one triangle at height `z`, with normals that point down, UVs and colours. */
export function meshData(z, { version = 4, double = false, counts = [3, 1], indices = [0, 1, 2] } = {}) {
  const Floats = double ? Float64Array : Float32Array;
  return Buffer.concat([
    bytesOf(Uint32Array.of((double ? 0x2000 : 0x1000) | 0b1011)),
    Buffer.from(version === 4 ? `level ${z}\0` : ''),
    bytesOf(BigUint64Array.from(counts.map(BigInt))),
    bytesOf(Floats.of(0, 0, z, 1, 0, z, 0, 1, z, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, 1, 0, 0, 0.25)),
    bytesOf(new Floats(9).fill(0.5)),
    bytesOf(Uint32Array.from(indices)),
  ]);
}

export function serialize(meshes, version = 4) {
  const parts = meshes.map((data) => Buffer.concat([bytesOf(Uint16Array.of(0x041c, version)), deflateSync(data)]));
  const offsets = parts.map((_, i) => Buffer.concat(parts.slice(0, i)).length);
  const table = version === 4 ? BigUint64Array.from(offsets.map(BigInt)) : Uint32Array.from(offsets);
  return Buffer.concat([...parts, bytesOf(table), bytesOf(Uint32Array.of(parts.length))]);
}
