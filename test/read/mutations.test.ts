// KILN_FUZZ_RUNS=100000 KILN_FUZZ_SEED=2 npx vitest run mutations --testTimeout 0 fuzzes at length.
// KILN_FUZZ_BAKES says how many of each file's readable mutants go on to a bake.

import { writeFileSync } from 'node:fs';
import { EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { bake, estimateBake, KilnError, readBake } from '../../dist/index.js';
import { canLook } from '../../dist/read/graph/place-objects.js';
import { readSkyImage } from '../../dist/read/images/sky-image.js';
import { readScene } from '../../dist/read/read-scene.js';
import { isSound } from '../support/baking.ts';
import { doorFile } from '../support/door.ts';
import { iesFile } from '../support/ies-files.ts';
import { newFolder, png, writeFiles } from '../support/scene-files.ts';
import { crowdedFile, glbOf } from './gltf/samples.ts';
import { IMAGES } from './images/fixtures.ts';
import { meshData, serialize } from './mitsuba/serialized-files.ts';
import { createPly, SCAN_PLY } from './ply/ply-files.ts';

const FILES = {
  'kiln.xml': `<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE scene><scene name="a">
<bake texel-size="0.5" seed="1" quality="draft" tolerance="0.01"/><!-- note -->
<material id="m" color="0.5 0.25 1" emission="2" two-sided="true" transmission="0.5" light-group="g" texture="t.png"/>
<material id="o" color="0.1" mirror="0.2 0.1 0" translucency="0.2" transmission="0.5 0.2 0.1" ior="1.5"/>
<group scale="2 1 -1" rotate="0 30 0" translate="1 2 3">
<quad id="q" material="m" points="0 0 0, 1 0 0, 1 1 0, 0 1 0"/><polygon points="2 1 0, 1 1 0, 1 2 0, 0 2 0, 0 0 0"/>
<box material="o" min="0 0 0" max="1 2 3" texel-scale="2"/><disk radius="1" normal="1 1 0"/><cylinder radius="1" height="2" scale="1"/>
<mesh src="m.obj" smooth="true"><part name="*" lightmap="false"/></mesh><include src="part.xml" scale="1"/>
<spot-light position="0 1 0" direction="0 -1 0" intensity="5" radius="0.1" inner-angle="10" outer-angle="30"/>
<sun direction="1 -1 0" irradiance="#ffeedd" scale="1"/><sky radiance="1" rotate="10 20 30" scale="1"/>
<camera position="0 1 5" look-at="0 1 0" up="0 1 0" fov="40" width="8"/><sensor position="0 1 0" normal="0 1 0" scale="1"/>
</group></scene>`,
  'mitsuba.xml': `<scene version="0.6.0"><default name="r" value="0.5"/>
<sensor type="perspective"><float name="fov" value="40"/><film type="hdrfilm"><integer name="width" value="8"/></film>
<transform name="toWorld"><scale value="1"/><lookat origin="0 1 5" target="0 1 0" up="0 1 0"/></transform></sensor>
<texture type="scale" id="t"><float name="scale" value="1"/><texture type="bitmap"><string name="filename" value="t.png"/><float name="uscale" value="2"/></texture></texture>
<bsdf type="twosided" id="b"><bsdf type="diffuse"><ref name="reflectance" id="t"/></bsdf></bsdf>
<shape type="shapegroup" id="g"><shape type="cylinder"><float name="radius" value="$r"/><point name="p1" x="1"/><ref id="b"/></shape></shape>
<shape type="instance"><ref id="g"/><transform name="toWorld"><matrix value="1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"/><rotate y="1" angle="30"/></transform></shape>
<shape type="obj"><string name="filename" value="m.obj"/><emitter type="area"><spectrum name="radiance" value="400:1, 700:2"/></emitter></shape>
<shape type="cube"><bsdf type="mixturebsdf"><string name="weights" value="0.5, 0.5"/><bsdf type="dielectric"/><bsdf type="conductor"><rgb name="eta" value="1"/></bsdf></bsdf></shape>
<emitter type="spot"><float name="cutoffAngle" value="30"/><blackbody name="intensity" temperature="3000"/></emitter>
<emitter type="directional"><vector name="direction" value="0 -1 0"/></emitter></scene>`,
  'm.obj': `mtllib m.mtl\no a\nv 0 0 0 1 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0.5\nv 0 2 0\nvt 0 0\nvt 1 1\nvn 0 0 1
usemtl x\nf 1/1/1 2/2/1 3/1/1\ng b\ns 1\nf 1 2 \\\n 3 4 5\nl 1 2\nf -1//1 -2//1 -3//1 -4//1\n`,
  'm.mtl':
    'newmtl x\nKd 0.5 0.5 0.5\nKs 0.5\nKe 1 1 1\nd 0.5\nillum 5\nTf 1 0.5 1\nNi 1.5\nNs 900\nmap_Ke -s 1 1 1 -o 0 0 t.png\n',
  'text.ply': createPly('ascii'),
  'binary.ply': createPly('binary_little_endian'),
  'scan.ply': SCAN_PLY,
  'daylight.xml': `<scene version="0.6.0"><emitter type="sunsky"><float name="turbidity" value="3"/><float name="hour" value="15"/>
<float name="stretch" value="1"/><float name="latitude" value="30"/><transform name="toWorld"><scale x="1" y="1" z="1"/></transform></emitter>
<shape type="serialized"><string name="filename" value="m.serialized"/><integer name="shapeIndex" value="1"/><bsdf type="diffuse">
<texture type="checkerboard" name="reflectance"><float name="uscale" value="2"/><rgb name="color0" value="1 0 0"/>
<texture type="bitmap" name="color1"><string name="filename" value="t.png"/><float name="gamma" value="2"/></texture></texture></bsdf></shape></scene>`,
  'serialized.xml':
    '<scene version="3"><shape type="serialized"><string name="filename" value="m.serialized"/><integer name="shape_index" value="1"/></shape></scene>',
  'm.serialized': serialize([meshData(0), meshData(1)]),
  'a.ies': iesFile([0, 45, 90], [0, 45, 90], (polar, turn) => 100 - polar + turn, { tilt: 'INCLUDE\n1 2 0 90 1 1' }),
  'ies.xml': '<scene><room min="-1" max="1"/><point-light ies="a.ies" direction="0 -1 1"/></scene>',
  'optics.xml': `<scene version="3.0.0"><emitter type="spot"><float name="beam_width" value="10"/><float name="cutoff_angle" value="30"/></emitter>
<shape type="sphere"><point name="center" z="3"/><bsdf type="dielectric"><float name="int_ior" value="1.5"/><rgb name="specular_transmittance" value="1 0.5 1"/></bsdf></shape>
<shape type="disk"><bsdf type="blendbsdf"><float name="weight" value="0.5"/><bsdf type="roughconductor"><float name="alpha" value="0.01"/></bsdf>
<bsdf type="principledthin"><float name="diff_trans" value="1"/><float name="spec_trans" value="0.2"/></bsdf></bsdf></shape></scene>`,
  'probes.xml': `<scene><bake directional="true" occlusion="0.5" shadow-mask="true"/><room min="-1" max="1"/><box min="0" max="0.5" dynamic="true"/>
<point-light position="0 0.8 0" intensity="2" range="3" direct="false"/><group scale="1" rotate="0 20 0"><probes spacing="1" min="-0.9" max="0.9"/>
<reflection-probe position="0 -0.5 0" size="8" min="-1" max="1"/></group></scene>`,
  'm.gltf': JSON.stringify(crowdedFile()),
  'plain.glb': await glbOf(doorFile()),
  'draco.glb': await glbOf(doorFile(), KHRDracoMeshCompression),
  'meshopt.glb': await glbOf(doorFile(), EXTMeshoptCompression),
  'part.xml': '<scene><room min="0" max="1"/></scene>',
  't.png': png([1, 2, 3, 255]),
};

const RUNS = process.env.KILN_FUZZ_RUNS;
const BAKES = process.env.KILN_FUZZ_BAKES;
const MAX_TEXELS = 2000;

const NUMBERS = [
  '0',
  '-0',
  '-1',
  '1',
  '3',
  '180',
  '255',
  '1e-15',
  '1e-160',
  '1e-320',
  '1e15',
  '-1e15',
  '1e39',
  '1e999',
  'NaN',
  '4294967296',
  '0,5',
  '',
];
const WORDS = [
  '<',
  '>',
  '/>',
  '"',
  '&',
  '&#0;',
  '&#x110000;',
  '<!--',
  '<![CDATA[',
  '<?',
  '$',
  '*',
  '#',
  '\\\n',
  '/',
  '\n',
  '\0',
  '\xff',
  '__proto__',
  'constructor',
  'toString',
  'kiln.xml',
  '.',
];

/** Each takes the text, a number that picks a place in it, and another for whatever else it needs. */
const replaceOne = (pattern, choose) => (text, at, pick) => {
  const matches = [...text.matchAll(pattern)];
  const match = matches[at % matches.length];
  return match
    ? text.slice(0, match.index) + choose(pick, matches, match[0]) + text.slice(match.index + match[0].length)
    : text;
};
const another = (pick, matches) => matches[pick % matches.length][0];
const aNumber = replaceOne(/-?\d+(\.\d+)?/g, (pick) => NUMBERS[pick % NUMBERS.length]);
const MUTATIONS = [
  ...[aNumber, aNumber, aNumber, aNumber],
  replaceOne(/-?\d+(\.\d+)?/g, another),
  replaceOne(/[a-z][\w.-]*/gi, another),
  replaceOne(/"[^"]*"/g, another),
  replaceOne(/ [\w-]+="[^"]*"/g, () => ''),
  replaceOne(/<[^<>]*\/>|^[^<\n]+\n/gm, another),
  replaceOne(/<[^<>]*\/>|^[^<\n]+\n/gm, (pick, _, old) => old.repeat(pick % 3)),
  replaceOne(/\w+/g, (pick) => WORDS[pick % WORDS.length]),
  replaceOne(/[\s\S]/g, (pick) => String.fromCharCode(pick % 256)),
  replaceOne(/[\s\S]/g, (pick, _, old) => old + WORDS[pick % WORDS.length]),
  (text, at) => text.slice(0, at % (text.length + 1)),
];
const BYTE_MUTATIONS = [
  aNumber,
  MUTATIONS.at(-1),
  ...Array(3).fill(replaceOne(/[\s\S]/g, (pick) => String.fromCharCode(pick % 256))),
  replaceOne(/[\s\S]/g, (pick) => '\0\x01\x7f\xff'[pick % 4]),
];

const VALUES = [undefined, null, -1, 0, 0.5, 1, 2, 7, 1e-30, 1e14, 1e30, 'x', '', [], [0], {}, true];
const slotsOf = (value) =>
  value && typeof value === 'object' ? Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]) : [];
