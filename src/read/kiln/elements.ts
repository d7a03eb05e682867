import { SETTING_TYPES } from '../input/check-settings.js';
import { PART_TYPES } from '../input/part-settings.js';
import {
  BOOLEAN,
  COLOR,
  corners,
  DIRECTION,
  FIELD_OF_VIEW,
  FULL_VECTOR,
  LIGHT,
  NOT_NEGATIVE,
  numberFrom,
  oneOf,
  PIXELS,
  POSITIVE,
  SCALE,
  SHARE,
  TEXT,
  type ValueType,
  VECTOR,
  wholeNumberFrom,
} from '../input/values.js';

export interface AttributeRule<T = unknown, Required extends boolean = boolean> {
  type: ValueType<T>;
  required: Required;
  /** Editors show it, through the XSD. */
  doc: string;
}

export interface ElementRule {
  doc: string;
  attributes: Record<string, AttributeRule>;
  children?: readonly string[];
}

function optional<T>(type: ValueType<T>, doc: string): AttributeRule<T, false> {
  return { type, required: false, doc };
}

function required<T>(type: ValueType<T>, doc: string): AttributeRule<T, true> {
  return { type, required: true, doc };
}

const TRANSFORM = {
  scale: optional(SCALE, 'One factor or three, applied first. A negative one mirrors.'),
  rotate: optional(FULL_VECTOR, 'Degrees about X, then Y, then Z.'),
  translate: optional(VECTOR, 'Metres, applied last.'),
};

const OBJECT = { id: optional(TEXT, 'A name that no other of its kind has.'), ...TRANSFORM };

const LOOK = {
  material: optional(PART_TYPES.material, 'The id of a material.'),
  'texel-scale': optional(PART_TYPES['texel-scale'], 'Multiplies the texels per metre. Default 1.'),
  lightmap: optional(PART_TYPES.lightmap, 'If false, it shades and bounces but takes no room in the exported atlas.'),
  dynamic: optional(
    PART_TYPES.dynamic,
    'If true, it may move: it is kept, takes no lightmap and casts no baked shadow.',
  ),
};

const SHAPE = { ...OBJECT, ...LOOK };

const BOX = {
  min: required(VECTOR, 'The corner with the least x, y and z.'),
  max: required(VECTOR, 'The opposite corner.'),
  ...SHAPE,
};

const ROUND = {
  center: optional(VECTOR, 'Default 0 0 0.'),
  radius: required(POSITIVE, 'In metres.'),
  ...SHAPE,
};

const ANY_LIGHT = {
  'light-group': optional(TEXT, 'The group in which it can be dimmed or tinted after the bake.'),
  shadows: optional(BOOLEAN, 'If false, it ignores occluders.'),
  direct: optional(BOOLEAN, 'If false, only its bounced light is baked.'),
  ...OBJECT,
};

const LAMP = {
  position: optional(VECTOR, 'Default 0 0 0.'),
  intensity: required(LIGHT, 'In cd.'),
  radius: optional(NOT_NEGATIVE, 'In metres. It softens shadows. Default 0.'),
  range: optional(POSITIVE, 'In metres. Its light fades out by there, as in glTF. Default: no end.'),
  falloff: optional(oneOf(['square', 'linear']), 'With distance d: 1/d² (the default) or 1/d.'),
  ...ANY_LIGHT,
};

const CONTENTS = [
  ...['quad', 'polygon', 'box', 'room', 'sphere', 'disk', 'cylinder', 'mesh'],
  ...['point-light', 'spot-light', 'sun', 'sky', 'camera', 'sensor', 'probes', 'reflection-probe'],
  ...['material', 'group', 'include'],
];

