// Stands in where gmp.h is missing, as with conda's gcc. gcc's headers name these, and the plugin uses none.
#pragma once
typedef struct Integer {
  int allocated, size;
  void *limbs;
} mpz_t[1], *mpz_ptr;
void mpz_init(mpz_ptr), mpz_clear(mpz_ptr);
