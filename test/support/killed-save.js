// Replaces the bake in a folder with a few small files, and kills this process just before its Nth rename or removal.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { replaceBake } from '../../dist/store/folder.js';

const [folder, fatalStep] = process.argv.slice(2);
let steps = 0;
for (const name of ['renameSync', 'rmSync']) {
  const original = fs[name];
  fs[name] = (...parameters) => {
    if (++steps === Number(fatalStep)) process.kill(process.pid, 'SIGKILL');
    return original(...parameters);
  };
}
syncBuiltinESMExports();

await replaceBake(folder, {}, async (write) => {
  for (const name of ['lightmap.json', 'lightmap-0.exr', 'preview-new.png']) await write(name, 'new');
});
