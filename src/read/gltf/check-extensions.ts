import type { GLTF } from '@gltf-transform/core';
import { MESHOPT_EXTENSIONS } from './buffers.js';
import { CARRIED_EXTENSIONS } from './describe-document.js';
import { DRACO } from './draco.js';
import { extensionOf, type GltfFile } from './gltf-file.js';
import { PUNCTUAL } from './lights-and-cameras.js';
import { MATERIAL_EXTENSION } from './materials.js';
import { INSTANCING } from './nodes.js';
import { IMAGE_EXTENSIONS } from './textures.js';

/** Besides material extensions, these are kept, or else decoded or baked. */
const KNOWN_EXTENSIONS = [
  DRACO,
  PUNCTUAL,
  ...MESHOPT_EXTENSIONS,
  ...IMAGE_EXTENSIONS,
  ...CARRIED_EXTENSIONS,
  INSTANCING,
  'KHR_mesh_quantization',
  'KHR_texture_transform',
];

/** These are written anew, without the extensions that nodes carry. */
const REWRITTEN = ['scenes', 'meshes', 'materials', 'images'] as const;

/** Refuses a file that needs an extension which Kiln cannot read, and names those that `scene.glb` will lack. */
export function checkExtensions(file: GltfFile): void {
  const { json } = file;
  const isUnknown = (name: string): boolean => !KNOWN_EXTENSIONS.includes(name) && !MATERIAL_EXTENSION.test(name);
  const required = json.extensionsRequired?.find(isUnknown);
  if (required) file.fail('extensionsRequired', `Kiln cannot read ${required}; export the file without it`);
  const lost = (json.extensionsUsed ?? []).flatMap((name) => {
    if (!CARRIED_EXTENSIONS.includes(name)) return isUnknown(name) ? name : [];
    const owners = REWRITTEN.filter((list) => json[list]?.some((item: GLTF.IProperty) => extensionOf(item, name)));
    return owners.length > 0 ? `${name} on ${owners.join(' and ')}` : [];
  });
  if (lost.length > 0) file.warn(`scene.glb cannot keep ${lost.join(', ')}.`);
}
