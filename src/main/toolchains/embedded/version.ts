import type { Compiler } from '../../../shared/manifest';
import { EMBEDDED_COMPILER } from '../../../shared/vocabulary';

/** The pinned @yowasp/clang. A test holds these facts to its `--version`. */
export const EMBEDDED_LLVM: Compiler = {
  family: 'embedded',
  label: 'embedded LLVM 22.1.6 (wasm32)',
  version: '22.1.6',
  target: 'wasm32-unknown-wasip1',
  path: EMBEDDED_COMPILER,
};
