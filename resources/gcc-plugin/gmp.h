// gcc's headers name these, and the plugin uses none. A gcc from conda, or one built with its own GMP, has no gmp.h.
#pragma once
typedef struct Integer {
  int allocated, size;
  void *limbs;
} mpz_t[1], *mpz_ptr;
void mpz_init(mpz_ptr), mpz_clear(mpz_ptr);
