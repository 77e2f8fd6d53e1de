import { cpp } from '@codemirror/lang-cpp';
import { rust } from '@codemirror/lang-rust';
import { EditorState, type Extension, type Text } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, lineNumbers, WidgetType } from '@codemirror/view';
import { formatQuantity, plural } from '../../shared/quantities';
import type { LineRemark, SourceFile } from '../../shared/results';

const REMARKS_IN_SIGHT = 2;

/** The kind is spelled out, so that it is not told by colour alone. */
const KINDS = { passed: 'done', missed: 'missed', analysis: 'note' };

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

class Block extends WidgetType {
  constructor(private readonly build: () => HTMLElement) {
    super();
  }

  override toDOM(view: EditorView): HTMLElement {
    const block = this.build();
    block.addEventListener('toggle', () => view.requestMeasure(), true);
    return block;
  }
}

function remarksBlock(remarks: readonly LineRemark[], indent: string): HTMLElement {
  const lines = remarks.map(({ kind, pass, message }) =>
    element(
      'div',
      `remark ${kind}`,
      element('b', '', [KINDS[kind], pass].filter(Boolean).join(' · ')),
      message,
    ),
  );
  const rest = lines.length > REMARKS_IN_SIGHT + 1 ? lines.splice(REMARKS_IN_SIGHT) : [];
  if (rest.length > 0)
    lines.push(element('details', '', element('summary', '', plural(rest.length, 'more remark')), ...rest));
  return element('div', 'marks', element('span', 'indent', indent), element('div', 'words', ...lines));
}

function marksOf({ line, counters, remarks }: SourceFile, doc: Text): DecorationSet {
  const byLine = new Map<number, LineRemark[]>();
  for (const remark of remarks) if (!byLine.get(remark.line)?.push(remark)) byLine.set(remark.line, [remark]);
  const marks = [...byLine]
    .filter(([number]) => number <= doc.lines)
    .map(([number, own]) => {
      const { text, to } = doc.line(number);
      const widget = new Block(() => remarksBlock(own, /^\s{0,16}/.exec(text)?.[0] ?? ''));
      return Decoration.widget({ widget, block: true, side: 1 }).range(to);
    });
  if (line !== null && line <= doc.lines) {
    const { from } = doc.line(line);
    marks.push(Decoration.line({ class: 'subject' }).range(from));
    const figures = (): HTMLElement[] =>
      counters.map(({ label, value, quantity }) =>
        element('span', '', `${label} `, element('b', '', formatQuantity(value, quantity))),
      );
    const widget = new Block(() => element('div', 'counters', ...figures()));
    if (counters.length > 0) marks.push(Decoration.widget({ widget, block: true, side: -1 }).range(from));
  }
  return Decoration.set(marks, true);
}

const MARK_STYLES = EditorView.theme({
  '.subject, .counters': { background: 'var(--accent-soft)' },
  '.counters': {
    display: 'flex',
    flexWrap: 'wrap',
    columnGap: '14px',
    padding: '2px 6px 0',
    color: 'var(--muted)',
    font: '11.5px/18px var(--font)',
  },
  '.counters span': { whiteSpace: 'nowrap' },
  '.counters b': { color: 'var(--text)', fontWeight: '600' },
  // Long lines widen the content, and these should wrap within the pane.
  '.marks, .counters': { width: 'calc(100cqw - 70px)' },
  '.marks': { display: 'flex', padding: '0 6px 2px' },
  '.indent': { whiteSpace: 'pre' },
  '.words': {
    display: 'grid',
    gap: '1px',
    justifyItems: 'start',
    font: '11.5px/17px var(--font)',
    whiteSpace: 'normal',
    overflowWrap: 'anywhere',
  },
  '.remark': { padding: '0 7px', borderRadius: '4px', background: 'var(--sunken)' },
  '.remark b': { marginRight: '7px', color: 'var(--muted)', fontWeight: '600' },
  '.passed': { background: 'var(--success-soft)' },
  '.passed b': { color: 'var(--success)' },
  '.missed': { background: 'var(--warning-soft)' },
  '.missed b': { color: 'var(--warning)' },
  summary: { color: 'var(--accent)', cursor: 'pointer' },
});

/** A read-only view of the source, with what the session knows on its lines. */
export const sourceExtensions = (source: SourceFile): Extension => [
  source.file.endsWith('.rs') ? rust() : cpp(),
  lineNumbers(),
  EditorState.readOnly.of(true),
  EditorView.editable.of(false),
  EditorView.decorations.compute([], ({ doc }) => marksOf(source, doc)),
  MARK_STYLES,
];
