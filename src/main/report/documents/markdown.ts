import { escapeUTF8 } from 'entities/escape';
import { shorten } from '../../../shared/quantities';
import { type Column, quantityOf, type Row } from '../../../shared/tables';
import { oneLine } from '../text-grid';
import { type Block, cellText, type Document, type TableBlock, tableHeading } from './blocks';

const WIDEST_CELL = 80;

/** GitHub also reads @ as a mention, # as a reference and $ as mathematics. */
const plain = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>|&~@#$]/g, '\\$&');

const fenceFor = (text: string, least: number): string =>
  '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));

/** A table parts its cells before it reads code, where a backslash in front of a bar could undo the escape. */
function code(text: string): string {
  if (text.includes('\\|')) return plain(text);
  const [fence, pad] = [fenceFor(text, 1), text.includes('`') ? ' ' : ''];
  return `${fence}${pad}${oneLine(text).replaceAll('|', '\\|')}${pad}${fence}`;
}

function cell(row: Row, column: Column): string {
  const text = shorten(cellText(row, column), WIDEST_CELL);
  return column.kind === 'code' && row[column.key] ? code(text) : plain(text);
}

const lines = (rows: readonly string[][]): string =>
  rows.map((cells) => `| ${cells.join(' | ')} |\n`).join('');

function table(block: TableBlock): string {
  const { columns, rows } = block;
  const body = lines([
    columns.map(({ label }) => plain(label)),
    columns.map((column) => (quantityOf(column) ? '--:' : '---')),
    ...rows.map((row) => columns.map((column) => cell(row, column))),
  ]);
  return block.isDetail
    ? `<details><summary>${escapeUTF8(oneLine(tableHeading(block)))}</summary>\n\n${body}\n</details>\n`
    : `### ${plain(tableHeading(block))}\n\n${body}`;
}

function write(block: Block): string {
  const heading = block.title ? `### ${plain(block.title)}\n\n` : '';
  switch (block.kind) {
    case 'facts':
      return (
        heading +
        block.facts
          .map(([label = '', value = '']) => {
            const isPart = label === '' || label.startsWith(' ');
            return `${isPart ? '  ' : ''}- ${label && `**${plain(label.trim())}:** `}${plain(value)}\n`;
          })
          .join('')
      );
    case 'list':
      return heading + block.items.map((item) => `- ${plain(item)}\n`).join('');
    case 'verbatim':
      return `${heading}${fenceFor(block.text, 3)}\n${block.text.replace(/[^\P{Cc}\n\t]/gu, ' ')}\n${fenceFor(block.text, 3)}\n`;
    case 'table':
      return table(block);
    default:
      return '';
  }
}

export const asMarkdown = ({ title, blocks }: Document): string =>
  [`## ${plain(title)}\n`, ...blocks.map(write)].join('\n');