/** Kiln's scene format. The reader's checks and schema/kiln.xsd both come from this table. */
export const ELEMENTS = {
  scene: {
    doc: 'The root. Right-handed, Y up, metres, degrees.',
    attributes: { name: optional(TEXT, "Names the output folder. Default: the file's name.") },
    children: ['bake', ...CONTENTS],
  },
  bake: {
    doc: 'Settings. Flags override them.',
    attributes: {
      'texel-size': optional(SETTING_TYPES.texelSize, 'The width of a texel, in metres. Default: fitted to the scene.'),
      'tile-size': optional(SETTING_TYPES.tileSize, 'The width of a tile, in metres, rounded to whole texels.'),
      quality: optional(SETTING_TYPES.quality, 'Default medium.'),
      solver: optional(SETTING_TYPES.solver, 'Default cg.'),
      tolerance: optional(SETTING_TYPES.tolerance, 'The relative residual at which the solve stops. Default 1e-6.'),
      'max-iterations': optional(SETTING_TYPES.maxIterations, 'The solve stops here even if it has not converged.'),
      seed: optional(SETTING_TYPES.seed, 'Picks the rays. Default 0.'),
      'atlas-size': optional(SETTING_TYPES.atlasSize, 'The greatest width and height of an atlas, in texels.'),
      indirect: optional(SETTING_TYPES.indirect, 'If false, the bake holds direct light alone.'),
      directional: optional(SETTING_TYPES.directional, 'If true, it also holds directions, for normal maps.'),
      occlusion: optional(
        SETTING_TYPES.occlusion,
        'How far a map of ambient occlusion looks, in metres. Default 0: none.',
      ),
      'shadow-mask': optional(
        SETTING_TYPES.shadowMask,
        'If true, it also holds the shadows of lights with direct="false".',
      ),
    },
  },
  material: {
    doc: 'How a surface reflects, emits and lets through light.',
    attributes: {
      id: required(TEXT, 'The name by which shapes use it.'),
      color: optional(COLOR, 'Diffuse albedo. Default 0.8; or 1 with a texture, and else 0 in a mirror.'),
      texture: optional(TEXT, 'An image that multiplies the colour.'),
      'alpha-cutoff': optional(SHARE, "Where the texture's alpha is below this, there is no surface."),
      transmission: optional(COLOR, 'The share of light that passes through. The texture multiplies it. Default 0.'),
      ior: optional(numberFrom(0.1, 10), 'With transmission: the index of refraction of the solid behind the faces.'),
      mirror: optional(COLOR, 'The share of light that it reflects as a mirror. Default 0.'),
      translucency: optional(COLOR, 'The share that leaves the other side diffusely. The texture multiplies it.'),
      emission: optional(LIGHT, 'In cd/m².'),
      visible: optional(BOOLEAN, 'If false, it only gives light: it blocks and reflects none, and is not drawn.'),
      'two-sided': optional(BOOLEAN, 'If true, backs reflect as fronts do.'),
      emits: optional(oneOf(['front', 'both']), 'Default front, or both if two-sided.'),
      'light-group': ANY_LIGHT['light-group'],
      flat: optional(COLOR, 'For the preview only: a display colour that is added.'),
      specular: optional(COLOR, 'For the preview only: the colour of the Phong highlight.'),
      shininess: optional(NOT_NEGATIVE, 'For the preview only: the Phong exponent. Default 32.'),
    },
  },
  quad: {
    doc: 'A face with four corners.',
    attributes: { points: required(corners(4), 'Four corners, counter-clockwise from the front.'), ...SHAPE },
  },
  polygon: {
    doc: 'A flat face, which may be concave.',
    attributes: { points: required(corners(), 'Three or more corners, counter-clockwise from the front.'), ...SHAPE },
  },
  box: { doc: 'A box that faces outward.', attributes: BOX },
  room: { doc: 'A box that faces inward.', attributes: BOX },
  sphere: { doc: 'A smooth sphere.', attributes: ROUND },
  disk: {
    doc: 'A round face.',
    attributes: { normal: optional(DIRECTION, 'The way it faces. Default 0 1 0.'), ...ROUND },
  },
  cylinder: {
    doc: 'A closed cylinder along Y.',
    attributes: { height: required(POSITIVE, 'In metres, half above the centre and half below.'), ...ROUND },
  },
  mesh: {
    doc: 'The contents of a mesh file.',
    attributes: {
      src: required(TEXT, 'An OBJ, glTF, GLB, PLY or Blender file.'),
      smooth: optional(BOOLEAN, "If false, the file's normals are dropped and the faces are flat."),
      'emission-scale': optional(NOT_NEGATIVE, "Multiplies the emission of the file's materials."),
      ...SHAPE,
    },
    children: ['part'],
  },
  part: {
    doc: 'Changes some of a mesh. Where several match, the later one wins.',
    attributes: {
      name: required(TEXT, 'The name of a node, object, material or light. * matches anything.'),
      skip: optional(PART_TYPES.skip, 'If true, the part is left out.'),
      ...LOOK,
      radius: optional(PART_TYPES.radius, 'Of a point or spot light, in metres.'),
      angle: optional(PART_TYPES.angle, 'The angular diameter of a directional light, in degrees.'),
      'light-group': optional(PART_TYPES['light-group'], 'Of a light or an emitter.'),
      direct: optional(PART_TYPES.direct, "If false, only a light's bounced light is baked."),
    },
  },
  group: { doc: 'A transform for all that is inside it.', attributes: OBJECT, children: CONTENTS },
  include: {
    doc: 'The contents of another scene file.',
    attributes: { src: required(TEXT, 'A Kiln scene file.'), ...TRANSFORM },
  },
  'point-light': {
    doc: 'A lamp that shines equally every way, or as a photometric file says.',
    attributes: {
      ...LAMP,
      intensity: optional(LIGHT, 'In cd. With ies, it multiplies the file, and defaults to 1.'),
      ies: optional(TEXT, 'An IES LM-63 photometric file of type C.'),
      direction: optional(DIRECTION, "The nadir of the file's luminaire. Default 0 -1 0."),
    },
  },
  'spot-light': {
    doc: 'A lamp that shines in a cone.',
    attributes: {
      direction: optional(DIRECTION, "The cone's axis. Default 0 -1 0."),
      'inner-angle': optional(numberFrom(0, 180), 'Degrees from the axis at which it begins to fade. Default 0.'),
      'outer-angle': optional(numberFrom(0.001, 180), 'Degrees from the axis at which it ends. Default 45.'),
      ...LAMP,
    },
  },
  sun: {
    doc: 'Light from far away.',
    attributes: {
      direction: required(DIRECTION, 'The way the light travels.'),
      irradiance: required(LIGHT, 'In lux, on a surface that faces it.'),
      angle: optional(numberFrom(0, 180), 'Its angular diameter, in degrees. Default 0.'),
      ...ANY_LIGHT,
    },
  },
  sky: {
    doc: 'Light from all around.',
    attributes: {
      radiance: optional(LIGHT, 'In cd/m²: everywhere, or at the zenith if overcast. It multiplies an image.'),
      model: optional(oneOf(['uniform', 'overcast']), 'Default uniform. Overcast is the CIE sky.'),
      src: optional(TEXT, 'An equirectangular HDR or EXR image.'),
      ...ANY_LIGHT,
    },
  },
  camera: {
    doc: 'A view to draw a preview from.',
    attributes: {
      position: required(VECTOR, 'In metres.'),
      'look-at': optional(VECTOR, 'The point at the centre of the picture. Default 0 0 0.'),
      up: optional(DIRECTION, 'Default 0 1 0.'),
      fov: optional(FIELD_OF_VIEW, 'Vertical, in degrees. Default 50.'),
      width: optional(PIXELS, 'In pixels. Default 800.'),
      height: optional(PIXELS, 'In pixels. Default 600.'),
      exposure: optional(numberFrom(-100, 100), 'In stops. Default 0.'),
      'tone-map': optional(oneOf(['gentle', 'raw']), 'Default gentle. Raw applies the exposure alone, and clamps.'),
      ...OBJECT,
    },
  },
  sensor: {
    doc: 'Reports the irradiance at a point, and blocks nothing.',
    attributes: {
      position: optional(VECTOR, 'Default 0 0 0.'),
      normal: optional(DIRECTION, 'The way it faces. Default 0 1 0.'),
      ...OBJECT,
    },
  },
  probes: {
    doc: 'A grid of light probes, which light what moves.',
    attributes: {
      spacing: optional(POSITIVE, 'The most that neighbours lie apart, in metres. Default: fitted to the box.'),
      min: optional(VECTOR, "The corner with the least x, y and z. Default: the scene's."),
      max: optional(VECTOR, "The opposite corner. Default: the scene's."),
      ...OBJECT,
    },
  },
  'reflection-probe': {
    doc: 'What shiny things reflect. With no position and no box, it stands for one in each room.',
    attributes: {
      position: optional(VECTOR, 'Default: the middle of its box.'),
      size: optional(
        wholeNumberFrom(8, 256),
        "In pixels across a quarter turn. Default: fitted to the scene's materials.",
      ),
      min: optional(
        VECTOR,
        'The least corner of the box that reflections are projected on. Default: the room around it.',
      ),
      max: optional(VECTOR, 'The opposite corner.'),
      ...OBJECT,
    },
  },
} satisfies Record<string, ElementRule>;
