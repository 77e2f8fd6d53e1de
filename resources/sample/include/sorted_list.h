#ifndef SORTED_LIST_H
#define SORTED_LIST_H

template <int... Values> struct List {};

template <int Value, class Rest> struct Prepend;
template <int Value, int... Rest> struct Prepend<Value, List<Rest...>> {
  using Type = List<Value, Rest...>;
};

template <int Value, class Items> struct Insert {
  using Type = List<Value>;
};
template <int Value, int First, int... Rest> struct Insert<Value, List<First, Rest...>> {
  static constexpr int smaller = Value < First ? Value : First, larger = Value < First ? First : Value;
  using Type = typename Prepend<smaller, typename Insert<larger, List<Rest...>>::Type>::Type;
};

// An insertion sort in types: sorting n values instantiates about n * n classes.
template <class Items> struct Sorted {
  using Type = Items;
};
template <int First, int... Rest> struct Sorted<List<First, Rest...>> {
  using Type = typename Insert<First, typename Sorted<List<Rest...>>::Type>::Type;
};

#endif
