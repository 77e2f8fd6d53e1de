import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { demangleWithLibrary } from '../../../src/main/kernels/libcxxabi';
import { kernels, NONE } from '../../../src/main/kernels/module';
import { StringPool } from '../../../src/main/kernels/string-pool';
import { runLlvm } from '../../../src/main/toolchains/embedded/llvm-runtime';
import { demangled } from '../../support/names';
import { CLANG, once, testWith } from '../../support/tools';

const SOURCE = `
  #include <algorithm>
  #include <functional>
  #include <future>
  #include <map>
  #include <regex>
  #include <variant>
  namespace { struct Grid { int cells[3][4]; int at(long) const & { return 0; } }; }
  int use(std::string text) {
    std::map<std::string, std::function<int(int (&)[3][4], int (Grid::*)(long) const &)>> calls;
    calls[text] = [](auto &, auto) { return 1; };
    std::vector<std::variant<bool, std::tuple<char, void (*)() noexcept>>> items(2);
    std::stable_sort(items.begin(), items.end());
    return std::regex_match(text, std::regex("a")) + std::async([] { return 2; }).get();
  }`;

const realSymbols = once(() => {
  const flags = ['-std=c++17', '-w', '-S', '-emit-llvm', '-o', '-', '-x', 'c++', '-'];
  const ir = execFileSync(CLANG, flags, { input: SOURCE, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return [...new Set(ir.match(/(?<=@"?)_Z[\w$.]+/g))];
});

const GCCS_SCOPE = /sr(N?St|N\d)/;

/** Null where the kernel gives up. */
function byKernel(symbols) {
  const strings = new StringPool();
  const names = symbols.map((symbol) => kernels.demangle(strings.address, strings.idOf(symbol)));
  return names.map((id) => (id === NONE ? null : strings.text(id)));
}

testWith(
  [CLANG],
  "a real compile's names are those of LLVM's c++filt, and the kernel gives most",
  async () => {
    const symbols = realSymbols();
    let printed = '';
    await runLlvm(['c++filt', '--no-strip-underscore'], {
      input: Buffer.from(`${symbols.join('\n')}\n`),
      onOutput: (bytes) => (printed += Buffer.from(bytes)),
    });
    expect(symbols.length).toBeGreaterThan(2000);
    expect(await demangled(symbols)).toEqual(printed.trimEnd().split('\n'));
    expect(byKernel(symbols).filter(Boolean).length / symbols.length).toBeGreaterThan(0.8);
  },
);

testWith(
  [CLANG],
  "with a letter of a real symbol changed, the kernel gives the library's name or none",
  () => {
    const letter = fc.constantFrom('', ...'0123_.EINSTKVRPOFAMJLZDBCUXvirplb', 'nt', 'aa', 'lt', 'cl', 'sr');
    const change = fc.tuple(fc.constantFrom(...realSymbols()), fc.nat(), fc.nat(1), letter);
    const mutants = fc.sample(change, 30_000).map(([symbol, place, removed, added]) => {
      const at = 2 + (place % (symbol.length - 2));
      return symbol.slice(0, at) + added + symbol.slice(at + removed);
    });
    const named = byKernel(mutants).flatMap((name, at) =>
      name === null || GCCS_SCOPE.test(mutants[at]) ? [] : [[mutants[at], name]],
    );
    expect(named.length).toBeGreaterThan(3000);
    expect(named.filter(([symbol, name]) => name !== demangleWithLibrary(symbol))).toEqual([]);
  },
);

test("a scope in gcc's own mangling, which LLVM's demangler refuses, is named as binutils names it", async () => {
  const symbol =
    '_ZSt9__fill_a1IPPKcS1_EN9__gnu_cxx11__enable_ifIXsrSt11__is_scalarIT0_E7__valueEvE6__typeET_SA_RKS6_';
  expect(await demangled([symbol])).toEqual([
    '__gnu_cxx::__enable_if<std::__is_scalar<char const*>::__value, void>::__type std::__fill_a1<char const**, char const*>(char const**, char const**, char const* const&)',
  ]);
});

test('a symbol that is too deep or too long to demangle stays as it is, and the next is named', async () => {
  const [deep, long] = [`_Z1f${'P'.repeat(200_000)}i`, `_Z20000${'a'.repeat(20_000)}v`];
  expect(await demangled([deep, long, '_Z1gIiEDTplfp_fp_ET_'])).toEqual([
    deep,
    `${'a'.repeat(20_000)}()`,
    'decltype(fp + fp) g<int>(int)',
  ]);
});
