import { statSync } from 'node:fs';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { GLTF } from '@gltf-transform/core';
import { isBlack, light, type Rgb } from '../../model/color.js';
import { scale, X_AXIS, Y_AXIS, Z_AXIS } from '../../model/geometry/vector.js';
import { MATERIAL_DEFAULTS, type Material } from '../../model/material.js';
import { once } from '../../model/once.js';
import type { Sky, SpotLight } from '../../model/scene.js';
import { parseContainer } from '../gltf/container.js';
import { extensionOf, GltfFile } from '../gltf/gltf-file.js';
import { PUNCTUAL } from '../gltf/lights-and-cameras.js';
import { placeNodes } from '../gltf/nodes.js';
import { readGltfFile } from '../gltf/read-gltf.js';
import { BLENDER_FACTOR, type Model, type ModelDocument } from '../graph/model.js';
import { withUniqueIds } from '../graph/unique-ids.js';
import { readSkyImage } from '../images/sky-image.js';
import { quote } from '../input/problems.js';
import { readBytes } from '../input/read-bytes.js';
import type { Reading } from '../input/reading.js';
import { convertLamp } from './lamps.js';
import { runBlender } from './run-blender.js';
import { applySwatches, type Swatch } from './swatches.js';

/** What `blender/export.py` tells beside its GLB. */
interface Facts {
  version: number[];
  camera: string | null;
  world: { name: string; sky: Rgb | 'image'; missing: string[] } | null;
  /** Images that are not on the disk. */
  missing: [material: string, path: string][];
  swatches: Swatch[];
  /** The names of objects that are not rendered, and of those that cast no shadow. */
  hidden: string[];
  shadowless: string[];
  /** Images, libraries and the like that the file names. */
  files: string[];
}

/** Reads a `.blend` through Blender's glTF export, and adds what that loses. Lamps, emission and world get one unit. */
export async function readBlend(path: string, reading: Reading): Promise<Model> {
  const folder = await mkdtemp(join(tmpdir(), 'kiln-blend-'));
  try {
    await runBlender(path, folder, reading.signal);
    const facts: Facts = JSON.parse(await readFile(join(folder, 'facts.json'), 'utf8'));
    const place = { file: path };
    const file = new GltfFile(path, parseContainer(await readBytes(join(folder, 'scene.glb'), place), place), reading);
    checkFiles(file, facts);
    await applySwatches(file, facts.swatches, folder);
    dropHidden(file, facts);
    const model = await replaceLamps(file, freeShadowless(await readGltfFile(file), facts), facts);
    const sky = await readWorld(facts, folder, file);
    if (sky) {
      model.lights.push(sky);
      model.document.lights.push({ aliases: [sky.id as string] });
    }
    const isActive = ({ id }: { id?: string }): number => Number(id === facts.camera);
    return {
      ...model,
      cameras: model.cameras.toSorted((a, b) => isActive(b) - isActive(a)),
      warnings: [...file.warnings],
      // Nothing about its units is left in doubt.
      generator: undefined,
    };
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A missing image counts as in any other model, and leaves its material grey. Any other missing file gets a warning. */
function checkFiles(file: GltfFile, { files, missing, world }: Facts): void {
  const textures = [...(world?.missing ?? [])];
  for (const [name, path] of missing) {
    const material = file.json.materials?.find((each) => each.name === name);
    if (!material) continue;
    textures.push(path);
    const pbr = material.pbrMetallicRoughness ?? { metallicFactor: 0 };
    if (!pbr.baseColorTexture)
      material.pbrMetallicRoughness = { baseColorFactor: [...MATERIAL_DEFAULTS.color, 1], ...pbr };
  }
  for (const path of textures) file.reading.missingTextures.add(path, file.place);
  const noted = new Set(textures.map((path) => resolve(path)));
  for (const name of files.map((each) => resolve(each))) {
    const stats = statSync(name, { throwIfNoEntry: false });
    if (stats?.isFile()) file.files.add(name);
    else if (!stats && !noted.has(name)) file.warn(`it names ${quote(name)}, which is missing.`);
  }
}

/** The exporter keeps what is hidden within an instanced collection. */
function dropHidden({ json }: GltfFile, { hidden }: Facts): void {
  const names = new Set<string | undefined>(hidden);
  for (const node of json.nodes ?? []) {
    if (!names.has(node.name)) continue;
    delete node.mesh;
    delete node.extensions?.[PUNCTUAL];
  }
}

/** What casts no shadow, such as a pane, is dynamic unless it says otherwise. If it glows, light passes through it instead. */
function freeShadowless(model: Model, { shadowless }: Facts): Model {
  const names = new Set<string | undefined>(shadowless);
  const materials = [...model.materials];
  const copies = new Map<Material, number>();
  const parts = model.parts.map((part) => {
    if (!names.has(part.names.node)) return part;
    const own = materials[part.material ?? -1];
    if (!own || isBlack(own.emission)) return { ...part, settings: { dynamic: true, ...part.settings } };
    const clear = { transmission: 1, tint: undefined, ior: undefined, mirror: undefined, translucency: undefined };
    return { ...part, material: once(copies, own, () => materials.push({ ...own, ...clear }) - 1) };
  });
  return { ...model, parts, materials: withUniqueIds(materials) };
}

async function replaceLamps(file: GltfFile, model: Model, facts: Facts): Promise<Model & { document: ModelDocument }> {
  const document = model.document as ModelDocument;
  const materials = model.materials.map((material) => ({
    ...material,
    emission: light(...scale(material.emission, BLENDER_FACTOR)),
  }));
  const result = {
    ...model,
    materials,
    lights: [] as Model['lights'],
    document: { ...document, lights: [] as ModelDocument['lights'] },
  };
  const nodes = placeNodes(file);
  const lamps = extensionOf<{ lights: GLTF.IProperty[] }>(file.json, PUNCTUAL)?.lights ?? [];
  for (const [index, named] of document.lights.entries()) {
    const { definition, world } = nodes[named.node as number];
    const { extras } = lamps[(extensionOf(definition, PUNCTUAL) as { light: number }).light];
    // Blender's users know a lamp by its object's name.
    const placed = { ...model.lights[index], id: definition.name } as SpotLight;
    const lamp = await convertLamp(file, JSON.parse(extras?.kiln_lamp as string), {
      placed,
      world,
      version: facts.version[0],
    });
    if (!lamp) continue;
    if ('kind' in lamp) {
      result.lights.push(lamp);
      result.document.lights.push(named);
    } else {
      const { mesh, material } = lamp;
      const { aliases, settings } = named;
      const faces = { triangles: mesh.indices.length / 3, buildMesh: () => mesh };
      result.parts.push({
        names: { node: material.id },
        aliases,
        settings,
        material: materials.push(material) - 1,
        ...faces,
      });
    }
  }
  return result;
}

async function readWorld({ world }: Facts, folder: string, { place, reading }: GltfFile): Promise<Sky | undefined> {
  if (!world || world.missing.length > 0 || (world.sky !== 'image' && isBlack(world.sky))) return undefined;
  const [image, tint] =
    world.sky === 'image'
      ? [await readSkyImage(join(folder, 'world.exr'), place, reading.signal), light(1)]
      : [undefined, world.sky];
  const [red, green, blue] = tint.map((part) => Math.max(0, part) * BLENDER_FACTOR);
  const common = { id: world.name, shadows: true, direct: true };
  return {
    ...common,
    kind: 'sky',
    radiance: light(red, green, blue),
    model: 'uniform',
    image,
    axes: [X_AXIS, Y_AXIS, Z_AXIS],
  };
}
