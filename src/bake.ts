import { Kernel } from './parallel/kernel.js';
import { type WorkerOptions, withWorkers } from './parallel/workers.js';
import type { Bake } from './result/bake.js';
