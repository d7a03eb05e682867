import { addAccessor } from '../read/gltf/files.ts';

/** A quarter turn about Y. */
export const TURN = [0, Math.SQRT1_2, 0, Math.SQRT1_2];

/** glTF JSON for a floor, and a door 1 m wide that its hinge at x = 1 swings from +X to -Z in one second. */
export function doorFile() {
  const json = {
    asset: { version: '2.0', copyright: 'CC0, the tests', extras: { title: 'A door' } },
    extras: { level: 3 },
    ...{ buffers: [], bufferViews: [], accessors: [] },
    materials: [
      { name: 'Stone' },
      { name: 'Oak', doubleSided: true, pbrMetallicRoughness: { baseColorFactor: [0.8, 0.1, 0.1, 1] } },
    ],
    cameras: [{ type: 'perspective', perspective: { yfov: 0.8, znear: 0.1 } }],
    nodes: [
      { name: 'Hall', children: [1, 2, 4], scale: [1.000004, 1, 1] },
      { name: 'Floor', mesh: 0, extras: { footsteps: 'stone' } },
      { name: 'Hinge', children: [3], translation: [1, 0, 0], extras: { locked: false } },
      { name: 'Door', mesh: 1, translation: [0.5, 1, 0] },
      { name: 'Spawn', translation: [-2, 0, 2], rotation: TURN, extras: { team: ['red'] } },
      { name: 'Eye', camera: 0, translation: [1, 1, 5] },
    ],
    scene: 0,
    scenes: [{ name: 'Level', nodes: [0, 5], extras: { music: 'calm' } }],
  };
  const quad = (corners, material, extras) => {
    const attributes = { POSITION: addAccessor(json, 'VEC3', corners) };
    return {
      primitives: [
        { attributes, indices: addAccessor(json, 'SCALAR', Uint16Array.of(0, 1, 2, 0, 2, 3)), material, extras },
      ],
    };
  };
  json.meshes = [
    quad([-3, 0, -3, -3, 0, 3, 3, 0, 3, 3, 0, -3], 0),
    quad([-0.5, -1, 0, 0.5, -1, 0, 0.5, 1, 0, -0.5, 1, 0], 1, { sound: 'creak' }),
  ];
  const input = addAccessor(json, 'SCALAR', [0, 1]);
  json.animations = [
    {
      name: 'Open',
      samplers: [
        { input, output: addAccessor(json, 'VEC4', [0, 0, 0, 1, ...TURN]) },
        // As from an exporter that samples every object, whether it moves or not.
        { input, output: addAccessor(json, 'VEC3', [0, 0, 0, 0, 0, 0]) },
      ],
      channels: [
        { sampler: 0, target: { node: 2, path: 'rotation' } },
        { sampler: 1, target: { node: 1, path: 'translation' } },
      ],
    },
  ];
  return json;
}
