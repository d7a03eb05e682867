import {
  type DataTexture,
  DataUtils,
  type Face,
  type Intersection,
  Matrix3,
  Ray,
  type Vector2,
  type Vector3,
} from 'three';
import type { Rgb } from '../../model/color.js';
import type { Lightmap, LitMaterial, LitMesh } from '../../three/index.js';
import type { Layer, Mix } from './mixer.js';
import type { Hit, World } from './world.js';

/** A point on a surface. */
export interface Spot extends Pick<LitMesh, 'surface' | 'atlas'> {
  point: Vector3;
  normal: Vector3;
  /** In its atlas, with v = 0 at the top row. */
  uv: Vector2;
}

/** What a ray sees: through holes always, and through glass if anything is behind. */
export function findSpot(world: World, ray: Ray): Spot | undefined {
  const hits = world.cast(ray).filter(isSurface);
  const seen = hits.find(isSolid) ?? hits[0];
  return seen && spotOf(seen);
}

/** The same place in a new bake, whose atlases may be laid out differently; or nothing if the surface has gone. */
export function findAgain(world: World, { point, normal }: Spot): Spot | undefined {
  const gap = gapIn(world);
  const [hit] = world.cast(new Ray(point.clone().addScaledVector(normal, gap), normal.clone().negate()), 2 * gap);
  return hit && spotOf(hit);
}

export function isInSight(world: World, { point, normal }: Spot, eye: Vector3): boolean {
  const sight = point.clone().sub(eye);
  const before = world.cast(new Ray(eye, sight.clone().normalize()), sight.length() - gapIn(world));
  return sight.dot(normal) < 0 && !before.some((hit) => isSurface(hit) && isSolid(hit));
}

/** Well above the rounding of positions, and well below any detail. */
function gapIn({ bounds }: World): number {
  return 1e-5 * bounds.radius;
}

function spotOf({ surface, atlas, hit }: Hit): Spot {
  const normal = (hit.face as Face).normal
    .clone()
    .applyNormalMatrix(new Matrix3().getNormalMatrix(hit.object.matrixWorld));
  return { surface, atlas, point: hit.point, normal, uv: hit.uv1 as Vector2 };
}

function isSurface({ mesh: { material }, hit }: Hit): boolean {
  return opacityAt(material, hit) >= material.alphaTest;
}

function isSolid({ mesh: { material }, hit }: Hit): boolean {
  return !material.transparent || opacityAt(material, hit) >= 0.5;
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
  const { data, width, height } = (texture as DataTexture).image;
  const x = Math.max(0, Math.min(width - 1, uv.x * width - 0.5));
  const y = Math.max(0, Math.min(height - 1, (1 - uv.y) * height - 0.5));
  const texel = (column: number, row: number): number =>
    DataUtils.fromHalfFloat((data as Uint16Array)[(row * width + column) * 4 + channel]);
  const across = (row: number): number =>
    (1 - (x % 1)) * texel(Math.floor(x), row) + (x % 1) * texel(Math.ceil(x), row);
  return scale * ((1 - (y % 1)) * across(Math.floor(y)) + (y % 1) * across(Math.ceil(y)));
}
