// Sums the events of each label on each function, and from those each label's and each function's.
#pragma once
#include "timeline.h"

typedef struct {
  double *count, *self_us, *total_us, *memory_bytes;
} Sums;

static Sums no_sums(int32_t rows) {
  return (Sums){ZEROS(double, rows), ZEROS(double, rows), ZEROS(double, rows), ZEROS(double, rows)};
}

static void send_sums(const char *table, const Timeline *t, Sums sums, const int32_t *label, int32_t rows) {
  // Includes overlap the other events, so a sum of self times stays true only without them.
  for (int32_t row = 0; row < rows; row++)
    if (t->flags[label[row]] & IS_INCLUDE) sums.self_us[row] = NAN;
  double *name = by_label(t->name, label, rows), *category = by_label(t->category, label, rows);
  double *phase = by_label(t->phase, label, rows), *count = sums.count, *self_us = sums.self_us;
  double *total_us = sums.total_us, *memory_bytes = sums.memory_bytes;
  OFFER(name), OFFER(category), OFFER(phase), OFFER(count), OFFER(self_us), OFFER(total_us);
  if (t->own_bytes) OFFER(memory_bytes);
  send(table, rows);
}

/** `other_us` is time in neither of the two phases, which only an imported trace has. */
typedef struct {
  double optimizer_us, backend_us, other_us;
  bool has_other, has_body;
} FunctionTimes;

static void add_to_function(FunctionTimes *times, int32_t flags, double self_us) {
  if (flags & IN_BACKEND) times->backend_us += self_us;
  else if (flags & IN_OPTIMIZER) times->optimizer_us += self_us;
  else times->other_us += self_us, times->has_other = true;
  // LLVM analyses declarations too, but runs passes only on what is defined.
  times->has_body |= !(flags & IS_ANALYSIS);
}

static void send_functions(const FunctionTimes *functions, int32_t rows) {
  double *function_id = UNSET(double, rows), *whole_us = UNSET(double, rows);
  double *optimizer_us = UNSET(double, rows), *backend_us = UNSET(double, rows);
  for (int32_t id = 0; id < rows; id++) {
    FunctionTimes times = functions[id];
    function_id[id] = id;
    optimizer_us[id] = times.has_body && !times.has_other ? times.optimizer_us : NAN;
    backend_us[id] = times.has_body && !times.has_other ? times.backend_us : NAN;
    whole_us[id] = times.has_body && times.has_other ? times.optimizer_us + times.backend_us + times.other_us : NAN;
  }
  OFFER(function_id), OFFER(optimizer_us), OFFER(backend_us), OFFER(whole_us);
  send("functions", rows);
}

static void send_pass_sums(const Timeline *t) {
  // Time inside an event of the same name is already counted, as in clang's own totals.
  const bool *is_outermost = find_outermost(t->label, t->labels, t->last_inside, t->nodes);
  int32_t *row_of = UNSET(int32_t, t->nodes);
  Sums of_unit = no_sums(t->labels);
  FunctionTimes *functions = ZEROS(FunctionTimes, t->symbols);
  Scratch *shared = last_scratch;

  for (int32_t track = 0, first = 0; track < t->tracks; first = t->track_ends[track++]) {
    Numbering groups = {};
    for (int32_t node = first; node < t->track_ends[track]; node++)
      row_of[node] = number_of(&groups, pair(t->function[node], t->label[node]));
    int32_t rows = groups.size, *label = UNSET(int32_t, rows);
    Sums sums = no_sums(rows);
    for (int32_t node = first; node < t->track_ends[track]; node++) {
      int32_t row = row_of[node];
      sums.count[row]++;
      sums.self_us[row] += t->self_us[node];
      sums.total_us[row] += is_outermost[node] * t->covered_us[node];
      if (t->own_bytes) sums.memory_bytes[row] += t->own_bytes[t->event[node]];
    }

    double *thread = UNSET(double, rows), *function_id = UNSET(double, rows);
    for (int32_t row = 0; row < rows; row++) {
      int32_t function = groups.keys[row] >> 32, own = label[row] = groups.keys[row];
      thread[row] = t->thread[track];
      function_id[row] = cell_of(function);
      of_unit.count[own] += sums.count[row];
      of_unit.self_us[own] += sums.self_us[row];
      of_unit.total_us[own] += sums.total_us[row];
      of_unit.memory_bytes[own] += sums.memory_bytes[row];
      if (function != NONE) add_to_function(&functions[function], t->flags[own], sums.self_us[row]);
    }
    OFFER(thread), OFFER(function_id);
    send_sums("pass_totals", t, sums, label, rows);
    free_scratch(shared);
  }

  int32_t *label = UNSET(int32_t, t->labels);
  for (int32_t row = 0; row < t->labels; row++) label[row] = row;
  send_sums("unit_passes", t, of_unit, label, t->labels);
  send_functions(functions, t->symbols);
}
