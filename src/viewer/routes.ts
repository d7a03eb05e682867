/** Where the viewer's server puts things. The page and the server share this. */
export const ROUTES = {
  /** Followed by the name of a file in the bake's folder. */
  bake: '/bake/',
  /** Followed by the path of one of Kiln's compiled modules. */
  kiln: '/kiln/',
  three: '/three/',
  threeAddons: '/three-addons/',
  /** The tile of each texel as 32-bit integers, atlas after atlas. */
  tileMaps: '/tile-maps',
  /** Server-sent events: a text that names the folder's present bake, on connecting and whenever it changes. */
  versions: '/versions',
} as const;
