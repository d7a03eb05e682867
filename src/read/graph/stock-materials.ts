import { color } from '../../model/color.js';
import { MATERIAL_DEFAULTS, type Material } from '../../model/material.js';

/** For a shape that names no material. */
export const DEFAULT_MATERIAL: Material = { ...MATERIAL_DEFAULTS, id: 'default' };

/** For faces with vertex colours and no material, which are to show those colours as they are. */
export const VERTEX_COLOR_MATERIAL: Material = { ...MATERIAL_DEFAULTS, id: 'vertex-color', color: color(1) };

/** One face of glass, which reflects about 4% of the light from either side and passes the rest. */
export const CLEAR_GLASS = { color: color(1), transmission: 0.96, twoSided: true } satisfies Partial<Material>;
