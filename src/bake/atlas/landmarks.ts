import type { Arena } from '../../compute/arena.js';
import { type Data, FREE_LANDMARK, UNSHADOWED_LANDMARK } from '../../compute/boundary.js';
import type { Geometry } from '../../compute/rays/bvh.js';
import { isBlack } from '../../model/color.js';
import { scale, subtract, type Vector } from '../../model/geometry/vector.js';
import type { Scene } from '../../model/scene.js';

export type Landmarks = Data['landmarks'];

/** One for each light, emissive component, camera and sensor. */
export function findLandmarks(
  arena: Arena,
  scene: Scene,
  { vertices, triangles, components }: Geometry & Pick<Data, 'components'>,
): Landmarks {
  const marks: [position: Vector, owner: number][] = [];
  for (const light of scene.lights) {
    const owner = light.shadows ? FREE_LANDMARK : UNSHADOWED_LANDMARK;
    if (light.kind === 'sun') marks.push([scale(light.direction, -100 * triangles.radius), owner]);
    else if (light.kind !== 'sky') marks.push([subtract(light.position, triangles.origin), owner]);
  }
  const emits = scene.materials.map(({ emission }) => !isBlack(emission));
  for (let component = 0; component < components.count; component++) {
    const triangle = components.members[components.first[component]];
    if (!emits[triangles.material[triangle]]) continue;
    const [a, b, c] = triangles.indices.subarray(3 * triangle, 3 * triangle + 3);
    const { positions: p } = vertices;
    const [x, y, z] = [0, 1, 2].map(
      (axis) =>
        (p[4 * a + axis] + p[4 * b + axis] + p[4 * c + axis]) / 3 +
        triangles.planes[4 * triangle + axis] * triangles.planes[4 * triangle + 3],
    );
    marks.push([[x, y, z], component]);
  }
  const lights = marks.length;
  for (const { position } of [...scene.cameras, ...scene.sensors])
    marks.push([subtract(position, triangles.origin), FREE_LANDMARK]);
  return {
    count: marks.length,
    lights,
    positions: arena.copy(
      Float32Array,
      marks.flatMap(([position]) => [...position, 0]),
    ),
    owners: arena.copy(
      Int32Array,
      marks.map(([, owner]) => owner),
    ),
  };
}
