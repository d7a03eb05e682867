import { Document, Format, GLB_BUFFER, type GLTF, Logger, NodeIO, type Property } from '@gltf-transform/core';
import { KHRNodeVisibility, KHRXMP } from '@gltf-transform/extensions';
import { once } from '../../model/once.js';
import type { ModelDocument } from '../graph/model.js';
import { fail } from '../input/problems.js';
import type { Reading } from '../input/reading.js';

/** Each placement of a file has these to itself. It shares all else with the file's other placements. */
const PLACED = /^(Node|Skin|Animation|AnimationChannel|AnimationSampler)$/;

/** The nodes, skins, animations and cameras of placed files, as one glTF. Their nodes follow each other in order. */
export async function carryDocuments(
  placements: ModelDocument[],
  reading: Reading,
): Promise<{ json: GLTF.IGLTF; binary: Uint8Array }> {
  const io = new NodeIO()
    .setLogger(new Logger(Logger.Verbosity.SILENT))
    .registerExtensions([KHRNodeVisibility, KHRXMP]);
  const target = new Document();
  const sources = new Map<ModelDocument, Promise<Document>>();
  const shared = new Map<Property, Property>();
  for (const placement of placements) {
    const source = await once(sources, placement, () =>
      io.readJSON({ ...placement }).catch(({ message }: Error) => {
        const advice = 'check it with the Khronos glTF Validator';
        return fail(`this is not valid glTF (${message}); ${advice}`, { file: placement.file });
      }),
    );
    copyInto(target, source, shared);
    await reading.pause();
  }
  const root = target.getRoot();
  for (const buffer of root.listBuffers()) buffer.dispose();
  const buffer = root.listAccessors().length > 0 ? target.createBuffer() : null;
  for (const accessor of root.listAccessors()) accessor.setBuffer(buffer);
  const { json, resources } = await io.writeJSON(target, { format: Format.GLB });
  json.nodes = placements
    .flatMap((placement) => placement.json.nodes ?? [])
    .map((source, index) => ({ ...json.nodes?.[index], ...transformOf(source) }));
  return { json, binary: resources[GLB_BUFFER] ?? new Uint8Array(0) };
}

function copyInto(target: Document, source: Document, shared: Map<Property, Property>): void {
  const placed = new Map<Property, Property>();
  const pending: [copy: Property, original: Property][] = [];
  const resolve = <Kind extends Property>(original: Kind): Kind =>
    once(PLACED.test(original.propertyType) ? placed : shared, original, () => {
      const copy = new (original.constructor as new (graph: unknown) => Kind)(target.getGraph());
      pending.push([copy, original]);
      return copy;
    }) as Kind;
  const root = source.getRoot();
  for (const { extensionName } of root.listExtensionsUsed())
    if (extensionName === KHRXMP.EXTENSION_NAME) target.createExtension(KHRXMP);
    else target.createExtension(KHRNodeVisibility);
  for (const property of [...root.listNodes(), ...root.listAnimations()]) resolve(property);
  for (const packet of root.listExtensions()) target.getRoot().setExtension(packet.extensionName, resolve(packet));
  for (const [copy, original] of pending) copy.copy(original, resolve);
}

/** As the bake read it. glTF-Transform drops a transform within 1e-5 of none, which could open a joint. */
function transformOf({ matrix, translation, rotation, scale }: GLTF.INode): GLTF.INode {
  if (matrix) return { matrix, translation: undefined, rotation: undefined, scale: undefined };
  const size = Math.hypot(...(rotation ?? [1]));
  const isUnit = Math.abs(size - 1) < 1e-6;
  return { translation, rotation: isUnit ? rotation : size ? rotation?.map((part) => part / size) : undefined, scale };
}
