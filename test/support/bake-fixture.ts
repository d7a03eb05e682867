// Small bakes built by hand, whose every value is known, for testing what draws, stores and reports a bake.
import { sharedCopy } from '../../dist/compute/shared.js';
import { MATERIAL_DEFAULTS } from '../../dist/model/material.js';
import { CAMERA_DEFAULTS } from '../../dist/model/scene.js';
import { SETTINGS_DEFAULTS } from '../../dist/model/settings.js';

/** Each quad has a square of the atlas: 8 by 8 texels in a gutter of 1, cut into 2 by 2 tiles. */
const CELL = 10;

const floats = (values) => sharedCopy(Float32Array, values);
const along = (corner, u, s, v, t) => corner.map((value, axis) => value + u[axis] * s + v[axis] * t);
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const sum = (lists) => lists[0].map((_, i) => lists.reduce((total, list) => total + list[i], 0));

/** A 2 m room, open toward +Z, with a lamp on its ceiling. A quad faces along `u` cross `v`. */
export const ROOM = [
  { id: 'floor', corner: [-1, 0, 1], u: [2, 0, 0], v: [0, 0, -2] },
  { id: 'back', corner: [-1, 0, -1], u: [2, 0, 0], v: [0, 2, 0] },
  { id: 'left', corner: [-1, 0, 1], u: [0, 0, -2], v: [0, 2, 0], material: { color: [0.7, 0.1, 0.1] } },
  { id: 'right', corner: [1, 0, -1], u: [0, 0, 2], v: [0, 2, 0], material: { color: [0.1, 0.6, 0.1] } },
  { id: 'ceiling', corner: [-1, 2, -1], u: [2, 0, 0], v: [0, 0, 2] },
  {
    id: 'lamp',
    corner: [-0.25, 1.99, -0.25],
    u: [0.5, 0, 0],
    v: [0, 0, 0.5],
    material: { color: [0, 0, 0], emission: [900, 800, 600] },
  },
];

/** A complete camera at `position`. */
export function fixtureCamera(position, lookAt, rest) {
  return { ...CAMERA_DEFAULTS, width: 160, height: 120, up: [0, 1, 0], position, lookAt, ...rest };
}

/** In lux: it differs along every axis, so that a turned or flipped atlas shows. */
export function fixtureIrradiance([x, y, z]) {
  return [200 + 60 * x, 120 + 50 * y, 150 + 70 * z].map((value) => Math.max(0, value));
}

/**
 * A Bake of `quads`, each with a material of its own.
 * `irradiance(point)` gives its light; or `groups` maps each group's name to such a function.
 * Any other option replaces that field of the bake.
 */
