import { Vectors } from '../arrays.kernel';
import { add, allX, allY, allZ, dotFour, dots, mul, sum, vector } from '../vector.kernel';
import { laneOf } from './node.kernel';

/** A box at any angle, in four vectors. */
@unmanaged
export class Box {
  center: v128;
  /** The components of its three half axes, with a lane for each axis. */
  xs: v128;
  ys: v128;
  zs: v128;

  /** One of its half axes. */
  axis(index: i32): v128 {
    return laneOf(changetype<usize>(this) + offsetof<Box>('xs') + 4 * index);
  }

  /** The dot products of a vector with the half axes. */
  @inline
  project(a: v128): v128 {
    return dotFour(a, this.xs, this.ys, this.zs);
  }

  /** The greatest dot product of a vector with an offset from the centre to a point of the box. */
  @inline
  reach(a: v128): f32 {
    return sum(f32x4.abs(this.project(a)));
  }

  /** `reach` for four vectors. */
  @inline
  reachFour(xs: v128, ys: v128, zs: v128): v128 {
    const first = f32x4.abs(dots(allX(this.xs), allX(this.ys), allX(this.zs), xs, ys, zs));
    const second = f32x4.abs(dots(allY(this.xs), allY(this.ys), allY(this.zs), xs, ys, zs));
    return add(add(first, second), f32x4.abs(dots(allZ(this.xs), allZ(this.ys), allZ(this.zs), xs, ys, zs)));
  }

  /** The sum of the half axes, each times its lane of `shares`. */
  offset(shares: v128): v128 {
    return vector(sum(mul(this.xs, shares)), sum(mul(this.ys, shares)), sum(mul(this.zs, shares)));
  }

  /** Half the size of the axis-aligned box around it. */
  get halfSize(): v128 {
    return vector(sum(f32x4.abs(this.xs)), sum(f32x4.abs(this.ys)), sum(f32x4.abs(this.zs)));
  }

  get radius(): f32 {
    return sqrt(sum(add(mul(this.xs, this.xs), add(mul(this.ys, this.ys), mul(this.zs, this.zs)))));
  }
}

export function boxAt(boxes: Vectors, index: i32): Box {
  return changetype<Box>(boxes.address(4 * index));
}
