#include "tables.h"

/**
 * LLVM writes an event when it ends, so reading a track backwards meets each parent before its children:
 *
 *     [--------- d ---------]     written: a b c d
 *      [-a-]  [---- c ----]       visited: d c b a
 *               [-b-]
 *
 * `event` lists the tracks' events in the order of the visit. False if they nest `most_depth` deep.
 */
EXPORT("nest")
bool nest(const int32_t *name, const double *start_us, const double *dur_us, const int32_t *event,
          const int32_t *track_ends, int32_t tracks, int32_t most_depth) {
  int32_t nodes = tracks > 0 ? track_ends[tracks - 1] : 0;
  int32_t *parent = UNSET(int32_t, nodes), *depth = UNSET(int32_t, nodes);
  double *coveredUs = UNSET(double, nodes);
  /** At each depth, the time from which the nodes visited so far have taken over. */
  double *taken_from_us = UNSET(double, most_depth + 1);

  for (int32_t track = 0, node = 0; track < tracks; track++) {
    taken_from_us[0] = __builtin_inf();
    for (int32_t holder = NONE; node < track_ends[track]; holder = node++) {
      int32_t inner = event[node];
      double start = start_us[inner], end = start + dur_us[inner];
      for (; holder != NONE; holder = parent[holder]) {
        int32_t outer = event[holder];
        // An event of no length at the very start of its namesake ran just before it, not inside.
        bool is_twin = dur_us[inner] == 0 && start == start_us[outer] && name[inner] == name[outer];
        if (start >= start_us[outer] && !is_twin) break;
      }
      int32_t level = depth[node] = holder == NONE ? 0 : depth[holder] + 1;
      if (level >= most_depth) return false;
      if (end > taken_from_us[level]) end = taken_from_us[level] > start ? taken_from_us[level] : start;
      parent[node] = holder;
      coveredUs[node] = end - start;
      if (start < taken_from_us[level]) taken_from_us[level] = start;
      taken_from_us[level + 1] = end;
    }
  }
  OFFER(parent), OFFER(depth), OFFER(coveredUs);
  send("nodes", nodes);
  return true;
}
