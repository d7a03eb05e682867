import { Box3, type Intersection, Ray, Raycaster, type Sphere, Vector3 } from 'three';
import type { LitMesh } from '../../three/index.js';

/** Neighbours in a mesh's list lie close together, so a box around each run of so many spares a ray nearly all. */
const RUN_CORNERS = 3 * 128;

/** Toward a cube's faces and corners, turned a little so that none runs along a wall. */
const DIRECTIONS = [-1, 0, 1]
  .flatMap((x) => [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((z) => new Vector3(x, y, z))))
  .filter((direction) => direction.manhattanLength() % 2 === 1)
  .map((direction) => direction.normalize().applyAxisAngle(new Vector3(1, 2, 3).normalize(), 0.1));

export type Hit = LitMesh & { hit: Intersection };

/** What lies around a point. */
export interface Surroundings {
  /** The usual distance to what can be seen from it, in metres. */
  distance: number;
  isIndoors: boolean;
}

/** Answers rays quickly enough for every frame. A ray meets only the faces that look toward it, as the camera does. */
export class World {
  readonly bounds: Sphere;
  readonly #parts: { lit: LitMesh; box: Box3; runs: Box3[] }[];

  constructor(meshes: readonly LitMesh[], bounds: Sphere) {
    this.bounds = bounds;
    const corner = new Vector3();
    this.#parts = meshes.map((lit) => {
      const { geometry, matrixWorld } = lit.mesh;
      const indices = geometry.index?.array ?? [];
      const runs = Array.from({ length: Math.ceil(indices.length / RUN_CORNERS) }, (_, run) => {
        const box = new Box3();
        for (let i = run * RUN_CORNERS; i < Math.min(indices.length, (run + 1) * RUN_CORNERS); i++)
          box.expandByPoint(corner.fromBufferAttribute(geometry.attributes.position, indices[i]));
        return box.applyMatrix4(matrixWorld).expandByScalar(1e-6 * bounds.radius);
      });
      return { lit, runs, box: runs.reduce((all, run) => all.union(run), new Box3()) };
    });
  }

  /** Nearest first. Meshes less than `size` across are left out. */
  cast(ray: Ray, far = Infinity, size = 0): Hit[] {
    const caster = new Raycaster(ray.origin, ray.direction, 0, far);
    const hits: Hit[] = [];
    for (const { lit, box, runs } of this.#parts) {
      if (!ray.intersectsBox(box) || box.max.distanceTo(box.min) < size) continue;
      for (const [run, runBox] of runs.entries()) {
        if (!ray.intersectsBox(runBox)) continue;
        lit.mesh.geometry.setDrawRange(run * RUN_CORNERS, RUN_CORNERS);
        for (const hit of caster.intersectObject(lit.mesh, false)) hits.push({ ...lit, hit });
      }
      lit.mesh.geometry.setDrawRange(0, Infinity);
    }
    return hits.sort((a, b) => a.hit.distance - b.hit.distance);
  }

  /** The distances to the surfaces along a ray, glass too but not cut-outs, nearest first. */
  findWalls(ray: Ray, far = Infinity, size = 0): number[] {
    return this.cast(ray, far, size)
      .filter(({ mesh: { material } }) => material.alphaTest === 0)
      .map(({ hit }) => hit.distance);
  }

  survey(point: Vector3): Surroundings {
    const distances = DIRECTIONS.flatMap((direction) => this.cast(new Ray(point, direction))[0]?.hit.distance ?? []);
    const median = distances.sort((a, b) => a - b)[distances.length >> 1];
    return {
      distance: median ?? Math.max(this.bounds.center.distanceTo(point), this.bounds.radius / 10),
      isIndoors: distances.length >= 0.75 * DIRECTIONS.length,
    };
  }
}
