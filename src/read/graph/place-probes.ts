import { type Transform, transformPoint } from '../../model/geometry/transform.js';
import { type Bounds, boundsOf, eachAxis, type Vector } from '../../model/geometry/vector.js';

/** A probe or a grid in world space. Its box becomes the one along the world's axes that holds it. */
export function placeProbe<T extends Partial<Bounds> & { position?: Vector }>(probe: T, transform: Transform): T {
  const [min, max, position] = [probe.min, probe.max, probe.position].map(
    (point) => point && transformPoint(transform, point),
  );
  const { min: low, max: high } = probe;
  if (!low || !high) return { ...probe, min, max, position };
  const corners = Array.from({ length: 8 }, (_, corner) =>
    transformPoint(
      transform,
      eachAxis((k) => ((corner >> k) & 1 ? high : low)[k]),
    ),
  );
  return { ...probe, ...boundsOf([Float64Array.from(corners.flat())]), position };
}
