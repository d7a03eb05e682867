import type { GLTF } from '@gltf-transform/core';
import { InputError, type Place } from '../../model/errors.js';

/** The four-letter tags of a GLB file, as little-endian numbers. */
export const GLB_TAGS = { file: 0x4654_6c67, json: 0x4e4f_534a, binary: 0x004e_4942 } as const;

export interface Container {
  json: GLTF.IGLTF;
  /** A GLB's own buffer. */
  binary?: Uint8Array;
}

/** Splits a `.glb` or `.gltf` file, whichever its bytes are, into its JSON and its binary chunk. */
export function parseContainer(bytes: Uint8Array, place: Place): Container {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < 4 || view.getUint32(0, true) !== GLB_TAGS.file) return { json: parseJson(bytes, place) };

  const fail = (message: string): never => {
    throw new InputError({ message, place });
  };
  const truncated = (needed: number): never =>
    fail(`the file is cut short: it has ${bytes.length} bytes and needs ${needed}; copy or export it again`);
  if (bytes.length < 20) truncated(20);
  const version = view.getUint32(4, true);
  if (version !== 2) fail(`this is GLB version ${version}; export it as glTF 2.0`);
  const end = view.getUint32(8, true);
  if (end > bytes.length) truncated(end);

  const chunks = new Map<number, Uint8Array>();
  for (let start = 20; start <= end && chunks.size < 2; ) {
    const stop = start + view.getUint32(start - 8, true);
    if (stop > bytes.length) truncated(stop);
    chunks.set(view.getUint32(start - 4, true), bytes.subarray(start, stop));
    start = stop + 8;
  }
  const text = chunks.get(GLB_TAGS.json) ?? fail('the GLB has no JSON chunk; export it again');
  return { json: parseJson(text, place), binary: chunks.get(GLB_TAGS.binary) };
}

function parseJson(bytes: Uint8Array, place: Place): GLTF.IGLTF {
  const text = new TextDecoder().decode(bytes);
  let json: GLTF.IGLTF | null;
  try {
    json = JSON.parse(text);
  } catch (cause) {
    const { message } = cause as SyntaxError;
    const lines = text.slice(0, Number(/at position (\d+)/.exec(message)?.[1] ?? 0)).split('\n');
    const position = /at position/.test(message) && { line: lines.length, column: lines[lines.length - 1].length + 1 };
    // The rest of the parser's message quotes the file, which may be binary.
    const reason = /^Unexpected token|^.*?(?= in JSON| at position|$)/.exec(message)?.[0];
    throw new InputError(
      { message: `this is neither GLB nor valid JSON (${reason}); export it again`, place: { ...place, ...position } },
      { cause },
    );
  }
  const version = json?.asset?.version;
  if (!json || !/^2\b/.test(String(version))) {
    const found = version === undefined ? 'this JSON has no asset.version' : `this is glTF ${version}`;
    throw new InputError({ message: `${found}; export it as glTF 2.0`, place });
  }
  return json;
}
