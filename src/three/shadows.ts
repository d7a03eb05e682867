import {
  DirectionalLight,
  DoubleSide,
  type Material,
  Mesh,
  type Object3D,
  PointLight,
  type Sphere,
  SpotLight,
  Vector3,
} from 'three';

type Lamp = DirectionalLight | PointLight | SpotLight;

/** Each shadow map takes one of a shader's 16 textures. */
const MOST_SHADOWS = 6;
const SUN_MAP_SIDE = 2048;

/** Sets a bake's live lights and meshes up, so that turning on the renderer's shadow maps is all that is left. */
export function prepareShadows(scene: Object3D, bounds: Sphere): void {
  const lamps: Lamp[] = [];
  scene.traverse((object) => {
    if (object instanceof DirectionalLight || object instanceof PointLight || object instanceof SpotLight) {
      if (object.userData.kiln?.shadows !== false) lamps.push(object);
    } else if (object instanceof Mesh) {
      const material = object.material as Material & { transmission?: number };
      object.receiveShadow = true;
      object.castShadow = !material.transparent && !material.transmission;
      // In the bake, a single sheet stops light from either side.
      material.shadowSide = DoubleSide;
    }
  });
  const strength = (lamp: Lamp): number => (lamp instanceof DirectionalLight ? Number.MAX_VALUE : lamp.intensity);
  for (const lamp of lamps.sort((a, b) => strength(b) - strength(a)).slice(0, MOST_SHADOWS)) {
    lamp.castShadow = true;
    if (lamp instanceof DirectionalLight) fitSun(lamp, bounds);
    else fitLamp(lamp, bounds);
  }
}

/** Stands the sun before the scene, with all of it in its map. */
function fitSun(sun: DirectionalLight, { center, radius }: Sphere): void {
  const from = sun.getWorldDirection(new Vector3()).multiplyScalar(radius).add(center);
  sun.position.copy((sun.parent as Object3D).worldToLocal(from));
  const { shadow } = sun;
  Object.assign(shadow.camera, {
    left: -radius,
    right: radius,
    top: radius,
    bottom: -radius,
    near: 0,
    far: 2 * radius,
  });
  shadow.mapSize.setScalar(SUN_MAP_SIDE);
  shadow.normalBias = (4 * radius) / SUN_MAP_SIDE;
}

function fitLamp(lamp: PointLight | SpotLight, { center, radius }: Sphere): void {
  const { shadow } = lamp;
  const far = lamp.distance || lamp.getWorldPosition(new Vector3()).distanceTo(center) + radius;
  // A lamp lights what is within a room's width of it, however large the scene is.
  const reach = Math.min(far, 10);
  Object.assign(shadow.camera, { near: reach / 200, far });
  shadow.mapSize.setScalar(1024);
  shadow.normalBias = (3 * reach) / shadow.mapSize.x;
}
