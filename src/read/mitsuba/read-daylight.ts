import { light } from '../../model/color.js';
import { transformDirection } from '../../model/geometry/transform.js';
import {
  cross,
  dot,
  length,
  normalize,
  scale,
  tangentsOf,
  type UnitVector,
  Y_AXIS,
  Z_AXIS,
} from '../../model/geometry/vector.js';
import type { LightSource } from '../../model/scene.js';
import { fail } from '../input/problems.js';
import { BOOLEAN, NOT_NEGATIVE, numberFrom } from '../input/values.js';
import { drawSky, findSun, sunIrradiance } from './daylight.js';
import type { Plugin } from './plugin.js';

/** In degrees. */
const SUN_DIAMETER = 0.5358;

/** The lights of a `sun`, `sky` or `sunsky` emitter, in world space. */
export function readDaylight(plugin: Plugin): LightSource[] {
  const up = transformDirection(plugin.transform(), plugin.file.legacy ? Y_AXIS : Z_AXIS);
  const toSun = readSunDirection(plugin);
  if (!(dot(up, toSun) >= 0))
    fail('the sun is below the horizon, where the model of daylight ends; change its time or direction', plugin.place);
  const sunAngle = Math.acos(Math.min(1, dot(up, toSun)));
  const turbidity = plugin.value('turbidity', numberFrom(1, 10)) ?? 3;
  const both = plugin.value('scale', NOT_NEGATIVE) ?? 1;
  const sunScale = plugin.type === 'sky' ? 0 : (plugin.value('sun_scale', NOT_NEGATIVE) ?? both);
  const skyScale = plugin.type === 'sun' ? 0 : (plugin.value('sky_scale', NOT_NEGATIVE) ?? both);
  const angle =
    plugin.value('sun_aperture', numberFrom(0, 180)) ??
    SUN_DIAMETER * (plugin.value('sun_radius_scale', numberFrom(0, 300)) ?? 1);
  const [stretch, extend] = [plugin.value('stretch', numberFrom(1, 2)) ?? 1, plugin.value('extend', BOOLEAN) ?? false];
  plugin.checkUnused('sampling_weight', 'resolution', 'albedo');

  const base = { id: plugin.id, shadows: true, direct: true };
  const lights: LightSource[] = [];
  if (sunScale > 0) {
    plugin.approximate('the sun is a black body seen through clear air');
    const irradiance = light(...scale(sunIrradiance(sunAngle, turbidity), sunScale));
    lights.push({ ...base, kind: 'sun', direction: normalize(scale(toSun, -1)), irradiance, angle });
  }
  if (skyScale > 0) {
    plugin.approximate("the sky is Preetham's, not Hosek and Wilkie's, and has no ground albedo");
    const side = sunAngle > 1e-6 ? normalize(cross(toSun, up)) : tangentsOf(up)[0];
    const image = drawSky(sunAngle, turbidity, stretch, extend);
    const axes = [normalize(cross(up, side)), up, side] as const;
    lights.push({ ...base, kind: 'sky', model: 'uniform', radiance: light(skyScale), image, axes });
  }
  return lights;
}

/** A direction is given in world space. By default the sun stands over Tokyo on a summer afternoon. */
function readSunDirection(plugin: Plugin): UnitVector {
  const given = plugin.vector('sun_direction');
  if (given)
    return length(given) > 0 ? normalize(given) : fail('the direction is zero; give one, such as 0 1 0', plugin.place);
  const read = (name: string, fallback: number, most: number): number =>
    plugin.value(name, numberFrom(-most, most)) ?? fallback;
  const day = Date.UTC(read('year', 2010, 9999), read('month', 7, 12) - 1, read('day', 10, 366));
  const hours =
    read('hour', 15, 48) - read('timezone', 9, 24) + read('minute', 0, 1440) / 60 + read('second', 0, 86_400) / 3600;
  const [east, up, north] = findSun(
    day + hours * 3_600_000,
    read('latitude', 35.6894, 90),
    read('longitude', 139.6917, 360),
  );
  return transformDirection(plugin.transform(), plugin.file.legacy ? [east, up, -north] : [-north, -east, up]);
}
