import type { ExportRequest, Input, Method, Output, Reply } from '../shared/api';
import type { Bridge, SavedReport } from '../shared/bridge';

const httpBridge: Bridge = {
  async call<M extends Method>(method: M, input: Input<M>): Promise<Reply<Output<M>>> {
    const response = await fetch(`api/${method}`, { method: 'POST', body: JSON.stringify(input) }).catch(
      () => null,
    );
    if (!response)
      return { error: 'Passlight is no longer running. Start it again and open the new address.' };
    return response.ok ? ((await response.json()) as Reply<Output<M>>) : { error: await response.text() };
  },
  exportReport(request) {
    const fields = Object.entries(request).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]);
    Object.assign(document.createElement('a'), {
      href: `report?${new URLSearchParams(fields).toString()}`,
      download: '',
    }).click();
    return Promise.resolve({ value: null });
  },
};

const bridge = (window as { passlight?: Bridge }).passlight ?? httpBridge;

export const { desktop } = bridge;

export function unwrap<T>(reply: Reply<T>): T {
  if ('error' in reply) throw new Error(reply.error);
  return reply.value;
}

/** IPC cannot clone Vue's proxies. */
const plain = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

export const call = async <M extends Method>(method: M, input: Input<M>): Promise<Output<M>> =>
  unwrap(await bridge.call(method, plain(input)));

export const exportReport = async (request: ExportRequest): Promise<SavedReport | null> =>
  unwrap(await bridge.exportReport(plain(request)));
