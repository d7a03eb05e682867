import { BOOLEAN, NOT_NEGATIVE, numberFrom, POSITIVE, TEXT } from './values.js';

/** What can be set for a part of a mesh file: by a `<part>` in the scene, or by a glTF node's `extras.kiln`. */
export const PART_TYPES = {
  skip: BOOLEAN,
  material: TEXT,
  'texel-scale': POSITIVE,
  lightmap: BOOLEAN,
  dynamic: BOOLEAN,
  'light-group': TEXT,
  radius: NOT_NEGATIVE,
  angle: numberFrom(0, 180),
  direct: BOOLEAN,
};

export type PartSettings = { [Name in keyof typeof PART_TYPES]?: ReturnType<(typeof PART_TYPES)[Name]['parse']> };
