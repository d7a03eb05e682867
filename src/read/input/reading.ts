import { dirname, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Place } from '../../model/errors.js';
import type { Material } from '../../model/material.js';
import { once } from '../../model/once.js';
import { findFile } from './find-file.js';
import { findNearestFile, MissingTextures } from './missing-textures.js';
import { fail, Problems, quote } from './problems.js';
import { checkFile } from './read-bytes.js';

/** The longest that a reader keeps the thread to itself, in milliseconds. */
const TURN = 50;
const URL_START = /^[a-z]{2,}:\/\//i;

/** What all the readers of one scene share. */
export class Reading {
  readonly problems = new Problems();
  readonly warnings = new Set<string>();
  readonly missingTextures = new MissingTextures();
  /** Absolute paths. */
  readonly files = new Set<string>();
  readonly signal?: AbortSignal;
  /** The caller's factor for the emission of mesh files, and whether any factor has found emission to scale. */
  readonly emissionScale?: number;
  hasScaledEmission = false;
  /** Emissive materials of glTF files that were given no such factor. They may not be meant to light the scene. */
  readonly glows = new Map<Material, { file: string; isBlender: boolean }>();
  /** The includes that have been followed. */
  includes = 0;
  readonly #results = new Map<string, Promise<unknown>>();
  #turnStart = performance.now();

  constructor({ signal, emissionScale }: { signal?: AbortSignal; emissionScale?: number } = {}) {
    this.emissionScale = emissionScale;
    this.signal = signal;
  }

  /** Lets timers and signals through now and then, and throws if the caller has given up. */
  async pause(): Promise<void> {
    if (performance.now() - this.#turnStart > TURN) {
      await setImmediate();
      this.#turnStart = performance.now();
    }
    this.signal?.throwIfAborted();
  }

  /** Does `work` once for each `key`, so that a file named many times is read once. */
  once<T>(key: string, work: () => Promise<T>): Promise<T> {
    return once(this.#results, key, work) as Promise<T>;
  }

  /** The path of the file that is named at `place`, if there is one. */
  find(name: string, place: Place): Promise<string | undefined> {
    return this.once(`find ${dirname(place.file)}\0${name}`, () => findFile(name, place.file));
  }

  /** The path of the file that is named at `place`, which must exist. */
  async locate(name: string, place: Place): Promise<string> {
    if (URL_START.test(name)) fail(`Kiln fetches nothing; download ${quote(name)} and give its path`, place);
    const file = await this.find(name, place);
    if (file !== undefined) return file;
    const nearest = await findNearestFile(name, place);
    const advice = nearest
      ? `did you mean ${quote(nearest)}?`
      : 'a path starts from the folder of the file that names it';
    return fail(`there is no file ${quote(name)}; ${advice}`, place);
  }

  /** The same for a texture, but one that is missing is only noted. */
  async locateTexture(name: string, place: Place): Promise<string | undefined> {
    const file = await this.find(name, place);
    if (file === undefined && !URL_START.test(name)) this.missingTextures.add(name, place);
    return URL_START.test(name) ? this.locate(name, place) : file;
  }

  /** Lists a file among those read, once it proves readable and within `limit` bytes. */
  async admit(file: string, place: Place, limit?: number): Promise<void> {
    await checkFile(file, place, limit);
    this.files.add(resolve(file));
  }
}
