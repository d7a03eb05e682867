// Scenes of any size, written into the scratch folder.
import { appendFileSync, writeFileSync } from 'node:fs';
import { seededRandom } from '../../support/random.js';
import { scratch } from './measure.js';

/** The hall's surfaces with its furniture, roughly, in m². */
const HALL_AREA = 1400;

export function writeScene(name, body) {
  const file = scratch(`${name}.xml`);
  writeFileSync(file, `<scene>\n${body}\n</scene>\n`);
  return file;
}

/** The texel size that gives the hall about this many texels. */
export function hallTexelSize(texels) {
  return Math.sqrt(HALL_AREA / texels);
}

/** A hall of 24 by 18 metres with 48 desks. Its lamps are points and spots by turns, dealt into `groups` light groups. */
export function hall({ texelSize, tileSize, lights = 24, groups = 0 }) {
  const random = seededRandom(1);
  const desks = Array.from(
    { length: 48 },
    (_, i) => `<group translate="${1.5 + 3 * (i % 8)} 0 ${1.5 + 3 * Math.floor(i / 8)}" rotate="0 ${360 * random()} 0">
      <box material="wood" min="-0.7 0.7 -0.35" max="0.7 0.75 0.35"/>
      <box min="-0.2 0 -0.2" max="0.2 0.7 0.2"/>
      <box min="-0.6 0 -0.5" max="0.6 1.1 -0.45"/>
    </group>`,
  );
  const lamps = Array.from({ length: lights }, (_, i) => {
    const position = [0.5 + 23 * random(), 2.2 + 0.6 * random(), 0.5 + 17 * random()].join(' ');
    const group = groups ? `light-group="group-${i % groups}"` : '';
    return `<${i % 2 ? 'spot' : 'point'}-light position="${position}" intensity="${10_000 / lights}" ${group}/>`;
  });
  return `<bake texel-size="${texelSize}" ${tileSize ? `tile-size="${tileSize}"` : ''}/>
    <camera position="0.5 2 0.5" look-at="12 0.6 9"/>
    <material id="wood" color="0.5 0.35 0.2"/>
    <room min="0 0 0" max="24 3 18"/>
    ${[...desks, ...lamps].join('\n')}`;
}

/** A room with objects on bumpy ground. The ground is an OBJ file, and has the same shape at any count of triangles. */
export function bumpyRoom({ triangles, texelSize, tileSize }) {
  const cells = Math.round(Math.sqrt(triangles / 2));
  const name = `ground-${cells}.obj`;
  const height = (x, z) => 0.3 + 0.15 * Math.sin(2 * x) * Math.cos(1.7 * z) + 0.02 * Math.sin(11 * x + 7 * z);
  for (let row = 0; row <= cells; row++) {
    const lines = [];
    for (let column = 0; column <= cells; column++) {
      const [x, z] = [column, row].map((step) => (10 * step) / cells);
      lines.push(`v ${x.toFixed(6)} ${height(x, z).toFixed(6)} ${z.toFixed(6)}\n`);
      const [here, above] = [row, row - 1].map((line) => line * (cells + 1) + column + 1);
      if (row && column) lines.push(`f ${above - 1} ${here - 1} ${here}\nf ${above - 1} ${here} ${above}\n`);
    }
    appendFileSync(scratch(name), lines.join(''));
  }
  return `<bake texel-size="${texelSize}" tile-size="${tileSize}"/>
    <camera position="0.5 2.5 0.5" look-at="5 0.5 5"/>
    <room min="0 0 0" max="10 4 10"/>
    <mesh src="${name}"/>
    <box min="2 0 5" max="3.5 1.6 6"/>
    <sphere center="6 1 4" radius="0.8"/>
    <cylinder center="7 1.2 7.5" radius="0.4" height="2.4"/>
    <point-light position="3 3.2 3" intensity="300"/>
    <point-light position="7 3.2 6" intensity="300"/>`;
}
