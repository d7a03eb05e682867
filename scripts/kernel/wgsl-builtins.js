// What the kernel's built-in functions and its vector operations are in WGSL.

/** WGSL has no infinity. This is farther than any scene reaches, and its square is still a float. */
export const CONSTANTS = { Infinity: '1e15', 'Mathf.PI': String(Math.PI) };

/** `T` is the type of the arguments, and `$1` is the first of them. */
const SIGNATURES = {
  'abs floor ceil sqrt Mathf.exp Mathf.log Mathf.sin Mathf.cos': 'T -> T: $0($1)',
  'min max Mathf.pow': 'T T -> T: $0($1, $2)',
  ctz: 'T -> T: countTrailingZeros($1)',
  select: 'T T bool -> T: select($2, $1, $3)',
  f32x4: 'f32 f32 f32 f32 -> v128: vec4f($1, $2, $3, $4)',
  'f32x4.abs f32x4.floor f32x4.sqrt': 'v128 -> v128: $0($1)',
  'f32x4.div': 'v128 v128 -> v128: ($1 / $2)',
  'f32x4.replace_lane': 'v128 i32 f32 -> v128: select($1, vec4f($3), vec4i(0, 1, 2, 3) == vec4i($2))',
  vector_splat: 'f32 -> v128: vec4f($1)',
  vector_xOf: 'v128 -> f32: $1.x',
  vector_yOf: 'v128 -> f32: $1.y',
  vector_zOf: 'v128 -> f32: $1.z',
  vector_wOf: 'v128 -> f32: $1.w',
  vector_allX: 'v128 -> v128: $1.xxxx',
  vector_allY: 'v128 -> v128: $1.yyyy',
  vector_allZ: 'v128 -> v128: $1.zzzz',
  vector_add: 'v128 v128 -> v128: ($1 + $2)',
  vector_sub: 'v128 v128 -> v128: ($1 - $2)',
  vector_mul: 'v128 v128 -> v128: ($1 * $2)',
  vector_scale: 'v128 f32 -> v128: ($1 * $2)',
  vector_addScaled: 'v128 v128 f32 -> v128: ($1 + $2 * $3)',
  vector_lower: 'v128 v128 -> v128: min($1, $2)',
  vector_upper: 'v128 v128 -> v128: max($1, $2)',
  vector_dot: 'v128 v128 -> f32: dot($1.xyz, $2.xyz)',
  vector_cross: 'v128 v128 -> v128: vec4f(cross($1.xyz, $2.xyz), 0)',
  // In a scene without these, they are constants, and the driver never sees the code behind them.
  surface_hasTrait: 'i32 i32 -> bool: ((materials_optics() & $2) != 0 && $0($1, $2))',
  hit_passesBy: 'u32 i32 i32 -> bool: (materials_porous() != 0 && $0($1, $2, $3))',
};

export const BUILTINS = new Map(
  Object.entries(SIGNATURES).flatMap(([names, signature]) => {
    const [, parameters, result, template] = /(.*) -> (\w+): (.*)/.exec(signature);
    const describe = (name) => ({
      parameters: parameters.split(' '),
      result,
      template: template.replace('$0', name.split('.').at(-1)),
    });
    return names.split(' ').map((name) => [name, describe(name)]);
  }),
);

/** The type of an element of each of the kernel's arrays. */
export const ELEMENTS = { Bytes: 'i32', Ints: 'i32', Floats: 'f32', Vectors: 'v128' };

/** The kernel's types in WGSL. An array is its place in the device's memory. */
export const TYPES = {
  ...Object.fromEntries(Object.keys(ELEMENTS).map((array) => [array, 'i32'])),
  f32: 'f32',
  i32: 'i32',
  u32: 'u32',
  bool: 'bool',
  v128: 'vec4f',
};
