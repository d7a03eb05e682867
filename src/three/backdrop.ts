import type { Group, PerspectiveCamera } from 'three';
import { loadSkies, SkyBox } from './sky.js';
import type { BakeSource } from './source.js';

/** The bake's sky, on a box that keeps itself around whichever camera draws it. */
export async function loadBackdrop(source: BakeSource): Promise<{ object: Group; dispose(): void }> {
  const box = new SkyBox(await loadSkies(source), 2 ** source.json.exposure);
  const { object } = box;
  box.paint(() => [1, 1, 1]);
  for (const face of object.children) {
    face.frustumCulled = false;
    face.onBeforeRender = (_renderer, _scene, camera): void => {
      object.position.setFromMatrixPosition(camera.matrixWorld);
      // Its corners, at √3 times this, stay inside the far plane.
      object.scale.setScalar((camera as PerspectiveCamera).far / 2);
      object.updateMatrixWorld();
    };
  }
  return box;
}
