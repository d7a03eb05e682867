import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

function read(...path: string[]): string {
  try {
    return readFileSync(join(...path), 'utf8');
  } catch {
    return '';
  }
}

/** The cores' worth of time that Linux's control groups allow this process, or infinity. Either version may be in use. */
export function cpuQuota(root = '/'): number {
  const mount = join(root, 'sys/fs/cgroup');
  let least = Infinity;
  for (const [, controllers, path] of read(root, 'proc/self/cgroup').matchAll(/^\d+:(|(?:.*,)?cpu(?:,.*)?):(.*)$/gm)) {
    // Each group above it limits it too. In a container, the mount is often the process's own group.
    const names = path.split('/');
    for (let depth = 1; depth <= names.length; depth++) {
      const folder = join(mount, controllers ? 'cpu' : '', ...names.slice(0, depth));
      const [quota, period] = controllers
        ? [read(folder, 'cpu.cfs_quota_us'), read(folder, 'cpu.cfs_period_us')]
        : read(folder, 'cpu.max').split(' ');
      if (Number(quota) > 0) least = Math.min(least, Number(quota) / Number(period));
    }
  }
  return least;
}

/** The threads that can run at once. Node 20 counts the cores that the process may use, but not a container's quota. */
export function countCores(): number {
  return Math.min(availableParallelism(), Math.ceil(cpuQuota()));
}
