#pragma once
#include <math.h>

#include "numbering.h"

/** What a label is. timelines.ts has the same. */
enum { IS_INCLUDE = 1, IS_TEMPLATE = 2, IS_ANALYSIS = 4, IN_OPTIMIZER = 8, IN_BACKEND = 16 };

/** timelines.ts fills in the fields up to `symbols`, in this order. */
typedef struct {
  /** By event. The last two may be NULL. */
  const double *start_us, *dur_us;
  const int32_t *detail;
  const double *own_bytes, *span_bytes;
  /** By node. */
  const int32_t *event, *parent, *depth, *label, *function;
  const double *covered_us;
  /** By track. */
  const int32_t *track_ends, *thread;
  /** By label: three cells, and its flags. */
  const double *name, *category, *phase;
  const int32_t *flags;
  int32_t nodes, tracks, labels, symbols;

  /** By node. `total_bytes` is of all that it contains too, or NULL. */
  const int32_t *last_inside;
  const double *self_us, *total_bytes;
} Timeline;

static inline double cell_of(int32_t id) { return id == NONE ? NAN : id; }

static inline bool is(const Timeline *timeline, int32_t node, int32_t flag) {
  return timeline->flags[timeline->label[node]] & flag;
}

/** Each node's time less that of its children, or of those among them that are kept. */
static double *self_times(const Timeline *timeline, const bool *is_kept) {
  double *self_us = UNSET(double, timeline->nodes + 1) + 1;
  for (int32_t node = 0; node < timeline->nodes; node++) {
    self_us[node] = timeline->covered_us[node];
    if (!is_kept || is_kept[node]) self_us[timeline->parent[node]] -= timeline->covered_us[node];
  }
  return self_us;
}

/** A column with the cell of each row's label. */
static double *by_label(const double *cells, const int32_t *label, int32_t rows) {
  double *column = UNSET(double, rows);
  for (int32_t row = 0; row < rows; row++) column[row] = cells[label[row]];
  return column;
}
