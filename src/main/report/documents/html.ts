import { createHash } from 'node:crypto';
import { escapeUTF8 as escape } from 'entities/escape';
import { toneOf } from '../../../shared/comparison';
import { shorten } from '../../../shared/quantities';
import { type Column, quantityOf, type Row } from '../../../shared/tables';
import { readText } from '../../platform/files';
import { resourcePath, VERSION } from '../../platform/installation';
import { type Block, cellText, type Document, type TableBlock, tableHeading } from './blocks';
import { picture } from './html-pictures';

const WIDEST_CELL = 400;

function cell(row: Row, column: Column): string {
  const [value, text] = [row[column.key], escape(shorten(cellText(row, column), WIDEST_CELL))];
  if (quantityOf(column))
    return `<td class="number" data-value="${typeof value === 'number' ? value : ''}">${text}</td>`;
  if (column.kind === 'code') return `<td class="code"><div>${text}</div></td>`;
  const tone = (column.key === 'verdict' && toneOf(value, row.metric)) || '';
  return `<td class="${tone}">${text}</td>`;
}

function table({ columns, rows }: TableBlock): string {
  const head = columns.map(
    (column) =>
      `<th class="${quantityOf(column) ? 'number' : ''}"><button title="${escape(column.description ?? '')}">${escape(column.label)}</button></th>`,
  );
  const body = rows.map((row) => `<tr>${columns.map((column) => cell(row, column)).join('')}</tr>\n`);
  return `<div class="scroller" tabindex="0"><table><thead><tr>${head.join('')}</tr></thead><tbody>\n${body.join('')}</tbody></table></div>`;
}

function bodyOf(block: Block): string {
  switch (block.kind) {
    case 'facts':
      return `<dl>${block.facts.map(([label = '', value = '']) => `<dt>${escape(label)}</dt><dd>${escape(value)}</dd>`).join('')}</dl>`;
    case 'list':
      return `<ul>${block.items.map((item) => `<li>${escape(item)}</li>`).join('')}</ul>`;
    case 'verbatim':
      return `<pre>${escape(block.text)}</pre>`;
    case 'table':
      return table(block);
    default:
      return picture(block);
  }
}

function section(block: Block): string {
  const title = block.kind === 'table' ? tableHeading(block) : block.title;
  return `<section class="${block.kind}">${title ? `<h2>${escape(title)}</h2>` : ''}${bodyOf(block)}</section>\n`;
}

/** One file that loads nothing, and whose policy lets only its own script run. */
export async function asHtml({ title, blocks }: Document): Promise<string> {
  const [style, script] = await Promise.all(
    ['page.css', 'page.js'].map((name) => readText(resourcePath('report', name))),
  );
  const hash = createHash('sha256').update(script!).digest('base64');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escape(title)}</title>
<style>${style}</style>
</head>
<body>
<main>
<h1>${escape(title)}</h1>
${blocks.map(section).join('')}<footer>Made by Passlight ${VERSION}</footer>
</main>
<script type="module">${script}</script>
</body>
</html>
`;
}
