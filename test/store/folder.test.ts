import { spawnSync } from 'node:child_process';
import fs, { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { OutputError } from '../../dist/model/errors.js';
import { checkWritable, readSteadily, replaceBake } from '../../dist/store/folder.js';
import { recoverFolder } from '../../dist/store/journal.js';
import { contentsOf, useStore } from '../support/stored-bakes.ts';

const { newFolder } = useStore();
const NAMES = ['lightmap.json', 'lightmap-0.exr', 'lightmap-1.exr'];

async function put(folder, text, names = NAMES, options = {}) {
  await replaceBake(folder, options, async (write) => {
    for (const name of names) await write(name, text);
  });
  return folder;
}

function filesOf(folder) {
  const { 'kiln-files.json': _, ...files } = contentsOf(folder);
  return files;
}

const each = (names, text) => Object.fromEntries(names.map((name) => [name, text]));

test("a new bake removes the last one's leftovers, and nothing else", async () => {
  const folder = await put(newFolder(), 'old', [...NAMES, 'preview-side.png']);
  const theirs = { 'notes.txt': 'mine', 'lightmap-7.exr': 'mine', 'preview-side.png': 'retouched' };
  for (const [name, text] of Object.entries(theirs)) writeFileSync(join(folder, name), text);
  await put(folder, 'new', ['lightmap.json']);
  expect(filesOf(folder)).toEqual({ ...theirs, 'lightmap.json': 'new' });
});

test("someone else's file with a usual name stops the bake before it starts", async () => {
  const folder = newFolder();
  writeFileSync(join(folder, 'scene.glb'), 'mine');
  await expect(checkWritable(folder, [])).rejects.toThrow(/would replace scene.glb, and Kiln has no record/);
  expect(contentsOf(folder)).toEqual({ 'scene.glb': 'mine' });
});

test('a file with a name that only some bakes need stops no other', async () => {
  const folder = newFolder();
  for (const name of ['reflections.exr', 'probes.bin', 'baked.glb']) writeFileSync(join(folder, name), 'mine');
  await put(folder, 'new');
  expect(contentsOf(folder)).toMatchObject({ 'reflections.exr': 'mine', 'probes.bin': 'mine', 'baked.glb': 'mine' });
});

test("someone else's file with a name that is known only later leaves the last bake whole", async () => {
  const folder = await put(newFolder(), 'old');
  writeFileSync(join(folder, 'preview-side.png'), 'mine');
  const before = contentsOf(folder);
  await expect(put(folder, 'new', ['lightmap.json', 'preview-side.png'])).rejects.toThrow(OutputError);
  expect(contentsOf(folder)).toEqual(before);
});

test('a manifest cannot make Kiln remove what no bake could hold', async () => {
  const parent = newFolder();
  const folder = join(parent, 'out');
  mkdirSync(folder);
  for (const file of [join(parent, 'a.txt'), join(folder, 'b.txt')]) writeFileSync(file, 'mine');
  writeFileSync(
    join(folder, 'kiln-files.json'),
    JSON.stringify({ format: 'kiln-files', files: { '../a.txt': 4, 'b.txt': 4 } }),
  );
  await put(folder, 'new');
  expect([contentsOf(parent)['a.txt'], contentsOf(folder)['b.txt']]).toEqual(['mine', 'mine']);
});

test('an input is never replaced, even when a link leads to it', async () => {
  const folder = await put(newFolder(), 'old', ['lightmap.json', 'scene.glb']);
  const link = join(newFolder(), 'model.glb');
  symlinkSync(join(folder, 'scene.glb'), link);
  await expect(put(folder, 'new', NAMES, { inputs: [link] })).rejects.toThrow(
    /model.glb: this input is part of the bake/,
  );
  expect(readFileSync(link, 'utf8')).toBe('old');
});

test('a folder that cannot be made fails at once, and checking one that can makes nothing', async () => {
  const parent = newFolder();
  writeFileSync(join(parent, 'file'), '');
  await expect(checkWritable(join(parent, 'file', 'out'), [])).rejects.toThrow(
    /a file stands where a folder is needed/,
  );
  await checkWritable(join(parent, 'a', 'b'), []);
  expect(contentsOf(parent)).toEqual({ file: '' });
});

test('a full disk is named as such, and the last bake stays whole', async () => {
  const folder = await put(newFolder(), 'old');
  const before = contentsOf(folder);
  function* fillDisk() {
    yield Buffer.from('part');
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC', syscall: 'write' });
  }
  const error = await put(folder, fillDisk()).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(OutputError);
  expect(error.message).toContain('the disk is full');
  expect(contentsOf(folder)).toEqual(before);
});

test("an abort rejects with the signal's reason, and the last bake stays whole", async () => {
  const folder = await put(newFolder(), 'old');
  const controller = new AbortController();
  const saving = replaceBake(folder, { signal: controller.signal }, async (write) => {
    await write('lightmap.json', 'new');
    controller.abort(new Error('enough'));
  });
  await expect(saving).rejects.toThrow('enough');
  expect(filesOf(folder)).toEqual(each(NAMES, 'old'));
});

test('after a kill at any step, a mix has no lightmap.json, and recovery gives one whole bake', async () => {
  const script = fileURLToPath(new URL('../support/killed-save.js', import.meta.url));
  const wholes = [each(NAMES, 'old'), each(['lightmap.json', 'lightmap-0.exr', 'preview-new.png'], 'new')];
  let step = 1;
  for (let killed = true; killed; step++) {
    const folder = await put(newFolder(), 'old');
    killed = spawnSync(process.execPath, [script, folder, step]).status !== 0;
    const visible = Object.fromEntries(Object.entries(filesOf(folder)).filter(([name]) => !name.startsWith('.')));
    if (existsSync(join(folder, 'lightmap.json'))) expect(wholes).toContainEqual(visible);
    await recoverFolder(folder);
    expect(filesOf(folder)).toEqual(wholes[step === 1 ? 0 : 1]);
    expect(step).toBeLessThan(20);
  }
  expect(step).toBeGreaterThan(8);
});

/** Acts as Windows does while a program has `file` open: for so many tries, it can be neither moved nor replaced. */
function holdOpen(file, tries) {
  const { renameSync } = fs;
  let left = tries;
  vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if ([from, to].includes(file) && left-- > 0)
      throw Object.assign(new Error('busy'), { code: 'EPERM', syscall: 'rename' });
    renameSync(from, to);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
}

test('a file that is open for a moment is replaced', async () => {
  const folder = await put(newFolder(), 'old');
  holdOpen(join(folder, 'lightmap-1.exr'), 3);
  expect(filesOf(await put(folder, 'new'))).toEqual(each(NAMES, 'new'));
});

test.each(['lightmap-1.exr', 'preview-new.png'])('if %s stays open, the last bake stays whole', async (name) => {
  const folder = await put(newFolder(), 'old');
  const before = contentsOf(folder);
  holdOpen(join(folder, name), Infinity);
  await expect(put(folder, 'new', [...NAMES, 'preview-new.png'])).rejects.toThrow(
    `${name}: it is open in another program`,
  );
  expect(contentsOf(folder)).toEqual(before);
});

test('bakes that race for one folder do not mix', async () => {
  const folder = newFolder();
  const names = (i) => ['lightmap.json', `preview-${i}.png`, 'lightmap-0.exr'];
  await Promise.all([0, 1, 2, 3].map((i) => put(folder, String(i), names(i))));
  const winner = filesOf(folder)['lightmap.json'];
  expect(filesOf(folder)).toEqual(each(names(winner), winner));
});

test('a reader that a new bake overtakes reads again', async () => {
  const folder = await put(newFolder(), 'old');
  const read = await readSteadily(folder, async () => {
    const first = filesOf(folder)['lightmap.json'];
    if (first === 'old') await put(folder, 'new');
    return [first, filesOf(folder)['lightmap-0.exr']];
  });
  expect(read).toEqual(['new', 'new']);
});
