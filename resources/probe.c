/* Compiled once by each clang that is found, to see whether its LLVM counts statistics. */
int probe(int n) { return n + 1; }
