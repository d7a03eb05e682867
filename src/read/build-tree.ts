import { basename } from 'node:path';
import type { GLTF } from '@gltf-transform/core';
import type { SceneDocument } from '../model/document.js';
import { decompose, IDENTITY } from '../model/geometry/transform.js';
import type { ModelDocument } from './graph/model.js';
import type { Branch } from './graph/place-objects.js';
import type { Reading } from './input/reading.js';

/** A scene's tree, before any mesh hangs in it. */
export interface Tree extends Pick<SceneDocument, 'binary'> {
  json: GLTF.IGLTF;
  /** The index of a branch's own node, if it needs one or an ancestor does; or of a node of its glTF file. */
  nodeOf(branch: Branch | undefined, inFile?: number): number | undefined;
}

/** The nodes of placed glTF files come first, so those of a file that is baked alone keep their numbers. */
export async function buildTree(branches: Branch[], name: string, reading: Reading): Promise<Tree> {
  const placements = branches.flatMap(({ document }) => document ?? []);
  const { json, binary } =
    placements.length > 0
      ? await (await import('./gltf/carry-documents.js')).carryDocuments(placements, reading)
      : { json: { asset: { version: '2.0' } } as GLTF.IGLTF, binary: new Uint8Array(0) };
  const nodes = json.nodes ?? [];
  const roots: number[] = [];
  const indices = new Map<Branch | undefined, { own?: number; first: number }>();
  const attach = (child: number, parent: number | undefined): void => {
    (parent === undefined ? roots : (nodes[parent].children as number[])).push(child);
  };
  let first = 0;
  for (const branch of branches) {
    let own = indices.get(branch.parent)?.own;
    if (branch.name !== undefined || branch.transform !== IDENTITY) {
      attach(nodes.length, own);
      own = nodes.push({ name: branch.name, ...decompose(branch.transform), children: [] }) - 1;
    }
    indices.set(branch, { own, first });
    for (const root of branch.document?.json.scenes?.[0].nodes ?? []) attach(first + root, own);
    first += branch.document?.json.nodes?.length ?? 0;
  }

  const files = [...new Set(placements)];
  const variants = [...new Set(files.flatMap((file) => file.variants))].map((variant) => ({ name: variant }));
  const scenes = files.flatMap((file) => file.json.scenes ?? []);
  return {
    json: {
      ...json,
      asset: { ...json.asset, generator: 'Kiln', ...creditsOf(files) },
      extras: mergeExtras(files.map((file) => file.json)),
      extensions: { ...json.extensions, ...(variants.length > 0 && { KHR_materials_variants: { variants } }) },
      nodes,
      scene: 0,
      scenes: [{ name: (scenes.length === 1 && scenes[0].name) || name, extras: mergeExtras(scenes), nodes: roots }],
    },
    binary,
    nodeOf(branch: Branch | undefined, inFile?: number): number | undefined {
      const { own, first = 0 } = indices.get(branch) ?? {};
      return inFile === undefined ? own : first + inFile;
    },
  };
}

/** Authors and licences are often in the asset's extras, where those of several files would overwrite each other. */
function creditsOf(files: ModelDocument[]): Partial<GLTF.IAsset> {
  const notices = new Set(files.flatMap(({ json }) => json.asset.copyright ?? []));
  const credited = files.filter(({ json }) => json.asset.extras !== undefined);
  const each = credited.map(({ file, json }) => ({ file: basename(file), extras: json.asset.extras }));
  return {
    copyright: [...notices].join('; ') || undefined,
    extras: each.length > 1 ? { sources: each } : each[0]?.extras,
  };
}

function mergeExtras(owners: GLTF.IProperty[]): GLTF.IProperty['extras'] {
  const all = owners.flatMap(({ extras }) => (typeof extras === 'object' && extras !== null ? [extras] : []));
  return all.length > 0 ? Object.fromEntries(all.flatMap(Object.entries)) : undefined;
}
