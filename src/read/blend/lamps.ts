import { color, light, luminance, type Rgb, times } from '../../model/color.js';
import { type Mesh, meshArea } from '../../model/geometry/mesh.js';
import { createPolygon } from '../../model/geometry/shapes.js';
import { type Transform, transformDirection, transformMesh } from '../../model/geometry/transform.js';
import { scale, type Vector, vectorAt } from '../../model/geometry/vector.js';
import { MATERIAL_DEFAULTS, type Material } from '../../model/material.js';
import type { LightSource, SpotLight } from '../../model/scene.js';
import type { GltfFile } from '../gltf/gltf-file.js';
import { BLENDER_FACTOR } from '../graph/model.js';
import { INVISIBLE } from '../graph/stock-materials.js';
import { type Luminaire, parseIes, readIes } from '../ies/read-ies.js';
import { quote } from '../input/problems.js';
import { blackbody, spectrumToRgb } from '../input/spectrum.js';

/** A lamp's properties, under Blender's names. Lengths are in metres, angles in radians, and `energy` in watts. */
export interface LampFacts {
  type: 'POINT' | 'SPOT' | 'SUN' | 'AREA';
  energy: number;
  color: Rgb;
  shadow_soft_size: number;
  angle: number;
  spot_size: number;
  spot_blend: number;
  shape: 'SQUARE' | 'RECTANGLE' | 'DISK' | 'ELLIPSE';
  size: number;
  size_y: number;
  spread: number;
  is_portal: boolean;
  shadows: boolean;
  shader: ShaderNode | null;
}

interface ShaderNode {
  type: string;
  inputs: Record<string, number | number[] | ShaderNode>;
  /** Of an IES node. */
  text?: string | null;
  file?: string;
}

/** An area lamp, as Kiln has it. */
export interface Panel {
  mesh: Mesh;
  material: Material;
}

const DEGREES = 180 / Math.PI;
const ROUND_CORNERS = 24;
/** Cycles multiplies a photometric file's candelas by this. */
const IES_FACTOR = (4 * Math.PI) / 177.83;

/** A lamp as Cycles has it, with 683 lm to the watt. `placed` is the spot light that stood in for it, on a node at `world`. */
export async function convertLamp(
  file: GltfFile,
  facts: LampFacts,
  { placed, world, version }: { placed: SpotLight; world: Transform; version: number },
): Promise<LightSource | Panel | undefined> {
  const { id = 'lamp', position, direction } = placed;
  const warn = (what: string): void => file.warn(`the lamp ${quote(id)} ${what}.`);
  const { gain, luminaire } = await followNodes(file, facts, warn);
  const watts = times(facts.color, scale(gain, facts.energy));
  if (watts.some((part) => part < 0)) warn('is negative, so it is left out');
  if (watts.some((part) => part < 0) || (facts.is_portal && facts.type === 'AREA')) return undefined;
  const lumens = scale(watts, BLENDER_FACTOR);
  const common = { id, shadows: facts.shadows, direct: true };
  if (facts.type === 'SUN')
    return {
      ...common,
      kind: 'sun',
      direction,
      irradiance: light(...lumens),
      angle: Math.min(180, facts.angle * DEGREES),
    };
  if (facts.type === 'AREA') {
    if (facts.spread < 0.99 * Math.PI) warn('has a spread, which is taken as 180°');
    const mesh = transformMesh(world, outlineOf(facts));
    // Before 4.0, an area lamp gave a quarter of pi of its power.
    const emission = light(...scale(lumens, 1 / (meshArea(mesh) * (version < 4 ? 4 : Math.PI))));
    return meshArea(mesh) > 0 ? { mesh, material: { ...MATERIAL_DEFAULTS, ...INVISIBLE, id, emission } } : undefined;
  }
  const intensity = light(...scale(lumens, ((luminaire?.peak ?? 1) * (luminaire ? IES_FACTOR : 1)) / (4 * Math.PI)));
  const lamp = { ...common, position, intensity, radius: facts.shadow_soft_size, falloff: 'square' } as const;
  if (luminaire) {
    if (facts.type === 'SPOT') warn('has an IES profile, which takes the place of its cone');
    const axes = [transformDirection(world, [0, -1, 0]), transformDirection(world, [-1, 0, 0]), direction] as const;
    return { ...lamp, kind: 'point', photometry: { web: luminaire.web, axes } };
  }
  if (facts.type === 'POINT') return { ...lamp, kind: 'point' };
  // Cycles fades by a smooth step and glTF by a square, which loses as much light over three quarters of the width.
  const edge = Math.cos(facts.spot_size / 2);
  const innerAngle = Math.acos(edge + 0.75 * facts.spot_blend * (1 - edge)) * DEGREES;
  const outerAngle = (facts.spot_size / 2) * DEGREES;
  return { ...lamp, kind: 'spot', direction, innerAngle: Math.min(innerAngle, outerAngle), outerAngle };
}

/** In the lamp's space, facing -Z. */
function outlineOf({ shape, size, size_y }: LampFacts): Mesh {
  const [corners, reach] = shape === 'DISK' || shape === 'ELLIPSE' ? [ROUND_CORNERS, 0.5] : [4, Math.SQRT1_2];
  const depth = shape === 'RECTANGLE' || shape === 'ELLIPSE' ? size_y : size;
  const angles = Array.from({ length: corners }, (_, corner) => (-2 * Math.PI * (corner + 0.5)) / corners);
  return createPolygon(angles.flatMap((angle) => [reach * size * Math.cos(angle), reach * depth * Math.sin(angle), 0]));
}

/** What a lamp's own nodes multiply it by: an Emission, whose colour may be a Blackbody and whose strength an IES file. */
async function followNodes(
  file: GltfFile,
  { shader, type }: LampFacts,
  warn: (what: string) => void,
): Promise<{ gain: Vector; luminaire?: Luminaire }> {
  const ignore = <Value>(fallback: Value): Value => {
    warn('has nodes that Kiln does not follow, so those are ignored');
    return fallback;
  };
  const numberOf = (input: unknown, fallback: number): number => (typeof input === 'number' ? input : ignore(fallback));
  if (shader?.type !== 'EMISSION') return { gain: shader ? ignore(color(1)) : color(1) };
  const { Color: tint, Strength: strength } = shader.inputs as Record<string, ShaderNode>;
  let rgb = Array.isArray(tint) ? vectorAt(tint, 0) : undefined;
  if (tint.type === 'BLACKBODY') {
    const glow = spectrumToRgb(blackbody(Math.max(800, numberOf(tint.inputs.Temperature, 6500))), 'light');
    rgb = scale(glow, 1 / luminance(...glow));
  }
  rgb ??= ignore(color(1));
  const isIes = strength.type === 'TEX_IES' && (type === 'POINT' || type === 'SPOT');
  const gain = scale(rgb, numberOf(isIes ? strength.inputs.Strength : strength, 1));
  if (!isIes) return { gain };
  if (strength.file) return { gain, luminaire: await readIes(strength.file, file.place, file.reading) };
  return { gain, luminaire: strength.text ? parseIes(strength.text, `${file.place.file} (its IES text)`) : undefined };
}
