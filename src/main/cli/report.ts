import { extname } from 'node:path';
import { REPORT_FORMATS, type ReportFormat } from '../../shared/reports';
import { writeWhole } from '../platform/files';
import { REPORT_WRITERS } from '../report/registry';
import type { Workbench } from '../workbench/workbench';
import { print } from './terminal';

export interface ReportOptions {
  format?: ReportFormat;
  output?: string;
}

export function report(
  workbench: Workbench,
  session: string,
  { format, output }: ReportOptions,
): Promise<void> {
  const extension = extname(output ?? '').toLowerCase();
  const implied = REPORT_FORMATS.find((candidate) => `.${REPORT_WRITERS[candidate].extension}` === extension);
  return workbench.exportReport({ session, format: format ?? implied ?? 'text' }, ({ content }) =>
    output ? writeWhole(output, content) : print(content),
  );
}
