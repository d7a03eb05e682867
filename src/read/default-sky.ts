import { basename } from 'node:path';
import { isBlack, light, luminance } from '../model/color.js';
import { type Mesh, meshArea } from '../model/geometry/mesh.js';
import { dot, normalize, X_AXIS, Y_AXIS, Z_AXIS } from '../model/geometry/vector.js';
import type { Material, TextureImage } from '../model/material.js';
import { once } from '../model/once.js';
import type { Sky } from '../model/scene.js';
import { totalOf } from '../model/total.js';
import type { SceneDraft } from './graph/scene-graph.js';
import { meanLuminance } from './images/texels.js';
import type { Reading } from './input/reading.js';

/** The mean over all directions, in cd/m². */
const DEFAULT_SKY_RADIANCE = 1000;

/** High, and to the front. It leans unequally along the axes, so no two sides of a box get the same light. */
const BRIGHTEST = normalize([0.15, 0.8, 0.5]);
/** The darkest direction's radiance, as a share of the mean. */
const FILL = 0.25;
const WIDTH = 64;
const HEIGHT = 32;

/** In lux. Emitters that would give less, with their light spread over all surfaces, are glows and not lamps. */
const FAINT = 1;

/**
 * The lights for a scene that has none. A mesh file alone gets the default sky, unless its emitters light it.
 * So does a scene of nothing but faint emitters from Blender, which leaves its lamps out unless it is asked.
 * Any other scene of faint emitters gets only a warning.
 */
export function lightByDefault(
  draft: SceneDraft,
  surfaces: { material: Material; mesh: Mesh }[],
  reading: Reading,
): Sky[] {
  const emitters = surfaces.filter(({ material }) => !isBlack(material.emission));
  const sources = emitters.map(({ material }) => reading.glows.get(material));
  if (!sources.every(Boolean) || (sources.length === 0 && !draft.isBare)) return [];
  const means = new Map<TextureImage, number>();
  const fluxes = emitters.map(({ material: { emission, emissionTexture: map }, mesh }) => {
    const share = map ? once(means, map.image, () => meanLuminance(map.image)) : 1;
    return Math.PI * luminance(emission[0], emission[1], emission[2]) * share * meshArea(mesh);
  });
  const area = surfaces.reduce((sum, { mesh }) => sum + meshArea(mesh), 0);
  if (totalOf(fluxes) >= FAINT * area) return [];

  const [source] = sources;
  const name = basename(source?.file ?? draft.root.place.file);
  if (!draft.isBare && !sources.every((one) => one?.isBlender)) {
    reading.warnings.add(
      `${name} has only faint emitters, which give under ${FAINT} lux, and the scene has no lamps. ` +
        'Add a <sky> or a lamp; or, to light it by its emitters alone, give its <mesh> an emission-scale of 1 or more.',
    );
    return [];
  }
  const lit = `so it is lit by a default sky of ${DEFAULT_SKY_RADIANCE} cd/m².`;
  reading.warnings.add(
    source
      ? `${name} has no lamps and only faint emitters, ${lit} ` +
          (source.isBlender ? 'Blender exports lamps only with Punctual Lights ticked. ' : '') +
          'To light it by its emitters alone, pass --emission-scale, with 1 or more.'
      : `${name} has no lights or emitters, ${lit} To light it yourself, pass --sky and --sun, or put it in a scene file as a <mesh>.`,
  );
  return [createDefaultSky()];
}

/** For a model with no light of its own: white and soft. It shows shape, as an even sky cannot, and leaves no side black. */
function createDefaultSky(): Sky {
  const pixels = new Float32Array(WIDTH * HEIGHT * 3);
  for (let pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
    const polar = (Math.PI * (Math.floor(pixel / WIDTH) + 0.5)) / HEIGHT;
    const azimuth = 2 * Math.PI * (((pixel % WIDTH) + 0.5) / WIDTH - 0.5);
    const level = Math.sin(polar);
    const cosine = dot(BRIGHTEST, [level * Math.cos(azimuth), Math.cos(polar), level * Math.sin(azimuth)]);
    // This lobe averages 1 over the sphere.
    const lobe = (1 + cosine) ** 3 / 2;
    pixels.fill(FILL + (1 - FILL) * lobe, pixel * 3, pixel * 3 + 3);
  }
  return {
    kind: 'sky',
    radiance: light(DEFAULT_SKY_RADIANCE),
    model: 'uniform',
    image: { width: WIDTH, height: HEIGHT, pixels },
    axes: [X_AXIS, Y_AXIS, Z_AXIS],
    shadows: true,
    direct: true,
  };
}
