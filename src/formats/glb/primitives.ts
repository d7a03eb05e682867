import type { GLTF } from '@gltf-transform/core';
import type { BakedMesh } from '../../model/bake.js';
import { isBlack } from '../../model/color.js';
import type { Attribute, MaterialCopy, Source } from '../../model/document.js';
import type { Material } from '../../model/material.js';
import { once } from '../../model/once.js';
import { listUvSets } from '../../read/gltf/source-material.js';
import type { GlbBuilder } from './builder.js';
import { objectOf, PREVIEW_UV_ATTRIBUTE, type PrimitiveExtras, texCoordOf } from './extras.js';
import { isTriangles, type Vertices } from './source-vertices.js';

/** Vertices that have been written. */
type Accessors = Pick<GLTF.IMeshPrimitive, 'attributes' | 'targets'> & { count: number };

/** More than any engine reads. It bounds what a wild number in a file can cost. */
const MAX_UV_SETS = 32;

/** Writes the primitives of `scene.glb`, and each array that several of them use only once. */
export class PrimitiveWriter {
  /** They are to follow the bake's own materials. */
  readonly materialCopies: MaterialCopy[] = [];
  readonly #copyIndices = new Map<string, number>();
  readonly #glb: GlbBuilder;
  readonly #materials: Material[];
  readonly #uvSets: number[][];
  readonly #variants: Map<string, number>;
  readonly #vertices = new Map<object, Accessors>();
  readonly #indices = new Map<Uint32Array, number>();

  constructor(glb: GlbBuilder, materials: Material[]) {
    this.#glb = glb;
    this.#materials = materials;
    this.#uvSets = materials.map(listUvSets);
    const listed = glb.json.extensions?.KHR_materials_variants as { variants: { name: string }[] } | undefined;
    this.#variants = new Map(listed?.variants.map(({ name }, index) => [name, index]));
  }

  /** `build` is called only the first time that `key` is given. */
  addVertices(key: object, build: () => Vertices): Accessors {
    const glb = this.#glb;
    const add = ([name, { values, size }]: [string, Attribute]): [string, number] => {
      if (name === 'POSITION') return [name, glb.addPositions(values)];
      const accessor = glb.addAttribute(name.startsWith('JOINTS_') ? new Uint16Array(values) : values, size);
      return [name.startsWith('TEXCOORD_') ? `TEXCOORD_${texCoordOf(uvSetIn(name))}` : name, accessor];
    };
    const addAll = (all: Record<string, Attribute>): Record<string, number> =>
      Object.fromEntries(Object.entries(all).map(add));
    return once(this.#vertices, key, () => {
      const { attributes, targets } = build();
      const count = attributes.POSITION.values.length / 3;
      return { count, attributes: addAll(attributes), targets: targets.length > 0 ? targets.map(addAll) : undefined };
    });
  }

  addPose({ positions, normals }: Pick<BakedMesh, 'positions' | 'normals'>): PrimitiveExtras['kiln']['posed'] {
    return [this.#glb.addAttribute(positions, 3), this.#glb.addAttribute(normals, 3)];
  }

  describe(
    {
      count,
      targets,
      indices,
      lightmapUvs,
      ...shared
    }: Accessors & { indices: Uint32Array; lightmapUvs?: Float32Array },
    material: number,
    source: Source | undefined,
    extras: PrimitiveExtras,
  ): GLTF.IMeshPrimitive {
    const glb = this.#glb;
    const attributes = { ...shared.attributes };
    const ownUvs = lightmapUvs && glb.addAttribute(lightmapUvs, 2);
    if (ownUvs !== undefined) attributes[extras.atlas === undefined ? PREVIEW_UV_ATTRIBUTE : 'TEXCOORD_1'] = ownUvs;
    const variants = source?.variants ?? [];
    for (const set of [{ material }, ...variants].flatMap((each) => this.#uvSets[each.material]))
      attributes[`TEXCOORD_${texCoordOf(set)}`] ??= glb.addAttribute(new Float32Array(2 * count), 2);
    // glTF allows no gap in the numbering of UV sets. Another set fills one at no cost.
    const last = Math.max(...Object.keys(attributes).map(uvSetIn));
    for (let set = 0; set < Math.min(last, MAX_UV_SETS); set++)
      attributes[`TEXCOORD_${set}`] ??= ownUvs ?? attributes[`TEXCOORD_${last}`];

    const mappings = variants.map(({ material, names }) => ({
      material: this.#materialFor(material, extras),
      variants: [...new Set(names.map((name) => this.#variants.get(name)))],
    }));
    return {
      attributes,
      indices: once(this.#indices, indices, () => glb.addIndices(indices, count)),
      targets,
      mode: source && !isTriangles(source) ? (source.primitive?.mode as GLTF.MeshPrimitiveMode) : undefined,
      material: this.#materialFor(material, extras),
      extensions: mappings.length > 0 ? { KHR_materials_variants: { mappings } } : undefined,
      extras: { ...objectOf(source?.primitive?.extras), atlas: undefined, ...extras },
    };
  }

  #materialFor(index: number, { kiln: { back, dynamic } }: PrimitiveExtras): number {
    const { twoSided, emits, emission } = this.#materials[index];
    const kind = dynamic ? twoSided && 'two-sided' : back && emits === 'front' && !isBlack(emission) && 'back';
    if (!kind) return index;
    const add = (): number => this.#materials.length + this.materialCopies.push([index, kind]) - 1;
    return once(this.#copyIndices, `${index} ${kind}`, add);
  }
}

/** The `n` of `TEXCOORD_n`, or 0 for any other attribute. */
function uvSetIn(name: string): number {
  return name.startsWith('TEXCOORD_') ? Number(name.slice(9)) : 0;
}
