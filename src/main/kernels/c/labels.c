// Gives each event of an LLVM trace its label and its function. What a name means is asked of clang/labeller.ts.
#include "numbering.h"
#include "symbols.h"

/** A role is its label's number, then these flags. timelines.ts has the same. */
enum { ON_IR = 1, NAMES_FUNCTION = 2, NAMES_MODULE = 4, MAY_NAME_AS_SOURCE = 8, FLAG_BITS = 4 };

/** Roles are numbered as they are asked for. `pass` is NONE, or the detail of an event that names its pass. */
IMPORT("roleOf") int32_t host_role_of(int32_t outer_role, int32_t name, int32_t pass);

static inline bool is_among(int32_t id, const int32_t *ids) {
  while (*ids != NONE && *ids != id) ids++;
  return *ids == id;
}

typedef struct {
  Numbering details, symbols;
  /** By a detail's number. */
  int32_t *ids;
} Functions;

static int32_t function_named_by(Functions *known, Pool *pool, int32_t detail, int32_t role) {
  int32_t count = known->details.size, number = number_of(&known->details, detail);
  if (role & NAMES_MODULE) return known->ids[number] = NONE;
  if (number < count) return known->ids[number];
  int32_t symbol = symbol_in_detail(pool, detail);
  // clang 9 names a function as its source does, with commas that would pass for a list of functions.
  if (symbol == NONE && role & MAY_NAME_AS_SOURCE && lists_several(text_of(pool, detail))) symbol = detail;
  return known->ids[number] = symbol == NONE ? NONE : number_of(&known->symbols, symbol);
}

static void send_keys(const char *table, const Numbering *numbering) {
  int32_t *id = UNSET(int32_t, numbering->size);
  for (int32_t number = 0; number < numbering->size; number++) id[number] = numbering->keys[number];
  OFFER(id);
  send(table, numbering->size);
}

EXPORT("label")
void label(Pool *pool, const int32_t *name, const int32_t *detail, const int32_t *event, const int32_t *parent,
           int32_t nodes, const int32_t *pass_events) {
  int32_t *label = UNSET(int32_t, nodes), *functionId = UNSET(int32_t, nodes + 1) + 1;
  int32_t *role_of = UNSET(int32_t, nodes + 1) + 1;
  role_of[NONE] = functionId[NONE] = NONE;
  Numbering cases = {}, passes = {};
  int32_t *roles = UNSET(int32_t, nodes);
  Functions functions = {.ids = UNSET(int32_t, nodes)};

  for (int32_t node = 0; node < nodes; node++) {
    int32_t outer = role_of[parent[node]], own_name = name[event[node]], own_detail = detail[event[node]];
    int32_t pass = is_among(own_name, pass_events) ? own_detail : NONE, asked = cases.size;
    int32_t subject = pass == NONE ? own_name : ~number_of(&passes, pair(own_name, pass));
    int32_t number = role_of[node] = number_of(&cases, pair(outer, subject));
    if (number == asked) roles[number] = host_role_of(outer, own_name, pass);
    int32_t role = roles[number];
    label[node] = role >> FLAG_BITS;
    if (role & (NAMES_FUNCTION | NAMES_MODULE) && own_detail != NONE)
      functionId[node] = function_named_by(&functions, pool, own_detail, role);
    else functionId[node] = role & ON_IR ? functionId[parent[node]] : NONE;
  }
  OFFER(label), OFFER(functionId);
  send("nodes", nodes);
  send_keys("symbols", &functions.symbols);
}

/** Sums the events of each name as LLVM's totals do, which count only the outermost. */
EXPORT("sumByName")
void sum_by_name(const int32_t *name, const double *dur_us, const int32_t *event, const int32_t *parent, int32_t nodes) {
  Numbering names = {};
  int32_t *number = UNSET(int32_t, nodes);
  for (int32_t node = 0; node < nodes; node++) number[node] = number_of(&names, name[event[node]]);
  const bool *is_outermost = find_outermost(number, names.size, find_last_inside(parent, nodes), nodes);
  double *count = ZEROS(double, names.size), *us = ZEROS(double, names.size);
  for (int32_t node = 0; node < nodes; node++) {
    count[number[node]] += is_outermost[node];
    us[number[node]] += is_outermost[node] * dur_us[event[node]];
  }
  OFFER(count), OFFER(us);
  send_keys("names", &names);
}
