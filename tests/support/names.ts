import { StringPool } from '../../src/main/kernels/string-pool';
import { demangle } from '../../src/main/toolchains/embedded/demangle';

export async function demangled(symbols) {
  const strings = new StringPool();
  const ids = symbols.map((symbol) => strings.idOf(symbol));
  return (await demangle(ids, strings)).map((id) => strings.text(id));
}
