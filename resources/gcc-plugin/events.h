// The events that are open, each of which is written as it ends.
#pragma once

#include "front-end.h"
#include "trace.h"

namespace {

struct Event {
  const char *name;
  // Only compared, since the collector may free it.
  tree function;
  char *detail;
  long long start_us;
  size_t bytes;
};

// The depths of the events: the compile, a phase, a pass, and a collection within that.
enum { ROOT = 1, PHASE = 2, MAX_DEPTH = 4 };

Event open_events[MAX_DEPTH];
int depth;
long long now_us;
size_t bytes_counted;

const char FRONT_END[] = "Frontend";

// Every callback starts here, so that one event ends at the very time at which the next begins.
void tick() {
  now_us = elapsed_us();
  if (depth > 0) open_events[depth - 1].bytes += timevar_ggc_mem_total - bytes_counted;
  bytes_counted = timevar_ggc_mem_total;
}

// Naming templates takes time and heap, and the heap is no part of what gcc needed.
void name_samples(void (*work)(long long)) {
  work(now_us);
  bytes_counted = timevar_ggc_mem_total;
}

void begin(const char *name, tree function = NULL_TREE) { open_events[depth++] = {name, function, NULL, now_us, 0}; }

void end_until(int wanted_depth) {
  while (depth > wanted_depth) {
    Event &event = open_events[--depth];
    if (event.name == FRONT_END) {
      name_samples(front_end::finish);
      now_us = elapsed_us();
    }
    write_event(event.name, event.start_us, now_us, event.bytes, event.detail, depth == 0);
    free(event.detail);
  }
}

// Asking for a symbol that is not set would compute it, and change the compiler's state.
char *symbol_of(tree function) {
  if (!function || !DECL_ASSEMBLER_NAME_SET_P(function)) return NULL;
  const char *symbol = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(function));
  return xstrdup(symbol + (*symbol == '*'));
}

// A phase holds a run of passes of one kind on one function, or on the whole file.
void enter_phase(const char *name, tree function) {
  const Event &phase = open_events[PHASE - 1];
  const bool is_open = depth >= PHASE && phase.name == name && phase.function == function;
  end_until(is_open ? PHASE : ROOT);
  if (is_open) return;
  begin(name, function);
  open_events[PHASE - 1].detail = symbol_of(function);
}

const char OPTIMIZER[] = "Optimizer";
const char BACK_END[] = "CodeGenPasses";

// Names what gcc does next, for work that no pass announces.
void begin_between_passes(const char *phase, const char *name) {
  tick();
  end_until(ROOT);
  enter_phase(phase, NULL_TREE);
  begin(name);
}

}  // namespace