const replaceValue = (choose) => (text, at, pick) => {
  const json = JSON.parse(text);
  const slots = slotsOf(json);
  const [owner, key] = slots[at % slots.length];
  const namesakes = slots.filter(([, other]) => other === key).map(([other]) => other[key]);
  owner[key] = structuredClone(choose(pick, namesakes));
  return JSON.stringify(json);
};
const JSON_MUTATIONS = [
  replaceValue((pick) => VALUES[pick % VALUES.length]),
  replaceValue((pick, namesakes) => namesakes[pick % namesakes.length]),
];
/** A GLB's buffer alone, since its JSON is tried as text. */
const BUFFER_MUTATIONS = ['\0\x01\x7f\xff', undefined].map((extremes) => (text, at, pick) => {
  const start = 20 + Buffer.from(text, 'latin1').readUInt32LE(12);
  const place = start + (at % (text.length - start));
  return text.slice(0, place) + (extremes?.[pick % 4] ?? String.fromCharCode(pick % 256)) + text.slice(place + 1);
});

/** The names of the promises of a Scene that `scene` breaks. */
function faultsOf({ surfaces, dynamic, materials, lights, cameras, sensors, settings }) {
  const finite = (value) =>
    typeof value === 'object'
      ? Object.values(value ?? {}).every(finite)
      : typeof value !== 'number' || Math.abs(value) < 1e38;
  const isUnit = (vector) => vector === undefined || Math.abs(Math.hypot(...vector) - 1) < 1e-4;
  const within = (values, most) => values.every((value) => value >= 0 && value <= most);
  const unique = (things) => new Set(things.map(({ id }) => id)).size === things.length;
  const meshes = [...surfaces, ...dynamic].map(({ mesh }) => mesh);
  const promises = {
    finite: finite([meshes, materials, lights, cameras, sensors, settings]),
    texelSize: settings.texelSize > 0,
    ids: unique(surfaces) && unique(materials) && unique(sensors),
    materialIndices: surfaces.every(({ material }) => materials[material]),
    indices: meshes.every(
      ({ indices, positions }) => indices.length % 3 === 0 && within(indices, positions.length / 3 - 1),
    ),
    lengths: meshes.every(({ positions: { length }, normals, uvSets, colors }) =>
      [normals?.length, uvSets[0]?.length * 1.5, colors?.length * 0.75].every((other) => !other || other === length),
    ),
    normals: meshes.every(({ normals = [] }) =>
      normals.every((_, i) => i % 3 > 0 || isUnit(normals.subarray(i, i + 3))),
    ),
    shares:
      materials.every((m) => within([...m.color, m.transmission], 1)) && meshes.every((m) => within(m.colors ?? [], 1)),
    light: [...lights, ...materials].every((o) =>
      within(o.intensity ?? o.irradiance ?? o.radiance ?? o.emission, 1e16),
    ),
    directions: [...lights, ...cameras, ...sensors].every((o) =>
      [o.direction, o.up, o.normal, ...(o.axes ?? [])].every(isUnit),
    ),
    cones: lights.every(({ innerAngle = 0, outerAngle = 0 }) => innerAngle >= 0 && innerAngle <= outerAngle),
    views: cameras.every(
      ({ position, lookAt, up, fov }) =>
        fov > 0 &&
        fov < 180 &&
        canLook(
          lookAt.map((v, i) => v - position[i]),
          up,
        ),
    ),
  };
  return Object.keys(promises).filter((name) => !promises[name]);
}

