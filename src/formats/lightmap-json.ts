import { type NumberArray, sharedArray } from '../compute/shared.js';
import type { Bake, BakedMesh, BakedSurface } from '../model/bake.js';
import { luminance, type Rgb } from '../model/color.js';
import { vectorAt } from '../model/geometry/vector.js';
import type { Material } from '../model/material.js';
import { Column, type Rounding, type WithColumns } from './json-stream.js';
import {
  type ExrJson,
  LIGHTMAP_FORMAT,
  LIGHTMAP_VERSION,
  type LightingFiles,
  type LightJson,
  type LightmapJson,
  type MaterialJson,
  type MeshJson,
  type PngJson,
} from './lightmap-format.js';

/** The image files that hold a bake's light. Each list of atlases is in the order of the bake's own. */
export interface BakeImages {
  atlases: ExrJson[];
  /** One for each exported atlas. */
  pngs: PngJson[];
  groups: ExrJson[][];
  /** For the whole bake, and then for each group. Earlier releases wrote none. */
  others?: LightingFiles[];
  /** The bake's lights, with a file in place of each sky's image. */
  lights: LightJson[];
  webs?: LightmapJson['webs'];
  /** One for each camera. */
  previews: string[];
}

const LIGHT: Rounding = { digits: 6 };
/** As fine as the EXR's half floats. */
const TEXELS: Rounding = { digits: 4 };
const DIRECTION: Rounding = { decimals: 5 };

/** The contents of `lightmap.json`. With `texels`, it holds the meshes and atlases too. */
export function describeBake(
  bake: Bake & { exposure: number },
  images: BakeImages,
  texels: boolean,
): WithColumns<LightmapJson> {
  const { tiles, lighting, settings } = bake;
  const { history: _, ...solve } = bake.solve;
  const others = images.others?.[0];
  const exported = images.pngs.length;
  // Lengths are kept to a ten-thousandth of a texel or finer.
  const lengths = { decimals: Math.min(30, Math.max(4, Math.ceil(4 - Math.log10(settings.texelSize)))) };
  const { radiosity, luminosity } = radiosityOf(bake);
  const sensorLight = (values: Float32Array, sensor: number): Rgb =>
    vectorAt(values, sensor).map((lux) => Number(lux.toPrecision(7))) as [number, number, number];
  const column = (
    { firstTile, tileCount }: BakedSurface,
    values: NumberArray,
    size: number,
    rounding: Rounding,
  ): Column => new Column(values, rounding, firstTile * size, (firstTile + tileCount) * size);
  const listed = (values: number[]): Column => new Column(Float64Array.from(values), LIGHT);
  const describeMesh = (mesh: BakedMesh): WithColumns<MeshJson> => ({
    atlas: mesh.atlas,
    positions: new Column(mesh.positions, { ...lengths, offset: bake.origin }),
    normals: new Column(mesh.normals, DIRECTION),
    uv: new Column(mesh.lightmapUvs, { decimals: 7 }),
    indices: new Column(mesh.indices, { decimals: 0 }),
  });

  return {
    format: LIGHTMAP_FORMAT,
    version: LIGHTMAP_VERSION,
    scene: bake.name,
    // In order of name, so that the bytes do not depend on which came from the file and which from flags.
    settings: Object.fromEntries(Object.entries(settings).sort(([a], [b]) => (a < b ? -1 : 1))) as typeof settings,
    solve,
    exposure: bake.exposure,
    cameras: bake.cameras.map((camera, index) => ({ ...camera, file: images.previews[index] })),
    lights: images.lights,
    webs: images.webs?.map((web) => ({
      vertical: listed(web.vertical),
      horizontal: listed(web.horizontal),
      values: listed(web.values),
    })),
    materials: bake.materials.map(describeMaterial),
    sensors: bake.sensors.map(({ id, position, normal }, index) => ({
      id,
      position,
      normal,
      irradiance: sensorLight(lighting.sensors, index),
    })),
    probes: others?.probes && bake.probes && { ...others.probes, grids: bake.probes.grids, sun: bake.probes.sun },
    reflections: others?.reflections && bake.reflections && { ...others.reflections, probes: bake.reflections.probes },
    maps: others?.maps,
    atlases: images.pngs.map((png, index) => ({
      ...images.atlases[index],
      png,
      texels: texels ? new Column(lighting.atlases[index], TEXELS) : undefined,
    })),
    previewAtlases: images.atlases.slice(exported),
    groups: bake.groups.map((group, index) => ({
      name: group.name,
      atlases: images.groups[index].slice(0, exported),
      previewAtlases: images.groups[index].slice(exported),
      ...images.others?.[1 + index],
      sensors: bake.sensors.map((_sensor, sensor) => sensorLight(group.lighting.sensors, sensor)),
      tiles: bake.surfaces.map((surface) => column(surface, group.lighting.tiles, 3, LIGHT)),
    })),
    surfaces: bake.surfaces.map((surface) => ({
      id: surface.id,
      material: bake.materials[surface.material].id,
      lightmap: surface.lightmap,
      tiles: {
        center: column(surface, tiles.center, 3, lengths),
        normal: column(surface, tiles.normal, 3, DIRECTION),
        u: column(surface, tiles.u, 3, lengths),
        v: column(surface, tiles.v, 3, lengths),
        area: column(surface, tiles.area, 1, LIGHT),
        irradiance: column(surface, lighting.tiles, 3, LIGHT),
        radiosity: column(surface, radiosity, 3, LIGHT),
        luminosity: column(surface, luminosity, 1, LIGHT),
      },
      meshes: texels ? surface.meshes.filter(({ atlas }) => atlas < exported).map(describeMesh) : undefined,
    })),
  };
}

function describeMaterial(material: Material): MaterialJson {
  const { id, color, emission, emits, group, transmission, flat, specular, shininess } = material;
  const { tint, ior, absorption, mirror, translucency } = material;
  const optics = { transmission, tint, ior, absorption, mirror, translucency };
  return { id, color, emission, emits, group, ...optics, flat, specular, shininess };
}

function radiosityOf({ tiles, lighting }: Bake): { radiosity: Float32Array; luminosity: Float32Array } {
  const { count, emission, color } = tiles;
  const radiosity = sharedArray(Float32Array, count * 3);
  const luminosity = sharedArray(Float32Array, count);
  for (let i = 0; i < count * 3; i++) radiosity[i] = Math.PI * emission[i] + color[i] * lighting.tiles[i];
  for (let i = 0; i < count; i++)
    luminosity[i] = luminance(radiosity[i * 3], radiosity[i * 3 + 1], radiosity[i * 3 + 2]);
  return { radiosity, luminosity };
}
