import { Euler, MathUtils, PerspectiveCamera, Quaternion, Ray, type Vector2, Vector3 } from 'three';
import type { Surroundings, World } from './world.js';

const RUN_FACTOR = 4;
const MAX_PITCH = Math.PI / 2 - 0.01;
/** Of the usual distance to the surroundings: a second's walk, and the near plane. */
const [WALK_SHARE, NEAR_SHARE] = [0.7, 0.03];
/** A notch of the wheel covers this share of the way to the pivot. */
const NOTCH_SHARE = 0.1;
/** For a drag across the canvas's height. */
const ORBIT_RADIANS = 1.25 * Math.PI;

/** What an orbit turns about. */
interface Pivot {
  point: Vector3;
  /** The camera stands this far back, or nearer if a wall is in the way. */
  radius: number;
  /** In metres. Zoom and pan never go slower than they do at this radius. */
  pace: number;
  /** Indoors, walls hold the camera and the pivot in. */
  isIndoors: boolean;
  /** A mesh counts as a wall if it is at least this far across, in metres. */
  wallSize: number;
}

/** The viewer's camera, which either orbits a point or walks. It outlives each bake. */
export class Navigation {
  readonly camera = new PerspectiveCamera();
  #world: World;
  #isWalking = false;
  /** From a frame with Y up to the scene's. */
  readonly #upright = new Quaternion();
  /** It is chosen when it is first needed, from where the camera then stands. */
  #pivot?: Pivot;
  #survey?: Surroundings & { at: Vector3 };
  /** The distance to the surroundings at the scene's camera, and that camera's field of view. */
  #home = { distance: 1, fov: 50 };

  constructor(world: World) {
    this.#world = world;
  }

  setWorld(world: World): void {
    this.#world = world;
    this.#survey = undefined;
  }

  setWalking(isWalking: boolean): void {
    this.#isWalking = isWalking;
    this.#pivot = undefined;
  }

  /** Takes the place, direction and field of view of another camera. */
  goTo(view: PerspectiveCamera): void {
    this.camera.position.copy(view.position);
    this.camera.quaternion.copy(view.quaternion);
    this.#upright.setFromUnitVectors(new Vector3(0, 1, 0), findUp(view));
    this.#pivot = undefined;
    this.#home = { distance: this.#surroundings().distance, fov: view.fov };
  }