/** Bakes and writes a scene in a moment, with coarser texels and smaller pictures than it may ask for. */
async function bakeCoarsely(scene, out) {
  const { texels } = estimateBake(scene);
  const texelSize = scene.settings.texelSize * Math.sqrt(Math.max(1, texels / MAX_TEXELS));
  const cameras = scene.cameras.map((camera) => ({ ...camera, width: 32, height: 24 }));
  return bake({ ...scene, cameras }, { texelSize, quality: 'draft', threads: 1, out });
}

function mutantsOf(bytes, mutations = MUTATIONS) {
  const step = fc.tuple(fc.constantFrom(...mutations), fc.noBias(fc.nat(1e6)), fc.noBias(fc.nat(1e6)));
  return fc
    .array(step, { minLength: 1, maxLength: 3 })
    .map((steps) =>
      steps.reduce((text, [mutate, at, pick]) => mutate(text, at, pick), Buffer.from(bytes).toString('latin1')),
    );
}

/** `share` is less than 1 for what is slow to read. A long run tells the most CPU time that any `timed` work took. */
async function check(name, mutants, share, examine) {
  const numRuns = Math.ceil(share * Number(RUNS ?? 120));
  let slowest = 0;
  const timed = async (work) => {
    const before = process.cpuUsage();
    const result = await work();
    const { user, system } = process.cpuUsage(before);
    slowest = Math.max(slowest, (user + system) / 1000);
    return result;
  };
  const property = fc.asyncProperty(mutants, (text) => examine(text, timed));
  await fc.assert(property, { seed: Number(process.env.KILN_FUZZ_SEED ?? 1), numRuns, endOnFailure: true });
  if (RUNS) console.log(`${name}: ${numRuns} mutants, the slowest read in ${Math.round(slowest)} ms`);
}

