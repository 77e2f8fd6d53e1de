import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import sirv from 'sirv';
import { exportRequestSchema } from '../../shared/api';
import { CONTENT_SECURITY_POLICY } from '../../shared/bridge';
import { messageOf, UserError } from '../../shared/errors';
import { builtPath } from '../platform/installation';
import { MAX_FILE_BYTES } from '../platform/open-file';
import { processScratch } from '../platform/scratch';
import { createApi } from '../workbench/api';
import { dispatch } from '../workbench/dispatch';
import type { Workbench } from '../workbench/workbench';

const MAX_BODY_BYTES = 16 * 2 ** 20;
/** The address of a download names the view's columns and files. */
const MAX_HEADER_BYTES = 2 ** 20;

/** Any port is allowed, because an SSH tunnel may give the page another one. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

const HEADERS = {
  'Content-Security-Policy': CONTENT_SECURITY_POLICY,
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'no-referrer',
  'Cross-Origin-Resource-Policy': 'same-origin',
};

export interface Server {
  url: string;
  close(): void;
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(`${reason}\n`);
}

/** The token is the first part of every path. A cookie would be sent to other servers on localhost too. */
export async function serve(workbench: Workbench, startPath: string | null, port: number): Promise<Server> {
  const api = createApi(workbench, startPath);
  const prefix = Buffer.from(`/${randomBytes(24).toString('hex')}/`);
  const sendAsset = sirv(builtPath('renderer'));

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    const { host = '', origin } = request.headers;
    if (!LOOPBACK_HOST.test(host)) return refuse(response, 403, 'Passlight answers only to localhost.');
    if (origin !== undefined && origin !== `http://${host}`)
      return refuse(response, 403, 'Passlight answers only to its own page.');
    const given = Buffer.from(request.url ?? '').subarray(0, prefix.length);
    if (given.length < prefix.length || !timingSafeEqual(given, prefix)) {
      return refuse(response, 403, 'Open the whole address that passlight serve printed.');
    }

    request.url = request.url?.slice(prefix.length - 1);
    const { pathname, searchParams } = new URL(`http://${host}${request.url}`);
    const page = new AbortController();
    response.once('close', () => page.abort());

    if (request.method === 'POST' && pathname.startsWith('/api/')) {
      if (!(Number(request.headers['content-length']) <= MAX_BODY_BYTES)) {
        return refuse(response, 413, 'A request must state its length, of at most 16 MiB.');
      }

      const reply = await dispatch(api, pathname.slice('/api/'.length), await json(request), page.signal);
      response.writeHead(200, { 'Content-Type': 'application/json' }).end(JSON.stringify(reply));
    } else if (request.method === 'POST' && pathname === '/dropped') {
      if (!(Number(request.headers['content-length']) <= MAX_FILE_BYTES))
        return refuse(response, 413, 'A dropped file may have at most 8 GiB.');
      // A browser gives a dropped file's content, and not its place.
      const file = join(
        await mkdtemp(join(processScratch(), 'drop-')),
        basename(searchParams.get('name') ?? ''),
      );
      await pipeline(request, createWriteStream(file));
      response.writeHead(200, { 'Content-Type': 'text/plain; charset=utf-8' }).end(file);
    } else if (pathname === '/report') {
      const view: unknown = JSON.parse(searchParams.get('view') ?? 'null');
      const wanted = exportRequestSchema.parse({
        ...Object.fromEntries(searchParams),
        view: view ?? undefined,
      });
      if (wanted.format === 'pdf') return refuse(response, 400, 'Only the window makes a PDF.');
      await workbench.exportReport(
        wanted,
        ({ suggestedName, content }) => {
          response.writeHead(200, {
            'Content-Type': 'application/octet-stream',
            'Content-Disposition': `attachment; filename*=UTF-8''${encodeURIComponent(suggestedName)}`,
          });
          return pipeline(content, response);
        },
        page.signal,
      );
    } else sendAsset(request, response, () => refuse(response, 404, 'Not found.'));
  }

  const server = createServer({ maxHeaderSize: MAX_HEADER_BYTES }, (request, response) => {
    respond(request, response).catch((error: unknown) => refuse(response, 400, messageOf(error)));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new UserError(`Cannot serve on port ${port}: ${messageOf(error)}`);
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix.toString()}`,
    close: () => server.close().closeAllConnections(),
  };
}
