import { isAscii } from 'node:buffer';

/** A file's text, in the encoding that its byte order mark or XML declaration gives, or else in `defaultEncoding`. */
export async function decodeText(bytes: Uint8Array, defaultEncoding: string): Promise<string> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  // Nearly every file is plain ASCII, and the sniffer takes longer to load than a scene takes to read. UTF-16 has zeros.
  if (isAscii(buffer) && !buffer.includes(0)) return buffer.toString('latin1');
  return (await import('encoding-sniffer')).decodeBuffer(buffer, { defaultEncoding });
}
