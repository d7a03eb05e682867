/*
 * The decoders that come with three.js. They are taken from `three-codecs`, Kiln's own copy of one release of it,
 * because the user's three.js may be any release, and older ones misread some files.
 */

interface Codecs {
  'loaders/EXRLoader.js': typeof import('three/addons/loaders/EXRLoader.js');
  'loaders/TGALoader.js': typeof import('three/addons/loaders/TGALoader.js');
}

export function loadCodec<Path extends keyof Codecs>(path: Path): Promise<Codecs[Path]> {
  return import(`three-codecs/addons/${path}`);
}
