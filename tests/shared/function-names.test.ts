import { expect, test } from 'vitest';
import { ownName } from '../../src/shared/function-names';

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
