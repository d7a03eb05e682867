import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cpuQuota } from '../../dist/compute/node/cores.js';

const OLD = '5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n0::/\n';

test.each([
  ['no control groups', undefined, {}, Infinity],
  ['no limit', '0::/\n', { 'cpu.max': 'max 100000\n' }, Infinity],
  ['a container', '0::/\n', { 'cpu.max': '250000 100000\n' }, 2.5],
  ['a tighter parent', '0::/a/b\n', { 'a/cpu.max': '50000 100000\n', 'a/b/cpu.max': '400000 100000\n' }, 0.5],
  ['version 1', OLD, { 'cpu/cpu.cfs_quota_us': '300000\n', 'cpu/cpu.cfs_period_us': '100000\n' }, 3],
  ['version 1 and no limit', OLD, { 'cpu/cpu.cfs_quota_us': '-1\n', 'cpu/cpu.cfs_period_us': '100000\n' }, Infinity],
])('the CPU quota with %s', (_, groups, limits, quota) => {
  const root = mkdtempSync(join(tmpdir(), 'kiln-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const files = Object.entries(limits).map(([name, text]) => [`sys/fs/cgroup/${name}`, text]);
  for (const [name, text] of groups ? [['proc/self/cgroup', groups], ...files] : files) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  expect(cpuQuota(root)).toBe(quota);
});
