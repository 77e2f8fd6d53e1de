import { expect, test } from 'vitest';
import { focusWord, matchesFocus, memberName, ownName } from '../../src/shared/function-names';

test.each([
  ['main', 'main'],
  ['a::(anonymous namespace)::split(std::string const&) const &', 'split'],
  ['void std::vector<std::pair<int, void (*)(int)>>::insert<int>(int&&) (.part.0)', 'insert'],
  ['std::ostream& n::operator<<<char>(std::ostream&, n::T)', 'operator<<'],
  ['n::T::operator()(int) const', 'operator()'],
  ['n::T::name[abi:cxx11]()', 'name'],
  ['n::T::~T()', '~T'],
  ['n::cut<int', 'n::cut<int'],
])('the own name of %s is %s', (demangled, own) => expect(ownName(demangled)).toBe(own));

test.each([
  ['f', 'f.part.0', 'f.part.0', true],
  ['f', 'ff', 'ff', false],
  ['insert', '_Z1', 'void std::vector<int>::insert<int>(int&&) (.isra.0)', true],
  ['vector::insert', '_Z1', 'void std::vector<int>::insert<int>(int&&)', true],
  ['list::insert', '_Z1', 'void std::vector<int>::insert<int>(int&&)', false],
  ['vector', '_Z1', 'void std::vector<int>::insert<int>(int&&)', false],
  ['f(int)', '_Z1fi', 'f(int)', true],
  ['f(int)', '_Z1fl', 'f(long)', false],
  ['_Z1fi', '_Z1fi.llvm.77', 'f(int) (.llvm.77)', true],
  ['drop', '_R1', '<grid::Row as core::ops::Drop>::drop', true],
])('the focus %s on %s, which is %s, gives %s', (focus, symbol, name, matches) => {
  expect(matchesFocus(focus, symbol, name)).toBe(matches);
  if (matches) expect(name).toContain(focusWord(focus) ?? '');
});

test.each([
  ['main', 'main'],
  ['(anonymous namespace)::split(int)', 'split'],
  ['std::string n::Parser<char>::parse<int>(int&&) const', 'Parser::parse'],
  ['n::T n::operator<<<char>(n::T)', 'n::operator<<'],
  ['<syn::Expr as core::fmt::Debug>::fmt', 'fmt'],
])('%s is the member %s', (demangled, member) => expect(memberName(demangled)).toBe(member));
