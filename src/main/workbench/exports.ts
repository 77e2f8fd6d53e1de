import type { ExportRequest } from '../../shared/api';
import { UserError } from '../../shared/errors';
import { FORMATS } from '../../shared/reports';
import { asFileName, type Content, writeWhole } from '../platform/files';
import type { ComparisonOptions } from '../report/comparison-tables';
import { RESULT_WRITERS } from '../report/query-result';
import { PAGE_TO_PRINT, REPORT_WRITERS } from '../report/registry';
import { refuseSessionFile } from '../session/own-files';
import type { SessionReader } from '../session/session-reader';

const CHUNK_CHARACTERS = 1 << 16;

interface Report {
  suggestedName: string;
  /** For PDF, the page to print. */
  content: Content;
  /** What the format itself cannot say. */
  warnings: string[];
}

export type Deliver<T> = (report: Report) => Promise<T>;

/** The one way that an export reaches a file. */
export async function saveExport(file: string, content: Content): Promise<void> {
  await refuseSessionFile(file);
  await writeWhole(file, content);
}

/** Writers yield a row at a time, and a write for each would be most of an export's time. */
async function* inChunks(content: Content): AsyncGenerator<string | Uint8Array> {
  let text = '';
  for await (const piece of content) {
    if (typeof piece !== 'string') yield piece;
    else if ((text += piece).length >= CHUNK_CHARACTERS) {
      yield text;
      text = '';
    }
  }
  if (text !== '') yield text;
}

export async function writeExport<T>(
  reader: SessionReader,
  request: ExportRequest & ComparisonOptions,
  deliver: Deliver<T>,
  signal: AbortSignal,
): Promise<T> {
  const { format, sql, view, base } = request;
  const warnings: string[] = [];

  // A refusal comes with the first chunk, and so before a dialog has opened or a download has begun.
  async function send(kind: string, content: Content | undefined): Promise<T> {
    if (!content) throw new UserError(`A ${kind} cannot be exported as ${format}.`);
    const chunks = inChunks(content);
    const first = await chunks.next();
    async function* all(): AsyncGenerator<string | Uint8Array> {
      if (!first.done) yield first.value;
      yield* chunks;
    }
    const suggestedName = `${asFileName(reader.manifest.name)}-${kind}.${FORMATS[format].extension}`;
    return deliver({ suggestedName, content: all(), warnings }).finally(() => chunks.return(null));
  }

  if (sql !== undefined)
    return reader.query(sql, (result) => send('query', RESULT_WRITERS[format]?.(result)), signal);
  const writer = format === 'pdf' ? PAGE_TO_PRINT : REPORT_WRITERS[format];
  if (view) return send('view', writer.view?.(reader, view));
  if (base) return send('comparison', writer.comparison?.(reader, request));
  return send(
    'report',
    writer.session(reader, (text) => void warnings.push(text)),
  );
}
