import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { KilnError, OptionError } from '../model/errors.js';
import { readSteadily } from '../store/folder.js';
import { loadSummary } from '../store/load-summary.js';
import { readRecord } from '../store/read-record.js';
import { unpackAtlas } from '../store/record.js';
import { findFile } from './files.js';
import { followFolder } from './folder-state.js';
import { VIEWER_PAGE } from './page.js';
import { type FolderState, ROUTES } from './routes.js';

export interface ViewerOptions {
  /** The default, 0, takes any free port. */
  port?: number;
}

export interface ViewerServer {
  /** The address to open in a browser. */
  url: string;
  /** Stops listening and drops open pages, so that the process can end. */
  close(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';

/** Any other name means that a web site has pointed its own at this machine. Any port passes, for tunnels. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

const HEADERS = new Map([
  ['Cache-Control', 'no-store'],
  ['Cross-Origin-Resource-Policy', 'same-origin'],
  ['X-Content-Type-Options', 'nosniff'],
]);

/**
 * Serves the viewer for the bake in `folder`, to this machine only. Open pages follow the folder's new bakes.
 *
 * @example
 * const viewer = await startViewer('bake-output/cornell');
 * console.log(viewer.url);
 * await viewer.close();
 */
export async function startViewer(folder: string, { port = 0 }: ViewerOptions = {}): Promise<ViewerServer> {
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    throw new OptionError('the port must be a whole number from 0 to 65535');
  }
  await loadSummary(folder);
  const root = resolve(folder);
  const stateOf = followFolder(root);
  const server = createServer((request, response) => {
    respond(request, response.setHeaders(HEADERS), root, stateOf).catch((error: Error) => {
      if (response.headersSent) response.destroy();
      else refuse(response, 500, error.message);
    });
  });
  await once(server.listen(port, LOOPBACK), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const reason = cause.code === 'EADDRINUSE' ? 'it is in use' : cause.code;
    throw new KilnError(`cannot listen on port ${port} (${reason}); choose another, or 0 for any`, { cause });
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`,
    close: () =>
      new Promise((closed) => {
        server.close(() => closed());
        server.closeAllConnections();
      }),
  };
}

async function respond(
  request: IncomingMessage,
  response: ServerResponse,
  folder: string,
  stateOf: () => Promise<FolderState>,
): Promise<void> {
  if (!OWN_HOST.test(request.headers.host ?? '')) return refuse(response, 403, `Open the viewer at ${LOOPBACK}.`);
  if (request.method !== 'GET') return refuse(response.setHeader('Allow', 'GET'), 405, 'The viewer only reads.');
  const [pathname] = (request.url ?? '').split('?');
  if (pathname === '/') return send(response, 'text/html; charset=utf-8', VIEWER_PAGE);
  if (pathname === ROUTES.state) return send(response, 'application/json', JSON.stringify(await stateOf()));
  if (pathname === ROUTES.tileMaps) return send(response, 'application/octet-stream', await readTileMaps(folder));

  const file = await findFile(pathname, folder);
  if (!file) return refuse(response, 404, 'There is no such file.');
  await pipeline(createReadStream(file.path), response.setHeader('Content-Type', file.type));
}

function send(response: ServerResponse, type: string, body: string | Uint8Array): void {
  response.setHeader('Content-Type', type).end(body);
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.statusCode = status;
  send(response, 'text/plain; charset=utf-8', reason);
}

async function readTileMaps(folder: string): Promise<Uint8Array> {
  const { atlases } = await readSteadily(folder, () => readRecord(folder));
  const unpacked = await Promise.all(atlases.map(unpackAtlas));
  return Buffer.concat(unpacked.map(({ tileMap }) => new Uint8Array(tileMap.buffer)));
}
