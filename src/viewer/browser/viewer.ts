import { Vector2, WebGLRenderer } from 'three';
import { Navigation } from './navigation.js';
import { element, form, isWalking, readLook, showBake, showLook, showReading } from './panel.js';
import { findSpot, measure, type Spot } from './probe.js';
import type { Stage } from './stage.js';

/** A press that moves farther than this, in pixels, is a drag and not a click. */
const CLICK_SLACK = 4;

/** Walking crosses the scene in about this many seconds, whatever its size. */
const CROSSING_SECONDS = 10;

/** Joins the canvas, the controls and the bake on show. It draws only when something has changed. */
export class Viewer {
  readonly #canvas = element<HTMLCanvasElement>('view');
  readonly #renderer = new WebGLRenderer({ canvas: this.#canvas, antialias: true });
  readonly #navigation = new Navigation(this.#canvas, () => this.#requestFrame());
  #stage: Stage;
  #spot: Spot | undefined;
  #lookChanged = true;
  #frameRequestedAt: number | undefined;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.show(stage);
    this.#goToCamera();
    new ResizeObserver(() => this.#resize()).observe(this.#canvas);
    this.#resize();
    this.#canvas.addEventListener('webglcontextrestored', () => this.#changeLook());
    this.#listenToControls();
    this.#listenToClicks();
  }

  /** Shows a new bake from where the camera stands, and frees the last one. */
  show(stage: Stage): void {
    if (stage !== this.#stage) this.#stage.dispose();
    this.#stage = stage;
    this.#navigation.speed = (2 * stage.bounds.radius) / CROSSING_SECONDS;
    showBake(stage.bake.json);
    // The new bake may lay its atlases out differently, so the spot is found again.
    if (this.#spot) this.#spot = this.#findSpot(new Vector2().copy(this.#project(this.#spot)));
    this.#changeLook();
  }

  #listenToControls(): void {
    form.addEventListener('input', () => this.#changeLook());
    element('move').addEventListener('change', () => this.#chooseMovement());
    element('camera').addEventListener('change', () => this.#goToCamera());
    element('home').addEventListener('click', () => this.#goToCamera());
    element('restore').addEventListener('click', () => {
      for (const input of element('groups').querySelectorAll('input')) input.value = input.defaultValue;
      this.#changeLook();
    });
  }

  #listenToClicks(): void {
    const pressed = new Vector2();
    this.#canvas.addEventListener('pointerdown', ({ clientX, clientY }) => pressed.set(clientX, clientY));
    this.#canvas.addEventListener('pointerup', ({ clientX, clientY, button }) => {
      if (button !== 0 || pressed.distanceTo(new Vector2(clientX, clientY)) > CLICK_SLACK) return;
      this.#spot = this.#findSpot(new Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight));
      this.#changeLook();
    });
  }

  #goToCamera(): void {
    this.#navigation.goTo(this.#stage.bake.cameras[readLook().camera]);
    this.#chooseMovement();
  }

  #chooseMovement(): void {
    const { camera } = this.#navigation;
    const { center, radius } = this.#stage.bounds;
    element('walk-help').hidden = !isWalking();
    element('orbit-help').hidden = isWalking();
    if (isWalking()) {
      this.#navigation.walk();
      return;
    }
    // From outside, turn about the scene's middle; from inside, about what is ahead, if that is nearer.
    const toAhead = this.#findSpot(new Vector2())?.point.distanceTo(camera.position) ?? Infinity;
    const toCenter = center.distanceTo(camera.position);
    this.#navigation.orbit(toCenter > radius ? toCenter : Math.min(toAhead, radius));
  }

  #findSpot(position: Vector2): Spot | undefined {
    return findSpot(this.#stage.bake.meshes, this.#navigation.camera, position);
  }

  #project({ point }: Spot): Spot['point'] {
    return point.clone().project(this.#navigation.camera);
  }

  #resize(): void {
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.setSize(innerWidth, innerHeight, false);
    this.#navigation.camera.aspect = innerWidth / innerHeight;
    this.#requestFrame();
  }

  #changeLook(): void {
    this.#lookChanged = true;
    this.#requestFrame();
  }

  #requestFrame(): void {
    if (this.#frameRequestedAt !== undefined) return;
    this.#frameRequestedAt = performance.now();
    requestAnimationFrame(() => this.#drawFrame());
  }

  #drawFrame(): void {
    const seconds = (performance.now() - (this.#frameRequestedAt as number)) / 1000;
    this.#frameRequestedAt = undefined;
    // After a stall, one long step could carry the camera out of the scene.
    if (this.#navigation.advance(Math.min(seconds, 0.25))) this.#requestFrame();
    if (this.#lookChanged) this.#applyLook();
    this.#stage.draw(this.#renderer, this.#navigation.camera);
    this.#placePin();
  }

  #applyLook(): void {
    const look = readLook();
    this.#lookChanged = false;
    this.#stage.setLook(this.#renderer, look);
    showLook(look, this.#stage.luxScale(look));
    if (this.#spot) showReading(this.#spot, measure(this.#spot, this.#stage.layers, look.mix));
  }

  #placePin(): void {
    const pin = element('pin');
    const at = this.#spot && this.#project(this.#spot);
    pin.hidden = !at || Math.max(Math.abs(at.x), Math.abs(at.y), Math.abs(at.z)) > 1;
    if (!at) return;
    pin.style.left = `${50 + 50 * at.x}%`;
    pin.style.top = `${50 - 50 * at.y}%`;
    pin.classList.toggle('leftward', at.x > 0.4);
    pin.classList.toggle('downward', at.y > 0.5);
  }
}
