import { color, light } from '../../model/color.js';
import { turnOver } from '../../model/geometry/transform.js';
import type { Material } from '../../model/material.js';
import { once } from '../../model/once.js';
import { createNode, type SceneNode, type Shape } from '../graph/scene-graph.js';
import { MID_GREY } from '../graph/stock-materials.js';
import { fail, quote } from '../input/problems.js';
import { BOOLEAN } from '../input/values.js';
import { placeOf, type XmlElement } from '../xml/parse-xml.js';
import type { MitsubaFile } from './expand.js';
import type { Look } from './look.js';
import { Plugin } from './plugin.js';
import type { BsdfReader } from './read-bsdf.js';
import { readGeometry, reshape } from './read-geometry.js';
import { readPaint } from './read-paint.js';

/** Reads shapes, each once however many instances refer to it. */
export class ShapeReader {
  readonly #file: MitsubaFile;
  readonly #bsdfs: BsdfReader;
  /** It holds nothing for one that is being read. */
  readonly #nodes = new Map<XmlElement, SceneNode | undefined>();
  readonly #materials = new Map<Look, Material>();

  constructor(file: MitsubaFile, bsdfs: BsdfReader) {
    this.#file = file;
    this.#bsdfs = bsdfs;
  }

  /** One with a problem is noted and comes out empty, so that the rest of the scene is still checked. */
  async read(xml: XmlElement): Promise<SceneNode> {
    if (!this.#nodes.has(xml)) {
      this.#nodes.set(xml, undefined);
      const node = await this.#convert(xml).catch(this.#file.reading.problems.note);
      this.#nodes.set(xml, node ?? createNode(placeOf(xml), {}));
    }
    return this.#nodes.get(xml) ?? fail('this shape holds an instance of itself; remove the <ref>', placeOf(xml));
  }

  async #convert(xml: XmlElement): Promise<SceneNode> {
    await this.#file.reading.pause();
    const plugin = new Plugin(xml, this.#file);
    let node: SceneNode;
    if (['shapegroup', 'instance', 'merge'].includes(plugin.type)) {
      const children: SceneNode[] = [];
      for (const nested of plugin.nested('shape')) children.push(await this.read(nested.xml));
      node = createNode(plugin.place, { transform: plugin.transform(), children });
    } else node = await this.#readSurface(plugin);
    plugin.checkUnused('sampling_weight', 'silhouette_sampling_weight', 'collapse');
    return node;
  }

  /** The same look always gives the same material. */
  #plain(look: Look): Material {
    const { behind: _, vertexColors: __, ...material } = look;
    return once(this.#materials, look, () => material);
  }

  async #readSurface(plugin: Plugin): Promise<SceneNode> {
    const bsdfs: { name?: string; look: Look }[] = [];
    for (const { name, xml } of plugin.nested('bsdf')) bsdfs.push({ name, look: await this.#bsdfs.read(xml) });
    // In Mitsuba 0.x, a BSDF with a name is for the OBJ material of that name.
    const byName = this.#file.legacy && plugin.type === 'obj';
    const general = bsdfs.find(({ name }) => !byName || !name)?.look;
    const glow = await readAreaEmitter(plugin);
    const [parts, transform] = await readGeometry(
      plugin,
      general !== undefined,
      Boolean(general?.texture ?? glow?.emissionTexture),
    );
    const flipped = plugin.value('flip_normals', BOOLEAN);
    const isMediumBoundary = this.#file.legacy && plugin.nested('medium').length > 0;
    if (isMediumBoundary) plugin.approximate('media are ignored');

    const glowing = new Map<Look | undefined, Look>();
    const shapes = parts.flatMap(({ geometry, names, aliases, material: own }): Shape[] => {
      const look: Look | undefined = bsdfs.find(({ name }) => name && aliases?.includes(name))?.look ?? general ?? own;
      if (!glow && (look ? look.transmission === 1 && !look.ior && !look.tint : isMediumBoundary)) return [];
      // An emitter with no BSDF reflects nothing.
      if (glow && !glowing.has(look)) glowing.set(look, { ...(look ?? { ...MID_GREY, color: color(0) }), ...glow });
      const part = parts.length > 1 && (names?.node ?? aliases?.[0]);
      const side = (material: Look, turned: boolean | undefined, suffix = ''): Shape => ({
        id: (plugin.id ?? plugin.type) + (part ? `/${part}` : '') + suffix,
        named: plugin.id !== undefined && !part && !suffix,
        names,
        material: this.#plain(material),
        geometry: reshape(geometry, (mesh) => ({
          ...(turned ? turnOver(mesh) : mesh),
          colors: material.vertexColors ? mesh.colors : undefined,
        })),
      });
      const front = side(glowing.get(look) ?? look ?? MID_GREY, flipped);
      return look?.behind ? [front, side(look.behind, !flipped, '/back')] : [front];
    });
    return createNode(plugin.place, { transform, shapes });
  }
}

/** Area emitters shine from the front only, even on a two-sided material. */
async function readAreaEmitter(
  shape: Plugin,
): Promise<Pick<Look, 'id' | 'emission' | 'emissionTexture' | 'emits'> | undefined> {
  const [nested, second] = shape.nested('emitter');
  if (!nested) return undefined;
  if (second) fail('a shape has one emitter at most; remove this one', placeOf(second.xml));
  const emitter = new Plugin(nested.xml, shape.file);
  if (emitter.type !== 'area') {
    fail(`Kiln does not read ${quote(emitter.type)} emitters on a shape; use type="area"`, placeOf(nested.xml, 'type'));
  }
  const { rgb, texture } = await readPaint(emitter, 'radiance', 1, 'light');
  emitter.checkUnused('sampling_weight');
  return {
    id: emitter.id ?? `${shape.id ?? shape.type}-emitter`,
    emission: light(...rgb),
    emissionTexture: texture,
    emits: 'front',
  };
}