function unlessKilnError(error) {
  if (!(error instanceof KilnError)) throw error;
}

test.each([
  { name: 'probes.xml', bakes: 1 },
  { name: 'kiln.xml' },
  { name: 'mitsuba.xml' },
  { name: 'optics.xml' },
  { name: 'daylight.xml', share: 0.15 },
  { name: 'm.obj', bakes: 1 },
  { name: 'm.mtl', sceneName: 'm.obj' },
  { name: 'a.ies', sceneName: 'ies.xml', bakes: 1 },
  { name: 'text.ply' },
  { name: 'binary.ply' },
  { name: 'scan.ply' },
  { name: 'm.serialized', sceneName: 'serialized.xml' },
  { name: 'm.serialized', sceneName: 'serialized.xml', original: meshData(1), wrap: (data) => serialize([data, data]) },
  { name: 'm.gltf', mutations: JSON_MUTATIONS, bakes: 1 },
  ...['plain.glb', 'draco.glb', 'meshopt.glb'].map((name) => ({ name, mutations: BUFFER_MUTATIONS, share: 0.3 })),
])('a mutated $name gives a sound bake or a KilnError', async (sample) => {
  const { name, sceneName = name, share = 1, original = FILES[name], mutations, wrap = (bytes) => bytes } = sample;
  const bakes = Number(BAKES ?? sample.bakes ?? 0);
  const file = writeFiles({ [name]: '', ...FILES });
  const sceneFile = file.slice(0, -name.length) + sceneName;
  expect(faultsOf(await readScene(sceneFile))).toEqual([]);

  const outcomes = { scenes: 0, errors: 0, bakes: 0, refusedBakes: 0 };
  const out = newFolder();
  await check(name, mutantsOf(original, mutations), share, async (text, timed) => {
    writeFileSync(file, wrap(Buffer.from(text, 'latin1')));
    const scene = await timed(() => readScene(sceneFile).catch(unlessKilnError));
    outcomes[scene ? 'scenes' : 'errors']++;
    if (!scene) return;
    expect(faultsOf(scene)).toEqual([]);
    if (outcomes.scenes > bakes) return;
    const result = await bakeCoarsely(scene, out).catch(unlessKilnError);
    outcomes[result ? 'bakes' : 'refusedBakes']++;
    if (!result) return;
    expect(isSound(result)).toBe(true);
    if (scene.document.binary.length > 0)
      expect((await readBake(out, { threads: 1 })).dynamic).toHaveLength(scene.dynamic.length);
  });
  if (RUNS) console.log(name, outcomes);
  expect(Math.min(bakes > 0 ? outcomes.bakes : outcomes.scenes, outcomes.errors)).toBeGreaterThan(0);
});

