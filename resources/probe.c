/* Compiled by a clang before it records, to see whether its LLVM counts statistics. */
int probe(int n) { return n + 1; }
