import type { CompilerFamily, UnitKind } from '../../shared/vocabulary';
import { clang } from './clang/clang';
import { embedded } from './embedded/embedded';
import { gcc } from './gcc/gcc';
import { linkingWith } from './linker/linker';
import { rustc } from './rustc/rustc';
import type { Toolchain } from './toolchain';

export const TOOLCHAINS: Record<CompilerFamily, Toolchain> = { clang, gcc, rustc, embedded };

export const toolchainOf = (kind: UnitKind, { family }: { family: CompilerFamily }): Toolchain =>
  kind === 'link' ? linkingWith(TOOLCHAINS[family]) : TOOLCHAINS[family];
