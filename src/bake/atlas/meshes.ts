import { jobs } from '../../compute/boundary.js';
import type { Kernel } from '../../compute/kernel.js';
import { SharedPool, sharedCopy } from '../../compute/shared.js';
import type { BakedMesh } from '../../model/bake.js';
import { type Blends, blendValues, mendTangents, pickValues } from '../../model/geometry/blends.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import type { Scene } from '../../model/scene.js';
import type { Charts } from './charts.js';
import { groupBy, sumUp } from './groups.js';
import type { Packing } from './pack.js';
import type { Survey } from './survey.js';

type Attributes = Pick<BakedMesh, 'uvSets' | 'colors' | 'tangents'>;

/** What the kernel does not hold of some of a mesh's vertices. */
function carryAttributes(
  source: Mesh,
  blends: Blends | undefined,
  vertices: Uint32Array,
  back: boolean,
  pool: SharedPool,
): Attributes {
  const carry = (values: Float32Array, size: number): Float32Array =>
    pickValues(blendValues(values, size, blends), vertices, pool.array(Float32Array, size * vertices.length));
  const tangents = source.tangents && carry(source.tangents, 4);
  if (tangents && blends) mendTangents(tangents);
  // glTF turns over a back's whole tangent frame.
  for (let i = 0; back && tangents && i < tangents.length; i++) tangents[i] *= -1;
  return {
    uvSets: source.uvSets.map((uvs) => carry(uvs, 2)),
    colors: source.colors && carry(source.colors, 4),
    tangents,
  };
}

/** Each surface's meshes: one for each atlas that it lies in and each side of it that is lit. They outlive the arena. */
export function buildMeshes(
  kernel: Kernel,
  { surfaces }: Scene,
  survey: Survey,
  charts: Charts,
  { pages, ...places }: Packing,
): Promise<BakedMesh[][]> {
  const { arena } = kernel;
  const each = 2 * pages.length;
  return arena.scope(async () => {
    const [page, left, top, sizes] = [
      places.page,
      places.left,
      places.top,
      pages.flatMap(({ width, height }) => [width, height]),
    ].map((values) => arena.copy(Int32Array, values));
    const data = { ...survey, charts, packing: { page, left, top, sizes } };
    const ofSide = arena.array(Int32Array, 2 * survey.triangles.count);
    await jobs.chooseMesh(kernel, ofSide.length, { ...data, meshes: { each, ofSide } });
    const { first, members } = await groupBy(kernel, ofSide, each * surfaces.length);
    const meshes = {
      each,
      first,
      members,
      latest: arena.array(Int32Array, survey.vertices.positions.length / 4),
      indices: arena.array(Int32Array, 3 * first[first.length - 1]),
      firstVertex: arena.array(Int32Array, first.length),
    };
    await jobs.splitVertices(kernel, surfaces.length, { ...data, meshes });
    const count = sumUp(meshes.firstVertex);
    const columns = [3, 3, 2].map((size) => arena.array(Float32Array, size * count));
    const meshVertices = {
      positions: columns[0],
      normals: columns[1],
      lightmapUvs: columns[2],
      sources: arena.array(Int32Array, count),
      firstOfSurface: arena.copy(Int32Array, survey.triangles.firstVertex),
    };
    await jobs.fillVertices(kernel, first.length - 1, { ...data, meshes, meshVertices });

    const [positions, normals, lightmapUvs] = columns.map((values) => sharedCopy(Float32Array, values));
    const [indices, sources] = [meshes.indices, meshVertices.sources].map((values) => sharedCopy(Uint32Array, values));
    const pool = new SharedPool();
    return surfaces.map(({ mesh: source }, surface) => {
      const own: BakedMesh[] = [];
      for (let mesh = each * surface; mesh < each * (surface + 1); mesh++) {
        const start = meshes.firstVertex[mesh];
        const end = meshes.firstVertex[mesh + 1];
        if (start === end) continue;
        const back = mesh % 2 === 1;
        const sourceVertices = sources.subarray(start, end);
        own.push({
          atlas: (mesh % each) >> 1,
          back,
          positions: positions.subarray(3 * start, 3 * end),
          normals: normals.subarray(3 * start, 3 * end),
          lightmapUvs: lightmapUvs.subarray(2 * start, 2 * end),
          indices: indices.subarray(3 * first[mesh], 3 * first[mesh + 1]),
          sourceVertices,
          blends: survey.blends[surface],
          ...carryAttributes(source, survey.blends[surface], sourceVertices, back, pool),
        });
      }
      return own;
    });
  });
}
