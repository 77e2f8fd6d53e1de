import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { record } from './cli';
import { CASES, makeProject } from './folders';
import { CLANG, once } from './tools';

const steps = Array.from({ length: 800 }, (_, at) => `  if (p[${at}] > n) n += step(p[${at + 1}] * n);`).join(
  '\n',
);

const user = (name) => `#include "../include/all.h"
int ${name}(int n) { return shared(n) + Tree<5, 1>::size; }`;

/** A project with a slow function on line 4 of engine.cc, a template, a chain of headers and an inline function. */
export const slowProject = once(async () => {
  const root = makeProject({
    'include/all.h': '#pragma once\n#include "tree.h"',
    'include/tree.h': `#pragma once
template <int A, int B> struct Tree { enum { size = Tree<A - 1, 2 * B>::size + Tree<A - 1, 2 * B + 1>::size }; };
template <int B> struct Tree<0, B> { enum { size = 1 }; };
inline __attribute__((noinline)) int shared(int n) { int s = 0; while (n--) s += n ^ s; return s; }`,
    'core/engine.cc': `int step(int);
static int clamp(int n) { return n < 0 ? 0 : n; }

int simulate(int *p, int n) {
  n = clamp(n);
${steps}
  return n;
}`,
    'ui/menu.cc': user('menu'),
    'ui/view.cc': user('view'),
    'ui/iterations.c': readFileSync(join(CASES, 'iterations.c'), 'utf8'),
  });
  return { root, ...(await record(root, ['--compiler', CLANG, '-j', '2'])) };
});
