import { srgbToLinear } from '../../model/color.js';
import type { Mesh } from '../../model/geometry/mesh.js';
import { polygonNormal } from '../../model/geometry/shapes-polygon.js';
import { normalizeAll } from '../../model/geometry/transform.js';
import { length, scale } from '../../model/geometry/vector.js';
import type { ObjParser, ObjPart } from './parse-obj.js';

/** Turns the parts of a parsed file into meshes, with a vertex for each different position, UV and normal. */
export class ObjMeshBuilder {
  readonly #obj: ObjParser;
  /** For each position, one more than the last vertex made from it. It is all 0 between parts. */
  readonly #lastVertex: Int32Array;
  /** Colours are written from 0 to 1, or from 0 to 255. */
  readonly #colorScale: number;

  constructor(obj: ObjParser) {
    this.#obj = obj;
    this.#lastVertex = new Int32Array(obj.positions.count);
    this.#colorScale = obj.colors.values.some((value) => value >= 2) ? 1 / 255 : 1;
  }

  /** Whether any of the part's vertices has a colour. */
  hasColors(part: ObjPart): boolean {
    const { colors } = this.#obj;
    return colors.length > 0 && this.#some(part, 0, (i) => i < colors.count && !Number.isNaN(colors.values[i * 3]));
  }

  build(part: ObjPart): Mesh {
    const obj = this.#obj;
    const hasUvs = obj.uvs.length > 0 && this.#some(part, 1, (index) => index >= 0);
    const hasNormals = obj.normals.length > 0 && this.#some(part, 2, (index) => index >= 0);
    if (hasNormals) this.#fillNormals(part);
    const { indices, sources } = this.#shareVertices(part);

    const corners = obj.corners.values;
    const positions = new Float64Array(sources.length * 3);
    const normals = hasNormals ? new Float32Array(sources.length * 3) : undefined;
    const uvs = hasUvs ? new Float32Array(sources.length * 2) : undefined;
    const colors = this.hasColors(part) ? new Float32Array(sources.length * 4).fill(1) : undefined;
    for (let vertex = 0; vertex < sources.length; vertex++) {
      const position = corners[sources[vertex]] * 3;
      const uv = corners[sources[vertex] + 1] * 3;
      const normal = corners[sources[vertex] + 2] * 3;
      for (let axis = 0; axis < 3; axis++) {
        positions[vertex * 3 + axis] = obj.positions.values[position + axis];
        if (normals) normals[vertex * 3 + axis] = obj.normals.values[normal + axis];
        if (!colors || position >= obj.colors.length) continue;
        const written = obj.colors.values[position + axis] * this.#colorScale;
        if (written < 1) colors[vertex * 4 + axis] = srgbToLinear(Math.max(0, written));
      }
      if (!uvs || uv < 0) continue;
      uvs[vertex * 2] = obj.uvs.values[uv];
      uvs[vertex * 2 + 1] = 1 - obj.uvs.values[uv + 1];
    }
    return { positions, indices, normals: normals && normalizeAll(normals), uvSets: uvs ? [uvs] : [], colors };
  }

  #some({ runs }: ObjPart, slot: number, test: (index: number) => boolean): boolean {
    const corners = this.#obj.corners.values;
    for (let run = 0; run < runs.length; run += 2) {
      for (let corner = runs[run]; corner < runs[run + 1]; corner++) if (test(corners[corner * 3 + slot])) return true;
    }
    return false;
  }

  /** Gives its triangle's own normal to each corner that has none, or one with no direction. */
  #fillNormals({ runs }: ObjPart): void {
    const { positions, normals } = this.#obj;
    const corners = this.#obj.corners.values;
    for (let run = 0; run < runs.length; run += 2) {
      for (let corner = runs[run]; corner < runs[run + 1]; corner++) {
        const at = corners[corner * 3 + 2] * 3;
        const size = at < 0 ? 0 : normals.values[at] ** 2 + normals.values[at + 1] ** 2 + normals.values[at + 2] ** 2;
        if (size > 0 && size < Infinity) continue;
        const first = (corner - (corner % 3)) * 3;
        const normal = polygonNormal(positions.values, [corners[first], corners[first + 3], corners[first + 6]]);
        corners[corner * 3 + 2] = normals.count;
        normals.push(...scale(normal, 1 / length(normal)));
      }
    }
  }

  /** `sources` has, for each vertex, the offset in `corners` of the first corner that uses it. */
  #shareVertices({ runs, corners: count }: ObjPart): { indices: Uint32Array; sources: Int32Array } {
    const corners = this.#obj.corners.values;
    const lastVertex = this.#lastVertex;
    const indices = new Uint32Array(count);
    const sources = new Int32Array(count);
    /** The vertex that was made before this one from the same position, or -1. */
    const earlier = new Int32Array(count);
    let vertices = 0;
    let filled = 0;
    for (let run = 0; run < runs.length; run += 2) {
      for (let at = runs[run] * 3; at < runs[run + 1] * 3; at += 3) {
        let vertex = lastVertex[corners[at]] - 1;
        for (let tries = 1; vertex >= 0; tries++) {
          if (corners[sources[vertex] + 1] === corners[at + 1] && corners[sources[vertex] + 2] === corners[at + 2])
            break;
          // At the tip of a cone every face has its own normal, and searching them all would take quadratic time.
          vertex = tries < 16 ? earlier[vertex] : -1;
        }
        if (vertex < 0) {
          vertex = vertices++;
          sources[vertex] = at;
          earlier[vertex] = lastVertex[corners[at]] - 1;
          lastVertex[corners[at]] = vertex + 1;
        }
        indices[filled++] = vertex;
      }
    }
    for (let vertex = 0; vertex < vertices; vertex++) lastVertex[corners[sources[vertex]]] = 0;
    return { indices, sources: sources.subarray(0, vertices) };
  }
}
