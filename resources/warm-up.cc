// Compiled a few times before the embedded LLVM is timed, so that V8 has already translated
// the parts of it that most files use. It exercises templates, loops, switches and calls.
#include <stdlib.h>
#include <string.h>

#include <utility>

int opaque(int);

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};

template <int N> struct Polygon : Shape {
  double x[N], y[N];
  double area() const override {
    double sum = 0;
    for (int i = 0; i < N; i++) sum += x[i] * y[(i + 1) % N] - y[i] * x[(i + 1) % N];
    return sum / 2;
  }
};

template <class T> void order(T *items, int count) {
  for (int i = 1; i < count; i++)
    for (int j = i; j > 0 && items[j] < items[j - 1]; j--) std::swap(items[j], items[j - 1]);
}

template <int... N> double areas(std::integer_sequence<int, N...>) { return (Polygon<N + 3>{}.area() + ...); }

long interpret(const unsigned char *code, long *stack, int length) {
  long *top = stack;
  char *copy = static_cast<char *>(malloc(length));
  memcpy(copy, code, length);
  for (int at = 0; at < length; at++) {
    switch (copy[at] & 7) {
      case 0: *++top = opaque(at); break;
      case 1: top[-1] += top[0], top--; break;
      case 2: top[-1] *= top[0] | 1, top--; break;
      case 3: order(stack, top - stack); break;
      case 4: order(copy, length); break;
      case 5: *top = *top > 0 ? *top / 7 : -*top << 3; break;
      default: *top += areas(std::make_integer_sequence<int, 4>{});
    }
  }
  free(copy);
  return *top;
}
