/* Compiled before a recording, to see whether a clang counts statistics and whether a gcc probes the stack. */
int probe(int n) { return n + 1; }
