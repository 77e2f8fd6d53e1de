// Turns a timeline into rows of the tables in session/schema.ts. A column that is not offered is NULL.
#include "pass-sums.h"
#include "template-family.h"

static void send_track_spans(const Timeline *t, int32_t track, const bool *is_kept, const double *kept_self_us) {
  enum { BLOCK = 1 << 12 };
  static double thread[BLOCK], depth[BLOCK], category[BLOCK], name[BLOCK], function_id[BLOCK], detail[BLOCK];
  static double start_us[BLOCK], dur_us[BLOCK], self_us[BLOCK], memory_bytes[BLOCK];
  for (int32_t first = track > 0 ? t->track_ends[track - 1] : 0, node = t->track_ends[track] - 1; node >= first;) {
    int32_t row = 0;
    for (; node >= first && row < BLOCK; row += is_kept[node--]) {
      int32_t event = t->event[node];
      thread[row] = t->thread[track];
      depth[row] = t->depth[node];
      category[row] = t->category[t->label[node]];
      name[row] = t->name[t->label[node]];
      function_id[row] = cell_of(t->function[node]);
      detail[row] = cell_of(t->function[node] == NONE ? t->detail[event] : NONE);
      start_us[row] = t->start_us[event];
      dur_us[row] = t->dur_us[event];
      self_us[row] = kept_self_us[node];
      memory_bytes[row] = t->total_bytes ? t->total_bytes[node] : t->span_bytes ? t->span_bytes[event] : NAN;
    }
    OFFER(thread), OFFER(depth), OFFER(category), OFFER(name), OFFER(function_id), OFFER(detail);
    OFFER(start_us), OFFER(dur_us), OFFER(self_us), OFFER(memory_bytes);
    send("spans", row);
  }
}

static void send_spans(const Timeline *t, double shortest_us) {
  bool *is_kept = UNSET(bool, t->nodes);
  // Includes are few, and their chains are told from their spans.
  for (int32_t node = 0; node < t->nodes; node++)
    is_kept[node] = t->dur_us[t->event[node]] >= shortest_us || is(t, node, IS_INCLUDE);
  // A dropped child's time stays with its parent, so the spans alone still add up.
  const double *self_us = shortest_us > 0 ? self_times(t, is_kept) : t->self_us;
  for (int32_t track = 0; track < t->tracks; track++) send_track_spans(t, track, is_kept, self_us);
}

/** Sums the events that have the same labels from the root down. `parent` is a row, and the host makes it a path. */
static void send_call_paths(const Timeline *t) {
  Numbering paths = {};
  int32_t *row_of = UNSET(int32_t, t->nodes + 1) + 1;
  row_of[NONE] = NONE;
  for (int32_t node = 0; node < t->nodes; node++)
    row_of[node] = is(t, node, IS_INCLUDE) ? NONE : number_of(&paths, pair(row_of[t->parent[node]], t->label[node]));

  int32_t rows = paths.size, *parent = UNSET(int32_t, rows), *label = UNSET(int32_t, rows);
  for (int32_t row = 0; row < rows; row++) parent[row] = paths.keys[row] >> 32, label[row] = paths.keys[row];
  double *count = ZEROS(double, rows), *self_us = ZEROS(double, rows), *total_us = ZEROS(double, rows);
  double *memory_bytes = ZEROS(double, rows);
  for (int32_t node = 0; node < t->nodes; node++) {
    int32_t row = row_of[node];
    if (row == NONE) continue;
    count[row]++;
    self_us[row] += t->self_us[node];
    total_us[row] += t->covered_us[node];
    memory_bytes[row] += t->total_bytes ? t->total_bytes[node] : NAN;
  }
  double *name = by_label(t->name, label, rows), *category = by_label(t->category, label, rows);
  OFFER(parent), OFFER(name), OFFER(category), OFFER(count), OFFER(self_us), OFFER(total_us), OFFER(memory_bytes);
  send("call_paths", rows);
}

