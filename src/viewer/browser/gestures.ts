import { Vector2 } from 'three';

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
/** A press that moves farther than this, in pixels, is a drag and not a click. */
const CLICK_SLACK = 4;
/** For each `deltaMode` of a wheel: pixels, lines and pages. */
const UNITS_A_NOTCH = [100, 3, 1];
/** A pinch to twice the width counts as this many notches of the wheel. */
const NOTCHES_A_DOUBLING = 6;

/** Drags are in heights of the canvas, rightward and downward. Positions run from -1 to 1, rightward and upward. */
export interface GestureHandlers {
  /** A press may take hold of something. It then gives what the pointer's moves go to, in place of the other gestures. */
  grab(position: Vector2): ((position: Vector2) => void) | undefined;
  turn(drag: Vector2): void;
  pan(drag: Vector2): void;
  zoom(notchesIn: number, position: Vector2): void;
  click(position: Vector2): void;
  /** A key that moves has gone down. */
  step(): void;
}

/** Turns a mouse, fingers and keys into the same few gestures. */
export class Gestures {
  isRunning = false;
  readonly #held = new Set<string>();

  constructor(canvas: HTMLCanvasElement, handlers: GestureHandlers) {
    listenToPointers(canvas, handlers);
    // The arrows work a control only for someone who came to it with the Tab key.
    let isTabbing = false;
    addEventListener('pointerdown', () => {
      isTabbing = false;
    });
    addEventListener('keydown', (event) => {
      this.isRunning = event.shiftKey;
      isTabbing ||= event.code === 'Tab';
      const isForControl = isTabbing && event.code.startsWith('Arrow') && event.target !== canvas;
      if (!(event.code in STEPS) || isForControl || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#held.add(event.code);
      handlers.step();
    });
    addEventListener('keyup', ({ code, shiftKey }) => {
      this.#held.delete(code);
      this.isRunning = shiftKey;
    });
    addEventListener('blur', () => this.#held.clear());
  }

  /** One for each key that is held. */
  get steps(): [right: number, up: number, back: number][] {
    return [...this.#held].map((code) => STEPS[code]);
  }
}

function listenToPointers(canvas: HTMLCanvasElement, handlers: GestureHandlers): void {
  const pointers = new Map<number, Vector2>();
  let travel = 0;
  let carry: ReturnType<GestureHandlers['grab']>;
  const pixelOf = ({ clientX, clientY }: MouseEvent): Vector2 => new Vector2(clientX, clientY);
  const positionOf = ({ x, y }: Vector2): Vector2 =>
    new Vector2((2 * x) / canvas.clientWidth - 1, 1 - (2 * y) / canvas.clientHeight);

  canvas.addEventListener('pointerdown', (event) => {
    canvas.focus();
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    travel = pointers.size > 1 ? Infinity : 0;
    carry = pointers.size === 1 && event.button === 0 ? handlers.grab(positionOf(pixelOf(event))) : undefined;
  });
  canvas.addEventListener('pointermove', (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!from) return;
    const other = [...pointers.values()].find((pixel) => pixel !== from);
    pointers.set(event.pointerId, to);
    travel += to.distanceTo(from);
    if (travel <= CLICK_SLACK) return;
    const drag = to.clone().sub(from).divideScalar(canvas.clientHeight);
    if (carry) carry(positionOf(to));
    else if (other) {
      const growth = Math.max(1, to.distanceTo(other)) / Math.max(1, from.distanceTo(other));
      handlers.zoom(NOTCHES_A_DOUBLING * Math.log2(growth), positionOf(to.clone().lerp(other, 0.5)));
      handlers.pan(drag.divideScalar(2));
    } else if (event.buttons > 1 || event.ctrlKey || event.metaKey) handlers.pan(drag);
    else handlers.turn(drag);
  });
  canvas.addEventListener('pointerup', (event) => {
    if (pointers.delete(event.pointerId) && event.button === 0 && !carry && travel <= CLICK_SLACK)
      handlers.click(positionOf(pixelOf(event)));
  });
  canvas.addEventListener('pointercancel', ({ pointerId }) => pointers.delete(pointerId));
  canvas.addEventListener('contextmenu', (event) => event.preventDefault());
  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    // A trackpad's pinch comes as small steps of the wheel, with Ctrl.
    const notches = (-event.deltaY / UNITS_A_NOTCH[event.deltaMode]) * (event.ctrlKey ? 5 : 1);
    handlers.zoom(Math.max(-10, Math.min(10, notches)), positionOf(pixelOf(event)));
  };
  canvas.addEventListener('wheel', onWheel, { passive: false });
}
