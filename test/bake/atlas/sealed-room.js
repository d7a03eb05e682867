// Random dark rooms in blazing daylight, with props that pass through their walls and each other.
import { add, cross, dot, normalize, scale, subtract, vectorAt } from '../../../dist/model/geometry/vector.js';
import { lookUp, trianglesOf } from '../../support/lightmaps.js';
import { seededRandom } from '../../support/random.js';

export const DAYLIGHT_LUX = 100_000;

/** Two scenes' XML: the room, whose surfaces are convex solids unless named as sheets, and a box of the space in it. */
export function sealedRoom(seed) {
  const random = seededRandom(seed);
  const between = (low, high) => (low + (high - low) * random()).toFixed(4);
  const pick = (...choices) => choices[Math.floor(random() * choices.length)];
  const triple = (low, high) => [0, 1, 2].map(() => between(low, high)).join(' ');
  const material = () => `material="${pick('one', 'two')}"`;
  const props = Array.from({ length: 7 }, (_, i) => {
    const form = pick(
      `box min="${triple(-0.5, -0.005)}" max="${triple(0.005, 0.5)}"`,
      `box min="-0.5 -0.4 0" max="0.5 0.4 ${between(0.002, 0.2)}"`,
      `sphere radius="${between(0.04, 0.4)}"`,
      `cylinder radius="${between(0.01, 0.3)}" height="${between(0.1, 1.2)}"`,
      `quad id="sheet${i}" points="-0.5 0 -0.4, -0.5 0 0.4, 0.5 0 0.4, 0.5 0 -0.4"`,
    );
    const place = [0, 1, 2].map(() => between(-1, 1)).with(i % 3, pick(-1, 1) * between(0.85, 1.1));
    return `<${form} ${material()} rotate="${pick('0 0 0', triple(-180, 180), triple(-180, 180))}" translate="${place.join(' ')}"/>`;
  });
  const thick = 1 + Number(between(0.002, 0.25));
  const slabs = [0, 1, 2, 3, 4, 5].map((side) => {
    const [low, high] = side < 3 ? [1, thick] : [-thick, -1];
    const [min, max] = [[-1.3, -1.3, -1.3].with(side % 3, low), [1.3, 1.3, 1.3].with(side % 3, high)];
    return `<box id="walls${side}" ${material()} min="${min.join(' ')}" max="${max.join(' ')}"/>`;
  });
  const shell = pick(`<room id="sheet-walls" ${material()} min="-1 -1 -1" max="1 1 1"/>`, slabs.join(''));
  const placed = `rotate="${pick('0 0 0', triple(-180, 180))}"`;
  const scene = (body) => `<scene><bake texel-size="${between(0.05, 0.12)}" quality="draft"/>
    <material id="one"/><material id="two" two-sided="true"/>
    <sun direction="${triple(-1, 1)}" irradiance="${DAYLIGHT_LUX}"/><sky radiance="${DAYLIGHT_LUX / 10}"/>
    <group ${placed}>${body}</group></scene>`;
  return { room: scene(shell + props.join('')), space: scene('<box min="-1 -1 -1" max="1 1 1"/>') };
}

/** Returns a function that tells whether a point is within `gap` of a convex mesh, or inside it. */
function solidOf({ positions, indices }) {
  const planes = [];
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => vectorAt(positions, indices[i + corner]));
    const normal = normalize(cross(subtract(b, a), subtract(c, a)));
    if (Number.isFinite(normal[0])) planes.push([normal, dot(normal, a)]);
  }
  return (point, gap) => planes.every(([normal, offset]) => dot(normal, point) - offset < gap);
}

const WEIGHTS = [
  [0.34, 0.33, 0.33],
  ...[0, 1, 2].flatMap((corner) => [
    [0.01, 0.01, 0.01].with(corner, 0.98),
    ...[0.1, 0.3, 0.5, 0.7, 0.9].map((share) => [share, 0.998 - share].toSpliced(corner, 0, 0.002)),
  ]),
];

/** The light at points all over the triangles of a bake, wherever they can be seen from within `space`. */
export function lightInside(result, room, space) {
  const inside = solidOf(space.surfaces[0].mesh);
  const solids = room.surfaces.filter(({ id }) => !id.startsWith('sheet')).map(({ mesh }) => solidOf(mesh));
  const found = [];
  for (const { id } of result.surfaces) {
    for (const triangle of trianglesOf(result, id)) {
      for (const weights of WEIGHTS) {
        const onFace = triangle.corners.map((corner, i) => scale(corner, weights[i])).reduce(add);
        const point = add(onFace, scale(triangle.normal, 3e-4));
        if (
          !inside(onFace, id.includes('walls') ? 1e-6 : -1e-4) ||
          !inside(point, -2.5e-4) ||
          solids.some((holds) => holds(point, 2.5e-4))
        )
          continue;
        found.push({ id, point, normal: triangle.normal, lux: lookUp(result, triangle, weights) });
      }
    }
  }
  return found;
}
