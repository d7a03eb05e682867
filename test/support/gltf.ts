import { validateBytes } from 'gltf-validator';

/** What gltf-validator calls an error in a GLB. */
export async function validationErrors(bytes) {
  const { issues } = await validateBytes(new Uint8Array(bytes));
  return issues.messages.filter(({ severity }) => severity === 0).map(({ code, pointer }) => `${code} at ${pointer}`);
}

export function glbJson(bytes) {
  const file = Buffer.from(bytes);
  return JSON.parse(file.toString('utf8', 20, 20 + file.readUInt32LE(12)));
}
