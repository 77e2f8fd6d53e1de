import type { ReportFormat } from '../../shared/reports';
import type { SessionReader } from '../session/session-reader';
import { csvReport } from './csv';
import { jsonReport } from './json';
import { textReport } from './text';

interface ReportWriter {
  extension: string;
  write(reader: SessionReader): AsyncIterable<string>;
}

export const REPORT_WRITERS: Record<ReportFormat, ReportWriter> = {
  text: { extension: 'txt', write: textReport },
  json: { extension: 'json', write: jsonReport },
  csv: { extension: 'csv', write: csvReport },
};
