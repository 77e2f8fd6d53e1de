// Offers the demangler of the embedded LLVM's C++ library, which starts at once, where its c++filt takes a second.
#include <stdlib.h>

#define EXPORT(name) __attribute__((export_name(name)))

char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

static char *text;

/** Makes room for a symbol, with a zero after it. */
EXPORT("reserve") char *reserve(size_t length) {
  free(text);
  return text = calloc(length + 1, 1);
}

/** Gives the symbol's name, or NULL. */
EXPORT("demangle") char *demangle(void) {
  char *name = __cxa_demangle(text, NULL, NULL, NULL);
  free(text);
  return text = name;
}