/** Sums every instantiation, since most are too short to be kept as spans. */
static void send_templates(const Timeline *t, Pool *pool) {
  Numbering templates = {}, families = {};
  int32_t *row_of = UNSET(int32_t, t->nodes), *family_of_node = UNSET(int32_t, t->nodes);
  for (int32_t node = 0; node < t->nodes; node++) {
    int32_t id = is(t, node, IS_TEMPLATE) ? t->detail[t->event[node]] : NONE;
    row_of[node] = id == NONE ? NONE : number_of(&templates, id);
    family_of_node[node] = id == NONE ? NONE : number_of(&families, family_of(pool, id));
  }
  const bool *is_outermost = find_outermost(row_of, templates.size, t->last_inside, t->nodes);
  const bool *is_outermost_of_family = find_outermost(family_of_node, families.size, t->last_inside, t->nodes);

  int32_t rows = templates.size;
  double *name = UNSET(double, rows), *family = UNSET(double, rows), *count = ZEROS(double, rows);
  double *self_us = ZEROS(double, rows), *total_us = ZEROS(double, rows), *family_us = ZEROS(double, rows);
  for (int32_t node = 0; node < t->nodes; node++) {
    int32_t row = row_of[node];
    if (row == NONE) continue;
    name[row] = (int32_t)templates.keys[row];
    family[row] = (int32_t)families.keys[family_of_node[node]];
    count[row]++;
    self_us[row] += t->self_us[node];
    total_us[row] += is_outermost[node] * t->covered_us[node];
    family_us[row] += is_outermost_of_family[node] * t->covered_us[node];
  }
  OFFER(name), OFFER(family), OFFER(count), OFFER(self_us), OFFER(total_us), OFFER(family_us);
  send("templates", rows);
}

/** Sums each header's parses, so that no table of headers scans the spans. */
static void send_headers(const Timeline *t) {
  Numbering headers = {};
  int32_t *row_of = UNSET(int32_t, t->nodes);
  for (int32_t node = 0; node < t->nodes; node++)
    row_of[node] = is(t, node, IS_INCLUDE) ? number_of(&headers, t->detail[t->event[node]]) : NONE;
  const bool *is_outermost = find_outermost(row_of, headers.size, t->last_inside, t->nodes);

  int32_t rows = headers.size;
  double *path = UNSET(double, rows), *count = ZEROS(double, rows);
  double *self_us = ZEROS(double, rows), *total_us = ZEROS(double, rows);
  for (int32_t node = 0; node < t->nodes; node++) {
    int32_t row = row_of[node];
    if (row == NONE) continue;
    path[row] = cell_of(headers.keys[row]);
    count[row]++;
    self_us[row] += t->self_us[node];
    total_us[row] += is_outermost[node] * t->dur_us[t->event[node]];
  }
  OFFER(path), OFFER(count), OFFER(self_us), OFFER(total_us);
  send("unit_headers", rows);
}

static double *sum_bytes_upward(const Timeline *t) {
  double *total = ZEROS(double, t->nodes + 1) + 1;
  for (int32_t node = t->nodes - 1; node >= 0; node--) total[t->parent[node]] += total[node] += t->own_bytes[t->event[node]];
  return total;
}

EXPORT("timelineRows") void timeline_rows(Pool *pool, const Timeline *given, double shortest_span_us) {
  Timeline t;
  memcpy(&t, given, offsetof(Timeline, last_inside));
  t.last_inside = find_last_inside(t.parent, t.nodes);
  t.self_us = self_times(&t, NULL);
  t.total_bytes = t.own_bytes ? sum_bytes_upward(&t) : NULL;

  Scratch *shared = last_scratch;
  send_spans(&t, shortest_span_us), free_scratch(shared);
  send_call_paths(&t), free_scratch(shared);
  send_templates(&t, pool), free_scratch(shared);
  send_headers(&t), free_scratch(shared);
  send_pass_sums(&t);
}
