import type { CompilerFamily } from '../../shared/vocabulary';
import { clang } from './clang/clang';
import { embedded } from './embedded/embedded';
import { gcc } from './gcc/gcc';
import type { Toolchain } from './toolchain';

export const TOOLCHAINS: Record<CompilerFamily, Toolchain> = { clang, gcc, embedded };
