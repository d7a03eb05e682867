import { type DataTexture, Group, Mesh, MeshBasicMaterial, type PerspectiveCamera, PlaneGeometry } from 'three';
import { light, type Rgb } from '../model/color.js';
import { ORIGIN, scale, X_AXIS, Y_AXIS, Z_AXIS } from '../model/geometry/vector.js';
import { CAMERA_DEFAULTS, type Sky } from '../model/scene.js';
import { type View, viewOf } from '../show/camera/view.js';
import { Background } from '../show/preview/background.js';
import { halfTexture, loadPixels, toHalf } from './images.js';
import type { BakeSource } from './source.js';

/** The bake's skies, with their images. */
function loadSkies(source: BakeSource): Promise<Sky[]> {
  const skies = source.json.lights.filter((each) => each.kind === 'sky');
  return Promise.all(skies.map(async (sky) => ({ ...sky, image: sky.image && (await loadPixels(source, sky.image)) })));
}

/** In texels. A face of the cube spans a quarter of an image's width; an overcast sky needs them for its horizon. */
function faceSizeFor({ image, model }: Sky): number {
  if (image) return Math.min(512, Math.max(128, Math.ceil(image.width / 4)));
  return model === 'overcast' ? 256 : 1;
}

/** A cube that keeps itself around whichever camera draws it, painted by the same code as the preview's background. */
export class SkyBox {
  readonly object = new Group();
  readonly #skies: Sky[];
  /** Texels hold radiance times this, which brings what can be seen within the range of half floats. */
  readonly #gain: number;
  readonly #faces: {
    texture: DataTexture;
    view: View;
    mesh: Mesh<PlaneGeometry, MeshBasicMaterial>;
  }[];
  #painted = '';

  static async load(source: BakeSource): Promise<SkyBox> {
    const box = new SkyBox(await loadSkies(source), 2 ** source.json.exposure);
    box.paint(() => [1, 1, 1]);
    return box;
  }

  private constructor(skies: Sky[], gain: number) {
    const size = Math.max(1, ...skies.map(faceSizeFor));
    this.#skies = skies;
    this.#gain = gain;
    this.#faces = [X_AXIS, Y_AXIS, Z_AXIS].flatMap((axis) =>
      [axis, scale(axis, -1)].map((lookAt) => {
        const up = axis === Y_AXIS ? Z_AXIS : Y_AXIS;
        const camera = { ...CAMERA_DEFAULTS, position: ORIGIN, lookAt, up, fov: 90, width: size, height: size };
        const texture = halfTexture(new Uint16Array(size * size * 4), size, size);
        const mesh = new Mesh(new PlaneGeometry(2, 2), new MeshBasicMaterial({ map: texture, depthTest: false }));
        mesh.material.color.setScalar(1 / gain);
        mesh.renderOrder = -1;
        mesh.frustumCulled = false;
        mesh.onBeforeRender = (_renderer, _scene, drawing): void => this.#surround(drawing as PerspectiveCamera);
        mesh.position.set(...lookAt);
        mesh.up.fromArray(up);
        mesh.lookAt(...ORIGIN);
        this.object.add(mesh);
        return { texture, view: viewOf(camera, ORIGIN), mesh };
      }),
    );
  }

  /** `mix` gives what multiplies a light group. */
  paint(mix: (group: string | undefined) => Rgb): void {
    const skies = this.#skies.map((sky) => {
      const [red, green, blue] = mix(sky.group).map((factor, c) => factor * sky.radiance[c] * this.#gain);
      return { ...sky, radiance: light(red, green, blue) };
    });
    const radiances = skies.map(({ radiance }) => radiance).join();
    if (radiances === this.#painted) return;
    this.#painted = radiances;
    for (const { texture, view } of this.#faces) {
      const background = new Background(skies, view);
      const halves = texture.image.data as Uint16Array;
      for (let i = 0; i < view.width * view.height; i++) {
        background.read((i % view.width) + 0.5, Math.floor(i / view.width) + 0.5);
        for (let c = 0; c < 3; c++) halves[i * 4 + c] = toHalf(background.light[c]);
      }
      texture.needsUpdate = true;
    }
  }

  dispose(): void {
    for (const { texture, mesh } of this.#faces) {
      for (const resource of [texture, mesh.geometry, mesh.material]) resource.dispose();
    }
  }

  #surround({ matrixWorld, far }: PerspectiveCamera): void {
    this.object.position.setFromMatrixPosition(matrixWorld);
    // Its corners, at √3 times this, stay inside the far plane.
    this.object.scale.setScalar(far / 2);
    this.object.updateMatrixWorld();
  }
}
