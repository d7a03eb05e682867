import type { Arena } from '../../compute/arena.js';
import { type Data, MIRRORS, REFRACTS } from '../../compute/boundary.js';
import { boundsOf, length, subtract, type Vector } from '../../model/geometry/vector.js';
import type { SampledScene } from '../atlas/texels.js';

export type Casters = Data['casters'] & { count: number };

/** A box around the triangles of one component that mirror or refract, as its two corners. */
interface Part {
  component: number;
  box: Float32Array;
}

interface Group {
  parts: Part[];
  center: Vector;
  size: Vector;
}

/** More components than this share a caster with those near them. */
const MAX_CASTERS = 64;

export function hasCasters({ materials }: SampledScene): boolean {
  return (materials.optics & (MIRRORS | REFRACTS)) !== 0;
}

function findParts({ triangles, vertices, materials, components }: SampledScene): Part[] {
  const boxes: Float32Array[] = [];
  for (let triangle = 0; triangle < triangles.count; triangle++) {
    if (!(materials.traits[triangles.material[triangle]] & (MIRRORS | REFRACTS))) continue;
    boxes[components.ofTriangle[triangle]] ??= new Float32Array(6).fill(Infinity, 0, 3).fill(-Infinity, 3);
    const box = boxes[components.ofTriangle[triangle]];
    for (let i = 0; i < 9; i++) {
      const value = vertices.positions[4 * triangles.indices[3 * triangle + Math.floor(i / 3)] + (i % 3)];
      box[i % 3] = Math.min(box[i % 3], value);
      box[3 + (i % 3)] = Math.max(box[3 + (i % 3)], value);
    }
  }
  return boxes.flatMap((box, component) => ({ component, box }));
}

function groupOf(parts: Part[]): Group {
  const { min, max } = boundsOf(parts.map(({ box }) => box));
  return {
    parts,
    center: [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2, (min[2] + max[2]) / 2],
    size: subtract(max, min),
  };
}

/** Across its longest side; or in two halves, if that would leave nothing on one side. */
function halve({ parts, center, size }: Group): Group[] {
  const axis = size.indexOf(Math.max(...size));
  const middleOf = ({ box }: Part): number => (box[axis] + box[3 + axis]) / 2;
  const sorted = parts.toSorted((a, b) => middleOf(a) - middleOf(b));
  const beyond = sorted.findIndex((part) => middleOf(part) > center[axis]);
  const cut = beyond > 0 ? beyond : parts.length >> 1;
  return [sorted.slice(0, cut), sorted.slice(cut)].map(groupOf);
}

/** Groups what mirrors or refracts, the widest group being halved first. */
export function findCasters(arena: Arena, sampled: SampledScene): Casters {
  const parts = findParts(sampled);
  const groups = parts.length > 0 ? [groupOf(parts)] : [];
  const widthOf = ({ parts, size }: Group): number => (parts.length > 1 ? length(size) : -1);
  while (groups.length < Math.min(MAX_CASTERS, parts.length)) {
    const widest = groups.reduce((best, group, i) => (widthOf(group) > widthOf(groups[best]) ? i : best), 0);
    groups.splice(widest, 1, ...halve(groups[widest]));
  }
  const ofComponent = arena.array(Int32Array, sampled.components.count).fill(-1);
  for (const [caster, group] of groups.entries())
    for (const { component } of group.parts) ofComponent[component] = caster;
  const spheres = groups.flatMap(({ center, size }) => [...center, 0.501 * length(size)]);
  return { count: groups.length, ofComponent, spheres: arena.copy(Float32Array, spheres) };
}