const TGA = Buffer.from('00000a000000000000000000030002001800' + '82ff0000' + '0200ff00' + '0000ff' + 'ffffff', 'hex');
const HDR = Buffer.from(
  '#?RADIANCE\nEXPOSURE=2\nPRIMARIES=.7 .3 .2 .7 .1 .1 .3 .3\n\n-Y 2 +X 8\n\x02\x02\0\x08\x88@\x88@\x88@\x88\x81@@@\x81\x01\x01\x01\x07',
  'latin1',
);

test.each(Object.entries({ ...IMAGES, 'a.hdr': HDR, 'a.tga': TGA, 'a.png': FILES['t.png'] }))(
  'a mutated %s gives finite light or a KilnError',
  async (name, bytes) => {
    const file = writeFiles({ [name]: bytes });
    const warn = vi.spyOn(console, 'warn');
    await readSkyImage(file);
    await check(name, mutantsOf(bytes, BYTE_MUTATIONS), name.endsWith('ktx2') ? 0.1 : 0.3, async (text, timed) => {
      writeFileSync(file, text, 'latin1');
      const image = await timed(() => readSkyImage(file).catch(unlessKilnError));
      if (!image) return;
      expect(image.pixels.length).toBe(3 * image.width * image.height);
      expect(image.pixels.subarray(0, 1e5).every((value) => value >= 0 && value < Infinity)).toBe(true);
    });
    expect(warn).not.toHaveBeenCalled();
  },
);