export function fixtureBake({ quads = ROOM, irradiance = fixtureIrradiance, groups = {}, ...fields } = {}) {
  const width = CELL * quads.length;
  const tiles = quads.flatMap(tilesOf);
  const sensors = [{ id: 'middle', position: [0, 1, 0], normal: [0, 1, 0] }];
  const texels = Array.from({ length: width * CELL }, (_, i) => {
    const index = Math.floor((i % width) / CELL);
    const [s, t] = [i % CELL, Math.floor(i / width)].map((texel) => (texel - 0.5) / (CELL - 2));
    const { corner, u, v } = quads[index];
    return { point: along(corner, u, s, v, t), tile: index * 4 + (s > 0.5 ? 1 : 0) + (t > 0.5 ? 2 : 0) };
  });
  const lightingOf = (light) => ({
    atlases: [floats(texels.flatMap(({ point }) => light(point)))],
    tiles: floats(tiles.flatMap(({ center }) => light(center))),
    sensors: floats(sensors.flatMap(({ position }) => light(position))),
  });
  const sources = Object.values(groups);
  const column = (name) => tiles.flatMap((tile) => tile[name]);
  return {
    name: 'fixture',
    settings: { ...SETTINGS_DEFAULTS, texelSize: 0.25, tileSize: 1 },
    origin: [0, 0, 0],
    materials: quads.map(materialOf),
    surfaces: quads.map((quad, index) => surfaceOf(quad, index, width)),
    atlases: [
      {
        width,
        height: CELL,
        previewOnly: false,
        tileMap: sharedCopy(
          Int32Array,
          texels.map(({ tile }) => tile),
        ),
      },
    ],
    tiles: {
      count: tiles.length,
      center: sharedCopy(Float64Array, column('center')),
      ...Object.fromEntries(['normal', 'u', 'v', 'area', 'color', 'emission'].map((key) => [key, floats(column(key))])),
    },
    lighting: lightingOf(sources.length ? (point) => sum(sources.map((light) => light(point))) : irradiance),
    groups: Object.entries(groups).map(([name, light]) => ({
      name,
      lighting: lightingOf(light),
      energy: energyOf(1 / sources.length),
    })),
    lights: [],
    cameras: [fixtureCamera([0, 1, 3.4], [0, 1, 0])],
    sensors,
    solve: solveOf(tiles.length),
    diagnostics: {
      energy: energyOf(1),
      conservative: true,
      tileResidual: floats(tiles.map((_, i) => 1e-8 * (i + 1))),
      tileBackShare: floats(tiles.map((_, i) => (i === 1 ? 0.25 : 0))),
      triangles: quads.length * 2,
      charts: quads.length,
      texels: quads.length * (CELL - 2) ** 2,
      buriedTexels: 0,
      threads: 2,
      stages: [
        { name: 'read', seconds: 0.02 },
        { name: 'solve', seconds: 0.05 },
      ],
    },
    warnings: [],
    ...fields,
  };
}

function materialOf({ id, material }) {
  return { ...MATERIAL_DEFAULTS, id, ...material };
}

function normalOf({ u, v }) {
  const span = cross(u, v);
  return span.map((value) => value / Math.hypot(...span) + 0);
}

const CORNERS = [
  [0, 0],
  [1, 0],
  [0, 1],
  [1, 1],
];

function tilesOf(quad) {
  const { corner, u, v } = quad;
  const { color, emission } = materialOf(quad);
  return CORNERS.map(([s, t]) => ({
    center: along(corner, u, 0.25 + s / 2, v, 0.25 + t / 2),
    normal: normalOf(quad),
    u: u.map((value) => value / 4),
    v: v.map((value) => value / 4),
    area: Math.hypot(...cross(u, v)) / 4,
    color,
    emission,
  }));
}

function surfaceOf(quad, index, width) {
  const { id, corner, u, v, colors } = quad;
  const mesh = {
    atlas: 0,
    back: false,
    positions: floats(CORNERS.flatMap(([s, t]) => along(corner, u, s, v, t))),
    normals: floats(CORNERS.flatMap(() => normalOf(quad))),
    lightmapUvs: floats(
      CORNERS.flatMap(([s, t]) => [(index * CELL + 1 + s * (CELL - 2)) / width, (1 + t * (CELL - 2)) / CELL]),
    ),
    indices: sharedCopy(Uint32Array, [0, 1, 3, 0, 3, 2]),
    uvSets: [floats(CORNERS.flatMap(([s, t]) => [s, 1 - t]))],
    ...(colors && { colors: floats(colors) }),
  };
  return { id, material: index, lightmap: true, meshes: [mesh], firstTile: index * 4, tileCount: 4 };
}

function energyOf(share) {
  const part = (fraction) => [700, 630, 470].map((lumens) => lumens * fraction * share);
  return { emitted: part(1), absorbed: part(0.625), escaped: part(0.375), lostOnBacks: part(0) };
}

function solveOf(tiles) {
  const history = Array.from({ length: 8 }, (_, i) => ({
    seconds: i / 200,
    residual: [0.5, 0.4, 0.3].map((first) => first * 0.12 ** i),
    ...(i > 0 && { alpha: [1.2, 1.15, 1.1], beta: [0.0144, 0.0144, 0.0144] }),
  }));
  const residual = history[7].residual[0];
  return { solver: 'cg', converged: true, iterations: 7, residual, tiles, nonzeros: (tiles * tiles) / 2, history };
}
