/** The files that every bake has. */
export const FILES = {
  lightmap: 'lightmap.json',
  convergence: 'convergence.csv',
  preview: 'preview.png',
  scene: 'scene.glb',
  report: 'report.html',
  /** What Kiln needs to open the bake again. */
  record: 'kiln-data.bin',
  /** Which files in the folder are Kiln's. */
  manifest: 'kiln-files.json',
} as const;

export const UNLIT_FILE = 'baked.glb';

const FIXED_NAMES: string[] = [...Object.values(FILES), UNLIT_FILE, 'probes.bin', 'reflections.exr'];
const VARYING_NAME =
  /^(lightmap|direction|occlusion|shadow-mask|preview|group|sky|snapshot|matrix)-[\p{L}\p{N}_-]+\.(exr|png|mtx|bin)$/u;

/** Whether a bake could have a file of this name. Kiln replaces or removes no other, whatever a manifest says. */
export function isBakeFileName(name: unknown): name is string {
  return typeof name === 'string' && (FIXED_NAMES.includes(name) || VARYING_NAME.test(name));
}

/** A name from a scene as part of a file name: letters, digits, `_` and `-` alone, and short enough for any disk. */
export function safeName(name: string): string {
  const letters = name.normalize('NFC').replace(/[^\p{L}\p{N}_-]+/gu, '-');
  return (
    [...letters]
      .slice(0, 50)
      .join('')
      .replace(/^-+|-+$/g, '') || 'unnamed'
  );
}

/** Safe names that differ from each other, even on a disk that ignores case. */
export function distinctNames(names: readonly string[]): string[] {
  const taken = new Set<string>();
  return names.map(safeName).map((stem) => {
    let name = stem;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${stem}-${copy}`;
    taken.add(name.toLowerCase());
    return name;
  });
}
