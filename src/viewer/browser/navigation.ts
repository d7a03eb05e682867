import { Euler, MathUtils, PerspectiveCamera, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

/** By the keys' places, so that every keyboard layout has the same shape: right, up, and backward. */
const STEPS: Record<string, [number, number, number]> = {
  KeyW: [0, 0, -1],
  KeyS: [0, 0, 1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyE: [0, 1, 0],
  KeyQ: [0, -1, 0],
  ArrowUp: [0, 0, -1],
  ArrowDown: [0, 0, 1],
  ArrowLeft: [-1, 0, 0],
  ArrowRight: [1, 0, 0],
};
const RUN_FACTOR = 4;
const MAX_PITCH = Math.PI / 2 - 0.01;

/** The viewer's camera, which either orbits a point or walks. It outlives each bake. */
export class Navigation {
  readonly camera = new PerspectiveCamera();
  /** Of walking, in metres a second. */
  speed = 1;
  readonly #orbit: OrbitControls;
  readonly #held = new Set<string>();
  readonly #onChange: () => void;
  #running = false;

  constructor(canvas: HTMLCanvasElement, onChange: () => void) {
    this.#onChange = onChange;
    this.#orbit = new OrbitControls(this.camera, canvas);
    this.#orbit.zoomToCursor = true;
    this.#orbit.addEventListener('change', onChange);
    canvas.addEventListener('pointerdown', () => canvas.focus());
    canvas.addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
      const radiansPerPixel = MathUtils.degToRad(this.camera.fov) / canvas.clientHeight;
      if (this.#walking && buttons) this.#turn(movementX * radiansPerPixel, movementY * radiansPerPixel);
    });
    addEventListener('keydown', (event) => this.#press(event));
    addEventListener('keyup', ({ code, shiftKey }) => {
      this.#held.delete(code);
      this.#running = shiftKey;
    });
    addEventListener('blur', () => this.#held.clear());
  }

  get #walking(): boolean {
    return !this.#orbit.enabled;
  }

  /** Takes the place, direction and field of view of another camera. */
  goTo({ position, quaternion, fov }: PerspectiveCamera): void {
    this.camera.position.copy(position);
    this.camera.quaternion.copy(quaternion);
    this.camera.fov = fov;
    // This levels the horizon, and keeps the heading of a camera that looks straight up or down.
    this.#turn(0, 0);
  }

  /** Orbits the point that lies `distance` metres straight ahead. */
  orbit(distance: number): void {
    this.#orbit.enabled = true;
    this.camera.getWorldDirection(this.#orbit.target).multiplyScalar(distance).add(this.camera.position);
    this.#orbit.update();
  }

  walk(): void {
    this.#orbit.enabled = false;
  }

  /** Moves as the held keys say, on the level. Returns whether any is held. */
  advance(seconds: number): boolean {
    if (!this.#walking || this.#held.size === 0) return false;
    const step = new Vector3();
    for (const code of this.#held) step.add(new Vector3(...STEPS[code]));
    step.setLength(seconds * this.speed * (this.#running ? RUN_FACTOR : 1));
    this.camera.position.add(step.applyEuler(new Euler(0, this.#angles().y, 0)));
    return true;
  }

  #press(event: KeyboardEvent): void {
    this.#running = event.shiftKey;
    const isForControl = event.code.startsWith('Arrow') && !(event.target instanceof HTMLCanvasElement);
    if (!(event.code in STEPS) || isForControl || event.ctrlKey || event.metaKey || event.altKey) return;
    this.#held.add(event.code);
    this.#onChange();
  }

  #angles(): Euler {
    return new Euler().setFromQuaternion(this.camera.quaternion, 'YXZ');
  }

  #turn(right: number, down: number): void {
    const { x, y } = this.#angles();
    this.camera.quaternion.setFromEuler(
      new Euler(MathUtils.clamp(x - down, -MAX_PITCH, MAX_PITCH), y - right, 0, 'YXZ'),
    );
    this.camera.updateMatrixWorld();
    this.#onChange();
  }
}
