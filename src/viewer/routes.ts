import type { Activity } from '../store/activity.js';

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
  /** A `FolderState`, as JSON. */
  state: '/state',
} as const;

export interface FolderState {
  /** Differs whenever the bake's files do. */
  version: string;
  /** Why the bake cannot be shown. */
  problem?: string;
  /** Its warnings and advice. */
  remarks: string[];
  activity?: Activity;
}

/** What the viewer can add to a bake that has probes, and the label of each. */
export const PROPS = { none: 'No probes', probes: 'Probes', ball: 'Ball', mirror: 'Mirror ball' } as const;
export type PropKind = keyof typeof PROPS;
