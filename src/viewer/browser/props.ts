import {
  Group,
  IcosahedronGeometry,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshLambertMaterial,
  MeshStandardMaterial,
  type Ray,
  Sphere,
  Vector3,
} from 'three';
import type { LitMaterial, LoadedBake } from '../../three/index.js';
import type { PropKind } from '../routes.js';

/** A probe is drawn with this share of its grid's spacing as its radius. */
const PROBE_RADIUS = 0.07;
/** Past this many probes, each is a plain icosahedron. */
const MANY_PROBES = 5000;

/** What the viewer adds to show a bake's probes: a small sphere at each, and a ball to move about. */
export class Props {
  readonly object = new Group();
  readonly materials: LitMaterial[];
  readonly #probes: InstancedMesh;
  readonly #ball: Mesh<IcosahedronGeometry, LitMaterial>;

  constructor(bake: LoadedBake) {
    const list = bake.listProbes();
    const [small, matt] = [0, 1].map(() => new MeshLambertMaterial({ color: 0xe7e7e7 }));
    this.materials = [small, matt, new MeshStandardMaterial({ metalness: 1, roughness: 0 })];
    this.#probes = new InstancedMesh(new IcosahedronGeometry(1, list.length > MANY_PROBES ? 0 : 1), small, list.length);
    const matrix = new Matrix4();
    for (const [i, { position, spacing }] of list.entries()) {
      const radius = PROBE_RADIUS * spacing;
      this.#probes.setMatrixAt(i, matrix.makeScale(radius, radius, radius).setPosition(...position));
    }
    this.#ball = new Mesh(new IcosahedronGeometry(1, 12), matt);
    this.object.add(this.#probes, this.#ball);
    if (bake.json.probes || bake.json.reflections) bake.applyProbes(new Mesh(undefined, this.materials));
  }

  show(kind: PropKind): void {
    this.#probes.visible = kind === 'probes';
    this.#ball.visible = isBall(kind);
    this.#ball.material = this.materials[kind === 'mirror' ? 2 : 1];
  }

  moveBall({ center, radius }: Sphere): void {
    this.#ball.position.copy(center);
    this.#ball.scale.setScalar(radius);
  }

  dispose(): void {
    for (const resource of [this.#probes, this.#probes.geometry, this.#ball.geometry, ...this.materials])
      resource.dispose();
  }
}

export function isBall(kind: PropKind): boolean {
  return kind === 'ball' || kind === 'mirror';
}

/** A ball halfway along a line of sight that is `depth` long, and a quarter as wide as a view of `fov` degrees. */
export function ballAlong(sight: Ray, depth: number, fov: number): Sphere {
  return new Sphere(sight.at(depth / 2, new Vector3()), (depth * Math.tan((fov * Math.PI) / 360)) / 8);
}
