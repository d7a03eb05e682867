import { type Camera, DataUtils, type Intersection, Raycaster, type Vector2, type Vector3 } from 'three';
import type { Rgb } from '../../model/color.js';
import type { Lightmap, LitMaterial, LitMesh } from '../../three/index.js';
import type { Layer, Mix } from './mixer.js';

/** A point on a surface. */
export interface Spot extends Pick<LitMesh, 'surface' | 'atlas'> {
  point: Vector3;
  /** In its atlas, with v = 0 at the top row. */
  uv: Vector2;
}

/** What the camera sees at a position from -1 to 1: through holes always, and through glass if anything is behind. */
export function findSpot(meshes: readonly LitMesh[], camera: Camera, position: Vector2): Spot | undefined {
  const ray = new Raycaster();
  ray.setFromCamera(position, camera);
  const hits = meshes
    .flatMap((lit) => ray.intersectObject(lit.mesh, false).map((hit) => ({ ...lit, hit })))
    .sort((a, b) => a.hit.distance - b.hit.distance)
    .filter(({ mesh: { material }, hit }) => opacityAt(material, hit) >= material.alphaTest);
  const seen =
    hits.find(({ mesh, hit }) => !mesh.material.transparent || opacityAt(mesh.material, hit) >= 0.5) ?? hits[0];
  return seen && { surface: seen.surface, atlas: seen.atlas, point: seen.hit.point, uv: seen.hit.uv1 as Vector2 };
}

function opacityAt({ map, opacity, alphaTest, transparent }: LitMaterial, { uv }: Intersection): number {
  if (!map || !uv || !(alphaTest > 0 || transparent)) return opacity;
  const image = map.image as ImageBitmap;
  const { x, y } = map.transformUv(uv.clone());
  const pixel = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;
  pixel.drawImage(image, -Math.floor(x * image.width), -Math.floor(y * image.height));
  return (opacity * pixel.getImageData(0, 0, 1, 1).data[3]) / 255;
}

/** The irradiance at a spot, in lux, from the atlases' own values. */
export function measure({ atlas, uv }: Spot, layers: readonly Layer[], mix: Mix): Rgb {
  const ofChannel = (c: number): number =>
    layers.reduce((sum, { name, lightmaps }) => sum + mix(name)[c] * readBilinear(lightmaps[atlas], uv, c), 0);
  return [ofChannel(0), ofChannel(1), ofChannel(2)];
}

function readBilinear({ texture, scale }: Lightmap, uv: Vector2, channel: number): number {
  const { data, width, height } = texture.image;
  const x = Math.max(0, Math.min(width - 1, uv.x * width - 0.5));
  const y = Math.max(0, Math.min(height - 1, (1 - uv.y) * height - 0.5));
  const texel = (column: number, row: number): number =>
    DataUtils.fromHalfFloat((data as Uint16Array)[(row * width + column) * 4 + channel]);
  const across = (row: number): number =>
    (1 - (x % 1)) * texel(Math.floor(x), row) + (x % 1) * texel(Math.ceil(x), row);
  return scale * ((1 - (y % 1)) * across(Math.floor(y)) + (y % 1) * across(Math.ceil(y)));
}
