import { Box3, Light, type PerspectiveCamera, Scene, Sphere, Vector3, type WebGLRenderer } from 'three';
import { luminance } from '../../model/color.js';
import { vectorAt } from '../../model/geometry/vector.js';
import { percentilesOf } from '../../model/percentiles.js';
import { fitLuxScale, type LuxScale } from '../../show/preview/false-color.js';
import type { PreviewMode } from '../../show/preview/modes.js';
import { type LoadedBake, loadBake } from '../../three/index.js';
import { SkyBox } from '../../three/sky.js';
import { folderOf } from '../../three/source.js';
import { type PropKind, ROUTES } from '../routes.js';
import { type Layer, loadLayers, type Mix, Mixer, mixTiles } from './mixer.js';
import { Modes } from './modes.js';
import { Props } from './props.js';
import { subdivide } from './subdivide.js';
import { World } from './world.js';

/** No edge is drawn longer than this many metres, or than this share of the scene's radius if that is more. */
const LONGEST_EDGE = { metres: 30, share: 1 / 24 };

/** How the user wants the bake shown. */
export interface Look {
  mode: PreviewMode;
  /** In stops, on top of the camera's. */
  exposure: number;
  /** The index of the camera whose exposure and tone map apply. */
  camera: number;
  mix: Mix;
  props: PropKind;
}

/** One bake, ready to draw in any mode and any mix of its light groups. */
export class Stage {
  readonly bake: LoadedBake;
  readonly layers: Layer[];
  readonly world: World;
  readonly #scene = new Scene();
  readonly #mixer: Mixer;
  readonly #modes: Modes;
  readonly #sky: SkyBox;
  readonly #props: Props;
  #probeMix = '';

  /** Loads the bake that the server has now. */
  static async load(): Promise<Stage> {
    const bake = await loadBake(ROUTES.bake, { materials: 'diffuse' });
    const parts = await Promise.all([
      loadLayers(bake),
      SkyBox.load(folderOf(ROUTES.bake, bake.json)),
      loadTileMaps(bake),
    ]);
    // The groups' files are fetched now, before another bake can replace them.
    await bake.mixProbes({});
    return new Stage(bake, ...parts);
  }

  private constructor(bake: LoadedBake, layers: Layer[], sky: SkyBox, tileMaps: Int32Array[]) {
    this.bake = bake;
    this.layers = layers;
    bake.scene.updateMatrixWorld(true);
    const bounds = new Box3().setFromObject(bake.scene).getBoundingSphere(new Sphere());
    const longest = Math.max(LONGEST_EDGE.metres, LONGEST_EDGE.share * bounds.radius);
    for (const { mesh } of bake.meshes) {
      if (new Box3().setFromObject(mesh).getSize(new Vector3()).length() > longest) subdivide(mesh, longest);
    }
    this.world = new World(bake.meshes, bounds);
    this.#props = new Props(bake);
    this.#mixer = new Mixer(bake, layers);
    this.#modes = new Modes(bake, tileMaps, this.#props.materials);
    this.#sky = sky;
    // Lights left to an engine would shine through walls here. Like the preview, the viewer shows what was baked.
    bake.scene.traverse((object) => {
      if (object instanceof Light) object.visible = false;
    });
    this.#scene.add(bake.scene, this.#sky.object, this.#props.object);
  }

  /** Returns the range of the false colours, which follows the mix and moves with exposure. */
  setLook(renderer: WebGLRenderer, look: Look): LuxScale {
    const needsTiles = look.mode === 'false-color' || look.mode === 'tiles';
    const tiles = needsTiles ? mixTiles(this.layers, look.mix) : new Float32Array();
    const percentile = percentilesOf(
      new Float32Array(tiles.length / 3).map((_, tile) => luminance(...vectorAt(tiles, tile))),
    );
    const scale = fitLuxScale(percentile(0.02) / 2 ** look.exposure, percentile(0.995) / 2 ** look.exposure);
    this.bake.applyLook(renderer, look.camera);
    renderer.toneMappingExposure *= 2 ** look.exposure;
    this.#mixer.apply(renderer, look.mix);
    this.#modes.show(look.mode, scale, tiles);
    this.#sky.object.visible = look.mode !== 'false-color';
    this.#sky.paint(look.mix);
    this.#props.show(look.props);
    return scale;
  }

  /** Gives nothing if the probes have this mix already. */
  mixProbes(mix: Mix): Promise<void> | undefined {
    const factors = Object.fromEntries(this.bake.json.groups.map(({ name }) => [name, mix(name)]));
    const key = JSON.stringify(factors);
    if (key === this.#probeMix || !(this.bake.json.probes || this.bake.json.reflections)) return undefined;
    this.#probeMix = key;
    return this.bake.mixProbes(factors);
  }

  draw(renderer: WebGLRenderer, camera: PerspectiveCamera, ball?: Sphere): void {
    if (ball) this.#props.moveBall(ball);
    renderer.render(this.#scene, camera);
  }

  dispose(): void {
    for (const { mesh } of this.bake.meshes) mesh.geometry.dispose();
    for (const part of [this.bake, this.#mixer, this.#modes, this.#sky, this.#props]) part.dispose();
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
