/* What a 32-bit program loads in place of Passlight's libraries. Its loader would print an error for a 64-bit one. */
unsigned la_version(unsigned version) { return 0; }
