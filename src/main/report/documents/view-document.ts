import type { ShownTable } from '../../../shared/api';
import type { SessionReader } from '../../session/session-reader';
import { type Document, type Extent, tableBlock } from './blocks';
import { flameBlock } from './session-document';

/** One table alone has room for many more rows than each of a report's. */
const MOST_ROWS = 1000;

export async function viewDocument(
  reader: SessionReader,
  { title, query, hidden }: ShownTable,
  { hasPictures }: Extent,
): Promise<Document> {
  const { name, startedAt } = reader.manifest;
  const { flame, filter } = query;
  const facts = [
    ['Session', `${name}, ${startedAt}`],
    ...(reader.base ? [['Base', `${reader.base.manifest.name}, ${reader.base.manifest.startedAt}`]] : []),
    ...(filter ? [['Filter', filter]] : []),
  ];
  const layout = flame?.layout === 'inverted' ? 'inverted' : 'merged';
  return {
    title: `${name}: ${title}`,
    blocks: [
      { kind: 'facts', facts },
      ...(flame && hasPictures
        ? await flameBlock(reader, 'Merged stacks', { ...flame, layout, widthsOf: 'new' })
        : []),
      ...(await tableBlock(reader, title, query, MOST_ROWS, hidden)),
    ],
  };
}
