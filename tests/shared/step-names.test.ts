import { expect, test } from 'vitest';
import { commandOf, nameOf, programOf, startsWithPath } from '../../src/shared/step-names';

test.each([
  ['ar cq libz.a a.o', 'ar'],
  ['cd /build/lib && /usr/bin/python3 ../gen.py > table.c', 'gen.py'],
  ['echo "  GEN     " x.h; /bin/bash ../libtool --mode=link gcc', 'libtool'],
  [`LC_ALL=C TOP=/src NAME="a b" OTHER='c; d' ./tools/gen x.h`, 'gen'],
  ["set -e;  echo '  AR      lib.a'; rm -f lib.a; ar  rcs lib.a a.o", 'ar'],
  [`printf '%b %b\\n' "\\033[34;1m"INSTALL"\\033[0m" a 1>&2;install a b`, 'install'],
  ['echo a > list; gen', 'echo'],
  ['> list', 'shell'],
  ['env TZ=UTC perl gen.pl', 'gen.pl'],
  ['if test -f /usr/bin/ranlib; then ranlib libz.a; fi', 'shell'],
  ['for f in a b; do cat $f; done > all', 'shell'],
  ['base=`echo a.o | sed s/.o//`; gen $base', 'shell'],
  ['fail=; gen', 'shell'],
  ['(cd lib && gen)', 'shell'],
  ['format x > y', 'format'],
  ['"/usr/bin/perl" "/usr/share/xsubpp" a.xs', 'xsubpp'],
])('the recipe %s is told by %s', (recipe, program) => expect(programOf(recipe)).toBe(program));

test("CMake's message is named by its text", () => {
  const command = '/usr/bin/cmake -E cmake_echo_color --switch= --green --progress-num=1,2 "Built target z"';
  expect(nameOf(command, '/src')).toBe('echo "Built target z"');
});

test.each(['-c', '-ec', '-cu'])('a recipe is what follows sh %s', (flag) => {
  expect(commandOf(['/bin/sh', flag, 'gen > x.h'])).toBe('gen > x.h');
});

test.each([
  ['--tidy="/usr/bin/clang-tidy-19;--extra-arg-before=--driver-mode=gcc"', 'clang-tidy-19'],
  ['--launcher=ccache --iwyu=include-what-you-use', 'include-what-you-use'],
])("CMake's %s is named by the linter and the source", (options, linter) => {
  const command = `cd /src/b && /usr/bin/cmake -E __run_co_compile ${options} --source=/src/a.c -- cc -c /src/a.c`;
  expect([programOf(command), nameOf(command, '/src')]).toEqual([linter, `${linter} a.c`]);
});

test.each([
  ['case .. in \\\n  *) top=.. ;; \\\nesac; \\\n\t/bin/sh $top/Src/gen.sh $dir', 'gen.sh $dir'],
  ['for d in a b; do \\\n\tmkdir $d; \\\ndone', 'for d in a b; do mkdir $d; done'],
])('the recipe %j is named in one line, by its script if it has one', (recipe, name) =>
  expect(nameOf(recipe, '/src')).toBe(name),
);

test('only a name that starts with a path may be cut at its start', () => {
  const paths = ['src/a.c', '/usr/lib/libz.a (ar)', 'zlib: src/a.c', 'a.c -> .libs/a.o'];
  const command = nameOf('/usr/bin/make -C /p/src/lib install', '/p');
  expect([...paths, command].filter(startsWithPath)).toEqual(paths);
});
