// Loaded into a command under measurement, whose peak resident memory it prints as the process ends.
import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) process.on('exit', () => writeSync(2, `peak kilobytes: ${process.resourceUsage().maxRSS}\n`));
