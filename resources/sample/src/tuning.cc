#include "audio.h"
#include "sorted_list.h"

namespace tuning {

// Steps of a fifth, folded into a few octaves, so that the pitches come out of order.
template <int Count, int Hertz, int... Earlier> struct Fifths {
  using Type = typename Fifths<Count - 1, (Hertz * 3 / 2 > 4000 ? Hertz * 3 / 64 : Hertz * 3 / 2), Hertz, Earlier...>::Type;
};
template <int Hertz, int... Earlier> struct Fifths<0, Hertz, Earlier...> {
  using Type = List<Earlier...>;
};

template <int... Pitches> int nearest(List<Pitches...>, int hertz) {
  static const int pitches[] = {Pitches...};
  int note = 0;
  while (note + 1 < int(sizeof...(Pitches)) && pitches[note + 1] - hertz < hertz - pitches[note]) note++;
  return note;
}

}  // namespace tuning

int nearest_note(int hertz) { return tuning::nearest(Sorted<tuning::Fifths<40, 440>::Type>::Type{}, hertz); }
