import type { LogReader } from './log-reader';
import { LLVM_RULE } from './llvm-time-report';

/** The text form gives no counter's name. */
export interface DescribedStatistic {
  group: string;
  description: string;
  value: number;
}

export interface LlvmStatisticsBlock {
  line: number;
  statistics: DescribedStatistic[];
}

const TITLE = /^\.\.\.\s+statistics\s+collected\s+\.\.\.$/i;
const ROW = /^(\d{1,20})\s+(\S+)\s+[-–—]\s+(\S.*)$/;

/** Reads the blocks of `-stats`. A block has no closing line, so it lasts until the next table. */
export class LlvmStatisticsTextReader implements LogReader<LlvmStatisticsBlock> {
  private readonly blocks: LlvmStatisticsBlock[] = [];
  private open: LlvmStatisticsBlock | null = null;

  read(raw: string, lineNumber: number): void {
    const line = raw.trimStart();
    if (TITLE.test(line)) this.blocks.push((this.open = { line: lineNumber, statistics: [] }));
    if (!this.open) return;
    const [, value, group = '', description = ''] = ROW.exec(line) ?? [];
    if (value !== undefined && /^[a-z]/i.test(group))
      this.open.statistics.push({
        group,
        description: description.replace(/\s+/g, ' '),
        value: Number(value),
      });
    else if (LLVM_RULE.test(line) && this.open.statistics.length > 0) this.open = null;
  }

  finish(): LlvmStatisticsBlock[] {
    return this.blocks.filter(({ statistics }) => statistics.length > 0);
  }
}
