import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { app, net, protocol } from 'electron';
import { CONTENT_SECURITY_POLICY } from '../../shared/bridge';
import { builtPath } from '../platform/installation';

const SCHEME = 'passlight';

/** `npm run dev` serves the page itself, with hot reloading. */
const developmentUrl = app.isPackaged ? undefined : process.env.ELECTRON_RENDERER_URL;
export const PAGE_URL = `${developmentUrl ?? `${SCHEME}://workbench`}/index.html`;

export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

/** A page loaded from file:// could read any file. This scheme reaches only the built page. */
export function servePage(): void {
  protocol.handle(SCHEME, async (request) => {
    // URL parsing has resolved every `..`, and the path is never decoded, so it stays inside.
    const file = join(builtPath('renderer'), new URL(request.url).pathname);
    const response = await net
      .fetch(pathToFileURL(file).href)
      .catch(() => new Response(null, { status: 404 }));
    const headers = new Headers(response.headers);
    headers.set('Content-Security-Policy', CONTENT_SECURITY_POLICY);
    return new Response(response.body, { status: response.status, headers });
  });
}
