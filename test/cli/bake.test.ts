import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runKiln, startKiln } from '../support/run-kiln.js';
import { contentsOf, readLightmap, useStore } from '../support/stored-bakes.ts';
import { describeOnGpu } from '../support/swiftshader.ts';

const { newFolder } = useStore();
const PATIENCE = { timeout: 60_000 };

const room = (name = 'room', intensity = 10) => `<scene name="${name}">
  <bake texel-size="0.1" tile-size="0.4" quality="draft"/>
  <camera position="1 1 1.9" look-at="1 1 0" width="40" height="30"/>
  <room min="0 0 0" max="2 2 2"/>
  <point-light position="1 1.5 1" intensity="${intensity}"/>
  <sensor id="floor" position="1 0.01 1" normal="0 1 0"/>
</scene>`;

/** A folder to run in, which holds `scene.xml`. */
function project(xml = room()) {
  const cwd = newFolder();
  writeFileSync(join(cwd, 'scene.xml'), xml);
  return { cwd };
}

test('bakes into bake-output, whatever the scene is named, and prints a summary', async () => {
  const { cwd } = project(room('../../x'));
  const result = await runKiln(['bake', 'scene.xml'], { cwd });
  expect(result).toEqual({ status: 0, stderr: '', stdout: expect.stringMatching(/cg converged in.*floor: .* lux/s) });
  expect(readLightmap(join(cwd, 'bake-output', 'x')).scene).toBe('../../x');
});

test('flags override the scene and add files, and a solve that stops short exits 3', async () => {
  const { cwd } = project();
  const flags = '-o out -q --texel-size 0.2 --solver jacobi --max-iterations 2 --snapshots --export-matrix --unlit';
  const result = await runKiln(['bake', 'scene.xml', ...flags.split(' ')], { cwd });
  expect(result).toEqual({ status: 3, stdout: '', stderr: expect.stringContaining('did not converge') });
  expect(readLightmap(join(cwd, 'out'))).toMatchObject({ settings: { texelSize: 0.2 }, solve: { converged: false } });
  const extras = ['snapshot-000.png', 'snapshot-002.png', 'matrix-A-red.mtx', 'matrix-b-blue.mtx', 'baked.glb'];
  expect(readdirSync(join(cwd, 'out'))).toEqual(expect.arrayContaining(extras));
});

test.each(['bake', 'check'])(
  '%s gives a bad scene exit status 1 and its place, and writes nothing',
  async (command) => {
    const { cwd } = project(room().replace('<room', '<rom'));
    const result = await runKiln([command, 'scene.xml'], { cwd });
    expect(result).toEqual({ status: 1, stdout: '', stderr: expect.stringMatching(/^scene.xml:4:3: .*room/) });
    expect(readdirSync(cwd)).toEqual(['scene.xml']);
  },
);

test('check estimates a good scene', async () => {
  const result = await runKiln(['check', 'scene.xml'], project());
  expect(result).toMatchObject({ status: 0, stdout: expect.stringMatching(/triangles +12\n.*texels.*tiles.*MB/s) });
});

test('watch bakes on each save, keeps the exposure and the last good bake, and ends on Ctrl-C', async () => {
  const { cwd } = project();
  const out = join(cwd, 'out');
  const { child, output, ended } = startKiln(['bake', 'scene.xml', '-o', 'out', '--watch'], { cwd });
  const rounds = (count) => vi.waitUntil(() => output.stderr.split('Watching').length > count, PATIENCE);
  try {
    await rounds(1);
    const first = readLightmap(out);
    writeFileSync(join(cwd, 'scene.xml'), room('room', 5));
    await rounds(2);
    expect(readLightmap(out).exposure).toBe(first.exposure);
    expect(readLightmap(out).sensors[0].irradiance[0] / first.sensors[0].irradiance[0]).toBeCloseTo(0.5, 1);
    const good = contentsOf(out);
    writeFileSync(join(cwd, 'scene.xml'), '<scene');
    await rounds(3);
    expect(output.stderr).toContain('scene.xml:1:');
    expect(contentsOf(out)).toEqual(good);
  } finally {
    child.kill('SIGINT');
  }
  expect((await ended).status).toBe(0);
});

test('Ctrl-C while files are being written leaves none of them', async () => {
  const { cwd } = project(room().replace('width="40" height="30"', 'width="6000" height="6000"'));
  const out = join(cwd, 'out');
  const { child, ended } = startKiln(['bake', 'scene.xml', '-o', 'out'], { cwd });
  await vi.waitUntil(() => existsSync(out), PATIENCE);
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ status: 130, stderr: 'Stopped.\n' });
  expect(readdirSync(out)).toEqual([]);
});

test('after Ctrl-C, a process that something keeps alive is ended', () => {
  const script = `import { endIfInterrupted, interruptSignal } from '${new URL('../../dist/cli/console.js', import.meta.url)}';
    interruptSignal().addEventListener('abort', endIfInterrupted);
    setInterval(() => {}, 1000);
    process.kill(process.pid, 'SIGINT');`;
  const options = { ...PATIENCE, killSignal: 'SIGKILL' };
  expect(spawnSync(process.execPath, ['--input-type=module', '-e', script], options).signal).toBe('SIGINT');
});

describeOnGpu('--device gpu', () => {
  test('is named in the summary and the report, and with no adapter the last bake stays', async () => {
    const { cwd } = project(room().replace(/<sensor.*/, ''));
    const parameters = ['bake', 'scene.xml', '-o', 'out', '--device', 'gpu'];
    expect(await runKiln(parameters, { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/device +swiftshader/),
    });
    expect(readFileSync(join(cwd, 'out', 'report.html'), 'utf8')).toContain('the GPU swiftshader');
    const good = contentsOf(join(cwd, 'out'));
    const env = { ...process.env, VK_ICD_FILENAMES: join(cwd, 'none.json') };
    expect(await runKiln(parameters, { cwd, env })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/no GPU was found.*--device cpu\n$/),
    });
    expect(contentsOf(join(cwd, 'out'))).toEqual(good);
  });
});
