import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

export const CODE_THEME: Extension = [
  EditorView.theme({
    '&': { height: '100%', fontSize: '12px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': {
      fontFamily: 'var(--mono)',
      lineHeight: '19px',
      scrollbarWidth: 'thin',
      scrollbarColor: 'var(--border-strong) transparent',
    },
    '.cm-content': { caretColor: 'var(--text)' },
    '.cm-gutters': { border: 'none', color: 'var(--muted)', background: 'var(--surface)' },
    '.cm-lineNumbers .cm-gutterElement': { padding: '0 6px 0 10px' },
    '.cm-tooltip': { border: '1px solid var(--border-strong)', background: 'var(--surface)' },
    '.cm-tooltip-autocomplete ul li[aria-selected]': {
      color: 'var(--text)',
      background: 'var(--accent-soft)',
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.processingInstruction, tags.meta], color: 'var(--code-keyword)' },
      { tag: [tags.typeName, tags.namespace], color: 'var(--code-type)' },
      { tag: tags.literal, color: 'var(--code-literal)' },
      { tag: tags.comment, color: 'var(--muted)' },
      { tag: tags.function(tags.definition(tags.variableName)), fontWeight: '700' },
    ]),
  ),
];
