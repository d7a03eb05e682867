import { Plane, type Ray, Raycaster, type Sphere, Vector2, Vector3, WebGLRenderer } from 'three';
import { Gestures } from './gestures.js';
import { Navigation } from './navigation.js';
import { element, form, isWalking, readLook, showBake, showLook, showReading } from './panel.js';
import { ballAlong, isBall } from './props.js';
import { findAgain, findSpot, isInSight, measure, type Spot } from './spot.js';
import type { Stage } from './stage.js';

/** Joins the canvas, the controls and the bake on show. It draws only when something has changed. */
export class Viewer {
  readonly #canvas = element<HTMLCanvasElement>('view');
  readonly #renderer = new WebGLRenderer({ canvas: this.#canvas, antialias: true });
  readonly #navigation: Navigation;
  readonly #gestures: Gestures;
  #stage: Stage;
  /** The last stage that was drawn. It is freed only once the next has been, which takes over its compiled shaders. */
  #drawn: Stage | undefined;
  #spot: Spot | undefined;
  /** It is placed when it is first shown. */
  #ball: Sphere | undefined;
  #lookChanged = true;
  #frameRequestedAt: number | undefined;

  constructor(stage: Stage) {
    this.#stage = stage;
    this.#navigation = new Navigation(stage.world);
    this.#gestures = this.#listenToGestures();
    this.show(stage);
    this.#goToCamera();
    new ResizeObserver(() => this.#resize()).observe(this.#canvas);
    this.#resize();
    this.#canvas.addEventListener('webglcontextrestored', () => this.#changeLook());
    this.#listenToControls();
  }

  /** Shows a new bake from where the camera stands, and frees the last one. */
  show(stage: Stage): void {
    if (stage !== this.#stage && this.#stage !== this.#drawn) this.#stage.dispose();
    this.#stage = stage;
    this.#navigation.setWorld(stage.world);
    showBake(stage.bake.json);
    this.#pin(this.#spot && findAgain(stage.world, this.#spot));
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
    element('unpin').addEventListener('click', () => this.#pin(undefined));
    addEventListener('keydown', ({ key }) => key === 'Escape' && this.#pin(undefined));
  }

  #listenToGestures(): Gestures {
    const navigation = this.#navigation;
    const moving =
      <Parameters extends unknown[]>(move: (...parameters: Parameters) => void) =>
      (...parameters: Parameters): void => {
        move.apply(navigation, parameters);
        this.#requestFrame();
      };
    return new Gestures(this.#canvas, {
      turn: moving(navigation.turn),
      pan: moving(navigation.pan),
      zoom: moving(navigation.zoom),
      step: () => this.#requestFrame(),
      grab: (position) => this.#grabBall(position),
      click: (position) => {
        const spot = findSpot(this.#stage.world, this.#rayAt(position));
        if (!this.#ball) return this.#pin(spot);
        if (spot) this.#ball.center.copy(spot.point).addScaledVector(spot.normal, this.#ball.radius);
        this.#requestFrame();
      },
    });
  }

  #rayAt(position: Vector2): Ray {
    const caster = new Raycaster();
    this.#navigation.update(innerWidth / innerHeight);
    caster.setFromCamera(position, this.#navigation.camera);
    return caster.ray;
  }

  /** The ball moves in a plane that faces the camera. */
  #grabBall(position: Vector2): ((position: Vector2) => void) | undefined {
    const ball = this.#ball;
    const held = ball && this.#rayAt(position).intersectSphere(ball, new Vector3());
    if (!ball || !held) return undefined;
    const plane = new Plane().setFromNormalAndCoplanarPoint(
      this.#navigation.camera.getWorldDirection(new Vector3()),
      held,
    );
    const offset = ball.center.clone().sub(held);
    return (to) => {
      this.#rayAt(to).intersectPlane(plane, ball.center)?.add(offset);
      this.#requestFrame();
    };
  }

  #placeBall(): Sphere {
    const [{ world }, sight] = [this.#stage, this.#rayAt(new Vector2())];
    const depth = world.cast(sight)[0]?.hit.distance ?? 2 * world.survey(sight.origin).distance;
    return ballAlong(sight, depth, this.#navigation.camera.fov);
  }

  #pin(spot: Spot | undefined): void {
    this.#spot = spot;
    this.#changeLook();
  }

  #goToCamera(): void {
    this.#navigation.goTo(this.#stage.bake.cameras[readLook().camera]);
    this.#chooseMovement();
    this.#requestFrame();
  }

  #chooseMovement(): void {
    element('walk-help').hidden = !isWalking();
    element('orbit-help').hidden = isWalking();
    this.#navigation.setWalking(isWalking());
  }

  #resize(): void {
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.setSize(innerWidth, innerHeight, false);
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
    const { steps, isRunning } = this.#gestures;
    if (steps.length > 0) {
      // After a stall, one long step could carry the camera out of the scene.
      this.#navigation.walk(steps, Math.min(seconds, 0.25), isRunning);
      this.#requestFrame();
    }
    if (this.#lookChanged) this.#applyLook();
    this.#navigation.update(innerWidth / innerHeight);
    this.#stage.draw(this.#renderer, this.#navigation.camera, this.#ball);
    if (this.#drawn !== this.#stage) this.#drawn?.dispose();
    this.#drawn = this.#stage;
    this.#placePin();
  }

  #applyLook(): void {
    const look = readLook();
    this.#lookChanged = false;
    this.#ball = isBall(look.props) ? (this.#ball ?? this.#placeBall()) : undefined;
    this.#stage.mixProbes(look.mix)?.then(() => this.#requestFrame());
    showLook(look, this.#stage.setLook(this.#renderer, look));
    if (this.#spot) showReading(this.#spot, measure(this.#spot, this.#stage.layers, look.mix));
  }

  #placePin(): void {
    const pin = element('pin');
    const [spot, { camera }] = [this.#spot, this.#navigation];
    const at = spot?.point.clone().project(camera);
    pin.hidden =
      !spot ||
      !at ||
      Math.max(...at.toArray().map(Math.abs)) > 1 ||
      !isInSight(this.#stage.world, spot, camera.position);
    if (!at) return;
    pin.style.left = `${50 + 50 * at.x}%`;
    pin.style.top = `${50 - 50 * at.y}%`;
    const room = ((1 - at.x) * innerWidth) / 2;
    pin.classList.toggle('leftward', at.x > 0 && room < element('reading').offsetWidth + 20);
    pin.classList.toggle('downward', at.y > 0.5);
  }
}
