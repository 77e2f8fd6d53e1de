import type { ExportRequest, Input, Method, Output, Reply } from '../shared/api';
import type { Bridge } from '../shared/bridge';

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
    Object.assign(document.createElement('a'), {
      href: `report?${new URLSearchParams(request).toString()}`,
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

/** The input is copied through JSON, because IPC cannot clone Vue's proxies. */
export const call = async <M extends Method>(method: M, input: Input<M>): Promise<Output<M>> =>
  unwrap(await bridge.call(method, JSON.parse(JSON.stringify(input)) as Input<M>));

export const exportReport = async (request: ExportRequest): Promise<string | null> =>
  unwrap(await bridge.exportReport(request));