  /** Brings the camera's matrices up to date, with clipping planes that suit where it stands. */
  update(aspect: number): void {
    const { camera } = this;
    const { center, radius } = this.#world.bounds;
    // An upright screen would show only a sliver, so there the field of view widens.
    const tangent = Math.tan(MathUtils.degToRad(this.#home.fov) / 2) / Math.sqrt(Math.min(1, aspect));
    camera.fov = MathUtils.radToDeg(2 * Math.atan(tangent));
    camera.aspect = aspect;
    camera.far = 2 * (radius + camera.position.distanceTo(center));
    camera.near = Math.max(NEAR_SHARE * this.#surroundings().distance, 1e-6 * camera.far);
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
  }

  turn(drag: Vector2): void {
    const pivot = this.#isWalking ? undefined : this.#findPivot();
    const radians = pivot ? ORBIT_RADIANS : MathUtils.degToRad(this.camera.fov);
    const { x, y } = this.#angles();
    const pitch = MathUtils.clamp(x - drag.y * radians, -MAX_PITCH, MAX_PITCH);
    this.camera.quaternion.setFromEuler(new Euler(pitch, y - drag.x * radians, 0, 'YXZ')).premultiply(this.#upright);
    if (pivot) this.#standBack(pivot);
  }

  pan(drag: Vector2): void {
    const pivot = this.#isWalking ? undefined : this.#findPivot();
    const depth = pivot ? Math.max(pivot.pace, pivot.point.distanceTo(this.camera.position)) : this.#speed();
    const step = new Vector3(-drag.x, drag.y, 0).multiplyScalar(2 * depth * this.#tangent());
    this.#move(step.applyQuaternion(this.camera.quaternion), pivot);
  }

  /** Goes toward what lies at a position on the screen, or away from it. */
  zoom(notches: number, position: Vector2): void {
    const [tangent, { aspect, quaternion }] = [this.#tangent(), this.camera];
    const aside = new Vector3(position.x * tangent * aspect, position.y * tangent, 0).applyQuaternion(quaternion);
    if (this.#isWalking) {
      this.#move(aside.add(this.#forward()).setLength(0.25 * notches * this.#speed()));
      return;
    }
    const pivot = this.#findPivot();
    const radius = pivot.point.distanceTo(this.camera.position);
    const step = Math.max(radius, pivot.pace) * (1 - (1 - NOTCH_SHARE) ** notches);
    // Near the pivot the camera pushes it ahead. Only when that meets a wall does it close in.
    pivot.radius = Math.max(radius - step, Math.min(radius, pivot.pace));
    const push = Math.max(0, step - (radius - pivot.radius));
    const from = pivot.point.clone();
    const isHeld = pivot.isIndoors && step < 0;
    this.#move(aside.multiplyScalar(isHeld ? 0 : step).addScaledVector(this.#forward(), push), pivot);
    const missed = push - pivot.point.clone().sub(from).dot(this.#forward());
    pivot.radius = Math.max(pivot.radius - Math.max(0, missed) * (pivot.radius / pivot.pace), 0.01 * pivot.pace);
    this.#standBack(pivot);
  }

  /** Moves on the level as the held keys say, for a time. Walls do not stop it. */
  walk(steps: [number, number, number][], seconds: number, isRunning: boolean): void {
    const step = steps.reduce((sum, each) => sum.add(new Vector3(...each)), new Vector3());
    step.setLength(seconds * this.#speed() * (isRunning ? RUN_FACTOR : 1));
    this.#move(step.applyEuler(new Euler(0, this.#angles().y, 0)).applyQuaternion(this.#upright));
    this.#pivot = undefined;
  }

  /** Moves the camera, or else the pivot with the camera behind it. */
  #move(step: Vector3, pivot?: Pivot): void {
    if (!pivot) {
      this.camera.position.add(step);
      return;
    }
    const margin = 0.15 * pivot.pace;
    const ray = new Ray(pivot.point, step.clone().normalize());
    const [wall = Infinity] =
      pivot.isIndoors && step.length() > 0 ? this.#world.findWalls(ray, step.length() + margin, pivot.wallSize) : [];
    pivot.point.add(step.clampLength(0, Math.max(0, wall - margin)));
    this.#standBack(pivot);
  }

  /** Places the camera behind the pivot. Indoors it stays before any wall, but furniture may come between. */
  #standBack({ point, radius, wallSize, isIndoors }: Pivot): void {
    const [forward, back] = [this.#forward(), this.#forward().negate()];
    let distance = radius;
    if (isIndoors) {
      const beyond = radius / 0.9;
      const outward = this.#world.findWalls(new Ray(point, back), beyond, wallSize);
      const inward = this.#world.findWalls(
        new Ray(point.clone().addScaledVector(back, beyond), forward),
        beyond,
        wallSize,
      );
      distance = 0.9 * Math.min(beyond, ...outward, ...inward.map((each) => beyond - each));
    }
    this.camera.position.copy(point).addScaledVector(back, distance);
  }

  /** Indoors it is in the air, halfway to what is ahead. From outside it is the scene's middle, or what is ahead. */
  #findPivot(): Pivot {
    if (this.#pivot) return this.#pivot;
    const { position } = this.camera;
    const { center, radius: size } = this.#world.bounds;
    const { distance, isIndoors } = this.#surroundings();
    const [ahead = 4 * distance] = this.#world.findWalls(new Ray(position, this.#forward()));
    const toCenter = center.distanceTo(position);
    const radius = isIndoors ? Math.min(ahead / 2, 3 * distance) : toCenter > size ? toCenter : ahead;
    const point = position.clone().addScaledVector(this.#forward(), radius);
    this.#pivot = {
      point,
      radius,
      pace: isIndoors ? Math.max(radius, distance) * 0.6 : radius / 5,
      isIndoors,
      wallSize: distance,
    };
    return this.#pivot;
  }

  /** It is surveyed again once the camera has moved a good part of the way to them. */
  #surroundings(): Surroundings {
    const { position } = this.camera;
    if (!this.#survey || this.#survey.at.distanceTo(position) > 0.1 * this.#survey.distance)
      this.#survey = { ...this.#world.survey(position), at: position.clone() };
    return this.#survey;
  }

  /** In metres a second. It has a floor, so that no corner can hold the camera. */
  #speed(): number {
    return (
      WALK_SHARE *
      Math.max(this.#surroundings().distance, 0.2 * Math.min(this.#home.distance, this.#world.bounds.radius))
    );
  }

  #tangent(): number {
    return Math.tan(MathUtils.degToRad(this.camera.fov) / 2);
  }

  #forward(): Vector3 {
    return new Vector3(0, 0, -1).applyQuaternion(this.camera.quaternion);
  }

  #angles(): Euler {
    return new Euler().setFromQuaternion(this.#upright.clone().invert().multiply(this.camera.quaternion), 'YXZ');
  }
}

/** The scene's upward axis: Y if the camera is level in that, however far down it looks, or else the nearest to its up. */
function findUp({ up, quaternion }: PerspectiveCamera): Vector3 {
  const [right, forward] = [new Vector3(1, 0, 0), new Vector3(0, 0, -1)].map((axis) =>
    axis.applyQuaternion(quaternion),
  );
  if (Math.abs(right.y) < 0.1 && forward.y < 0.5 && up.y > -0.01 && (up.y > 0.05 || up.z <= 0))
    return new Vector3(0, 1, 0);
  const sizes = up.toArray().map(Math.abs);
  const axis = sizes.indexOf(Math.max(...sizes));
  return new Vector3().setComponent(axis, Math.sign(up.getComponent(axis)));
}
