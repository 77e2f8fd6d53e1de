import { shorten } from '../../../shared/quantities';
import { quantityOf } from '../../../shared/tables';
import { grid, printable } from '../text-grid';
import { type Block, cellText, tableHeading } from './blocks';

const WIDEST_CELL = 70;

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
      const cells = rows.map((row) => columns.map((column) => shorten(cellText(row, column), WIDEST_CELL)));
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
