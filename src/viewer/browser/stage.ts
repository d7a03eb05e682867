import { Box3, Light, type PerspectiveCamera, Scene, Sphere, type WebGLRenderer } from 'three';
import { luminance } from '../../model/color.js';
import { percentilesOf } from '../../model/percentiles.js';
import type { Sky } from '../../model/scene.js';
import { fitLuxScale, type LuxScale } from '../../show/preview/false-color.js';
import type { PreviewMode } from '../../show/preview/modes.js';
import { type LoadedBake, loadBake } from '../../three/index.js';
import { loadSkies, SkyBox } from '../../three/sky.js';
import { ROUTES } from '../routes.js';
import { type Layer, loadLayers, type Mix, Mixer } from './mixer.js';
import { Modes } from './modes.js';

/** How the user wants the bake shown. */
export interface Look {
  mode: PreviewMode;
  /** In stops, on top of the camera's. */
  exposure: number;
  /** The index of the camera whose exposure and tone map apply. */
  camera: number;
  mix: Mix;
}

/** One bake, ready to draw in any mode and any mix of its light groups. */
export class Stage {
  readonly bake: LoadedBake;
  readonly layers: Layer[];
  readonly bounds: Sphere;
  readonly #scene = new Scene();
  readonly #mixer: Mixer;
  readonly #modes: Modes;
  readonly #sky: SkyBox;
  readonly #luxPercentile: (share: number) => number;

  /** Loads the bake that the server has now. */
  static async load(): Promise<Stage> {
    const bake = await loadBake(ROUTES.bake);
    const parts = await Promise.all([loadLayers(bake), loadSkies(ROUTES.bake, bake.json), loadTileMaps(bake)]);
    return new Stage(bake, ...parts);
  }

  private constructor(bake: LoadedBake, layers: Layer[], skies: Sky[], tileMaps: Int32Array[]) {
    this.bake = bake;
    this.layers = layers;
    this.bounds = new Box3().setFromObject(bake.scene).getBoundingSphere(new Sphere());
    this.#mixer = new Mixer(bake, layers);
    this.#modes = new Modes(bake, layers, tileMaps);
    this.#sky = new SkyBox(skies, 2 ** bake.json.exposure);
    this.#luxPercentile = percentilesOf(listTileLux(bake));
    // Lights left to an engine would shine through walls here. Like the preview, the viewer shows what was baked.
    bake.scene.traverse((object) => {
      if (object instanceof Light) object.visible = false;
    });
    this.#scene.add(bake.scene, this.#sky.object);
  }

  /** The range of the false colours. It ignores the mix, so that dimming a lamp shows, and moves with exposure. */
  luxScale({ exposure }: Look): LuxScale {
    return fitLuxScale(this.#luxPercentile(0.05) / 2 ** exposure, this.#luxPercentile(0.995) / 2 ** exposure);
  }

  setLook(renderer: WebGLRenderer, look: Look): void {
    this.bake.applyLook(renderer, look.camera);
    renderer.toneMappingExposure *= 2 ** look.exposure;
    this.#mixer.apply(renderer, look.mix);
    this.#modes.show(look.mode, this.luxScale(look), look.mix);
    this.#sky.object.visible = look.mode !== 'false-color';
    this.#sky.paint(look.mix);
  }

  draw(renderer: WebGLRenderer, camera: PerspectiveCamera): void {
    const reach = this.bounds.radius + camera.position.distanceTo(this.bounds.center);
    camera.near = reach / 1000;
    camera.far = reach * 2;
    camera.updateProjectionMatrix();
    this.#sky.object.position.copy(camera.position);
    this.#sky.object.scale.setScalar(reach);
    renderer.render(this.#scene, camera);
  }

  dispose(): void {
    for (const part of [this.bake, this.#mixer, this.#modes, this.#sky]) part.dispose();
  }
}

async function loadTileMaps({ lightmaps }: LoadedBake): Promise<Int32Array[]> {
  const response = await fetch(ROUTES.tileMaps);
  if (!response.ok) throw new Error(await response.text());
  const all = new Int32Array(await response.arrayBuffer());
  let end = 0;
  return lightmaps.map(({ texture: { image } }) => {
    const start = end;
    end += image.width * image.height;
    return all.subarray(start, end);
  });
}

function listTileLux({ json }: LoadedBake): Float32Array {
  const lux = new Float32Array(json.solve.tiles);
  let tile = 0;
  for (const { tiles } of json.surfaces) {
    const rgb = tiles.irradiance;
    for (let i = 0; i < rgb.length; i += 3) lux[tile++] = luminance(rgb[i], rgb[i + 1], rgb[i + 2]);
  }
  return lux;
}
