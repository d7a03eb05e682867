import { createReadStream, existsSync, statSync } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { LIGHTMAP_FORMAT, LIGHTMAP_VERSION, type LightmapJson } from '../formats/lightmap-format.js';
import { InputError } from '../model/errors.js';
import { containerVersion, decodeContainer } from './container.js';
import { FILES } from './file-names.js';
import { type BakeRecord, RECORD_VERSION } from './record.js';
import { codeOf } from './write-error.js';

/** Reads a folder's record, and checks that its `lightmap.json` belongs with it. */
export async function readRecord(folder: string): Promise<BakeRecord> {
  const lightmap = join(folder, FILES.lightmap);
  const file = join(folder, FILES.record);
  if (!existsSync(folder)) throw problem(folder, 'there is no such folder; name one that "kiln bake" wrote');
  if (!statSync(folder).isDirectory()) throw problem(folder, 'this is a file; name the folder that "kiln bake" wrote');
  if (!existsSync(lightmap))
    throw problem(folder, `there is no ${FILES.lightmap} here; name a folder that "kiln bake" wrote`);
  if (!existsSync(file)) await parseLightmap(lightmap);

  const [bytes, checksum] = await Promise.all([readStored(file), checksumOf(lightmap)]);
  const version = containerVersion(bytes);
  if (version !== undefined && version > RECORD_VERSION) throw tooNew(file, version);
  const record = version ? (decodeContainer(bytes) as BakeRecord | undefined) : undefined;
  if (!record) throw damaged(file);
  if (checksum !== record.lightmapChecksum) {
    // A formatter may have been over it, which does no harm.
    const { scene, solve } = await parseLightmap(lightmap);
    const same =
      scene === record.name && solve?.residual === record.solve.residual && solve.tiles === record.solve.tiles;
    if (!same) throw problem(lightmap, `it is not from the same bake as ${FILES.record}; bake again`);
  }
  return record;
}

/** The bytes of `scene.glb` or of an EXR, once they prove to be those that were written with the record. */
export async function readChecked(
  folder: string,
  name: string,
  { checksums }: Pick<BakeRecord, 'checksums'>,
): Promise<Buffer> {
  const file = join(folder, basename(name));
  const bytes = await readStored(file);
  if (checksums && crc32(bytes) !== checksums[name]) throw damaged(file);
  return bytes;
}

/** The names of the files that a bake is opened from, besides the record and `lightmap.json`. */
export function listNeededFiles({ images: { atlases, groups, lights, others = [] } }: BakeRecord): string[] {
  const skies = lights.flatMap((light) => (light.kind === 'sky' && light.image) || []);
  const optional = others.flatMap(({ maps = {}, ...files }) => [
    ...Object.values(files),
    ...Object.values(maps).flat(),
  ]);
  return [FILES.scene, ...[...atlases, ...groups.flat(), ...skies, ...optional].map(({ file }) => basename(file))];
}

/** The bytes of one of a bake's files, in shared memory. */
async function readStored(file: string): Promise<Buffer<SharedArrayBuffer>> {
  try {
    const handle = await open(file);
    try {
      const bytes = Buffer.from(new SharedArrayBuffer((await handle.stat()).size));
      await handle.read(bytes, 0, bytes.length);
      return bytes;
    } finally {
      await handle.close();
    }
  } catch (cause) {
    throw unreadable(file, cause);
  }
}

export function damaged(file: string, cause?: unknown): InputError {
  return problem(file, 'it is damaged, or is not the file that Kiln wrote; bake again', cause);
}

async function checksumOf(file: string): Promise<number> {
  let checksum = 0;
  try {
    for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 22 })) checksum = crc32(chunk, checksum);
  } catch (cause) {
    throw unreadable(file, cause);
  }
  return checksum;
}

async function parseLightmap(file: string): Promise<Partial<LightmapJson>> {
  let json: Partial<LightmapJson> | null;
  try {
    json = JSON.parse(new TextDecoder().decode(await readFile(file)));
  } catch (cause) {
    throw damaged(file, cause);
  }
  if (json?.format !== LIGHTMAP_FORMAT)
    throw problem(file, `its format is not "${LIGHTMAP_FORMAT}"; name a folder that "kiln bake" wrote`);
  if (Number(json.version) > LIGHTMAP_VERSION) throw tooNew(file, Number(json.version));
  if (json.version !== LIGHTMAP_VERSION) throw damaged(file);
  return json;
}

function unreadable(file: string, cause: unknown): InputError {
  const missing = codeOf(cause) === 'ENOENT';
  return problem(
    file,
    missing ? 'this file of the bake is missing; bake again' : `it cannot be read (${codeOf(cause)})`,
    cause,
  );
}

function tooNew(file: string, version: number): InputError {
  return problem(file, `it has format version ${version}, from a later Kiln; update Kiln, or bake again`);
}

function problem(file: string, message: string, cause?: unknown): InputError {
  return new InputError({ message, place: { file } }, { cause });
}
