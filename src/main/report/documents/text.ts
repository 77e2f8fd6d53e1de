import { shorten } from '../../../shared/quantities';
import { quantityOf } from '../../../shared/tables';
import { grid, printable } from '../text-grid';
import { type Block, cellText, tableHeading } from './blocks';

const WIDEST_CELL = 70;

/** A path's end says the most. */
const fitted = (text: string): string =>
  text.length > WIDEST_CELL && /^[^\s(<]*\//.test(text)
    ? `…${text.slice(1 - WIDEST_CELL)}`
    : shorten(text, WIDEST_CELL);

function bodyOf(block: Block): string {
  switch (block.kind) {
    case 'facts':
      return grid(block.facts);
    case 'list':
      return printable(block.items.map((item) => `- ${item}\n`).join(''));
    case 'verbatim':
      return printable(`${block.text}\n`);
    case 'table': {
      const { columns, rows } = block;
      const cells = rows.map((row) => columns.map((column) => fitted(cellText(row, column))));
      return grid(
        [columns.map(({ label }) => label), ...cells],
        columns.map((column) => quantityOf(column) !== null),
      );
    }
    default:
      return '';
  }
}

export const asText = (blocks: readonly Block[]): string =>
  blocks
    .map((block) => {
      const title = block.kind === 'table' ? tableHeading(block) : block.title;
      return (title ? printable(`${title}\n`) : '') + bodyOf(block);
    })
    .join('\n');
