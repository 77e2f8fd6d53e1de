// Plain loops over every event. In JavaScript each would cost more to warm up than to run.
#include "numbering.h"

/** Sends the event after each run of one thread's. */
EXPORT("threadRuns") void thread_runs(const double *thread, int32_t events) {
  int32_t *end = UNSET(int32_t, events), runs = 0;
  for (int32_t event = 1; event <= events; event++)
    if (event == events || thread[event] != thread[event - 1]) end[runs++] = event;
  OFFER(end);
  send("runs", runs);
}

/** Gives each thread two tracks, the second for its events named `apart`. Threads come as they first appear. */
EXPORT("splitThreads")
void split_threads(const int64_t *thread_bits, const int32_t *name, const double *start_us, int32_t events, int32_t apart) {
  Numbering threads = {};
  int32_t *track = UNSET(int32_t, events), *event = UNSET(int32_t, events);
  for (int32_t at = 0, thread = 0; at < events; at++) {
    if (at == 0 || thread_bits[at] != thread_bits[at - 1]) thread = number_of(&threads, thread_bits[at]);
    track[at] = 2 * thread + (name[at] == apart);
  }
  int32_t tracks = 2 * threads.size, *end = ZEROS(int32_t, tracks + 1);
  double *firstUs = UNSET(double, threads.size), *id = (double *)threads.keys;
  for (int32_t thread = 0; thread < threads.size; thread++) firstUs[thread] = __builtin_inf();
  for (int32_t at = 0; at < events; at++) {
    end[track[at] + 1]++;
    if (start_us[at] < firstUs[track[at] / 2]) firstUs[track[at] / 2] = start_us[at];
  }
  // Each track's place starts as its beginning, and moves to its end.
  for (int32_t at = 1; at < tracks; at++) end[at] += end[at - 1];
  for (int32_t at = 0; at < events; at++) event[end[track[at]]++] = at;
  OFFER(id), OFFER(firstUs), send("threads", threads.size);
  OFFER(end), send("tracks", tracks);
  OFFER(event), send("events", events);
}

EXPORT("extent") void extent(const double *start_us, const double *dur_us, int32_t events, double *found) {
  double first = __builtin_inf(), end = -first, shortest = first;
  for (int32_t event = 0; event < events; event++) {
    if (start_us[event] < first) first = start_us[event];
    if (start_us[event] + dur_us[event] > end) end = start_us[event] + dur_us[event];
    if (dur_us[event] < shortest) shortest = dur_us[event];
  }
  found[0] = first, found[1] = end, found[2] = shortest;
}

EXPORT("shift") void shift(double *us, int32_t count, double by_us) {
  for (int32_t at = 0; at < count; at++) us[at] += by_us;
}

/** Each id among `from` becomes the one at its place in `to`. No id is in `from` twice. */
EXPORT("replaceIds") void replace_ids(int32_t *id, int32_t count, const int32_t *from, const int32_t *to, int32_t pairs) {
  Numbering places = {};
  for (int32_t place = 0; place < pairs; place++) number_of(&places, from[place]);
  for (int32_t at = 0; at < count && pairs > 0; at++) {
    int32_t place = *slot_of(&places, id[at]) - 1;
    if (place != NONE) id[at] = to[place];
  }
}

/** As a trace lists them: by their ends, and of two that end together the shorter first, unless it has no length. */
EXPORT("isInOrderOfEnding")
bool is_in_order_of_ending(const double *start_us, const double *dur_us, const int32_t *track, int32_t length) {
  for (int32_t at = 1; at < length; at++) {
    int32_t before = track[at - 1], event = track[at];
    double gap = start_us[before] + dur_us[before] - start_us[event] - dur_us[event];
    if (gap > 0 || (gap == 0 && dur_us[before] > dur_us[event] && dur_us[event] != 0)) return false;
  }
  return true;
}
