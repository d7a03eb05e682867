import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { PNG } from 'pngjs';
import { beforeAll, expect, test } from 'vitest';
import { relight } from '../../dist/index.js';
import { listMaps, MAP_FORMATS } from '../../dist/model/maps.js';
import { loadBake } from '../../dist/store/load-bake.js';
import { bakeBody, level } from '../support/baking.ts';
import { readLightmap, useStore } from '../support/stored-bakes.ts';

const { workers, save } = useStore();
let bake;
let folder;
beforeAll(async () => {
  bake = await bakeBody(`<bake texel-size="0.1" quality="draft" directional="true" occlusion="1" shadow-mask="true"/>
    <camera position="0 3 4" width="8" height="8"/>${level([-2, 2], 0, [-2, 2])}
    <box min="-0.5 0 -0.5" max="0.5 1 0.5" lightmap="false"/><point-light position="1 2 1" intensity="9" light-group="lamp"/>
    <sun direction="1 -2 1" irradiance="5" direct="false"/>`);
  folder = await save(bake);
});

test('lightmap.json names each map, and the files hold their levels', () => {
  const json = readLightmap(folder);
  const schema = JSON.parse(readFileSync(new URL('../../schema/lightmap.schema.json', import.meta.url), 'utf8'));
  expect(new Ajv({ strict: false }).validate(schema, json)).toBe(true);
  expect(json.lights.map(({ shadowMask }) => shadowMask)).toEqual([undefined, 0]);
  expect(json.groups[0].maps).toEqual({ direction: [0, 1].map((i) => ({ file: `group-lamp-direction-${i}.png` })) });
  expect(Object.keys(json.maps)).toEqual(Object.keys(MAP_FORMATS));
  for (const [kind, entries] of listMaps(json.maps)) {
    for (const [atlas, { file }] of entries.entries()) {
      const { data } = PNG.sync.read(readFileSync(join(folder, file)));
      const levels = data.filter((_, i) => i % 4 < MAP_FORMATS[kind].channels);
      expect(Buffer.compare(levels, bake.lighting.maps[kind][atlas]), file).toBe(0);
    }
  }
});

test('a stored bake has the same maps, and relighting it changes only its directions', async () => {
  const stored = await loadBake(folder, workers);
  const mapsOf = ({ lighting, groups }) => [lighting, ...groups.map((group) => group.lighting)].map(({ maps }) => maps);
  expect(mapsOf(stored)).toEqual(mapsOf(bake));
  const { direction, ...others } = (await loadBake(await save(relight(stored, { lamp: 0 })), workers)).lighting.maps;
  expect(direction).not.toEqual(bake.lighting.maps.direction);
  expect(bake.lighting.maps).toMatchObject(others);
  expect(Object.keys(others)).toEqual(['occlusion', 'shadowMask']);
});

test('a damaged map is refused, and a bake without maps removes the old ones', async () => {
  const copy = await save(bake);
  writeFileSync(join(copy, 'occlusion-0.png'), readFileSync(join(copy, 'occlusion-1.png')));
  await expect(loadBake(copy, workers)).rejects.toThrow(/occlusion-0.png.*damaged/);
  const plain = await save(
    { ...bake, groups: [], lighting: { ...bake.lighting, maps: undefined } },
    {},
    await save(bake),
  );
  expect(readdirSync(plain).filter((name) => /direction|occlusion|mask/.test(name))).toEqual([]);
});
