// Times headers and templates, of which gcc tells a plugin nothing.
//
// The preprocessor says when it enters and leaves a file. For C that is all, since C is parsed as it is read. g++ reads
// the whole unit before it parses, so from its first declaration on a timer samples where the parser is.
#pragma once
#include "c-family/c-pragma.h"
#include "cp/cp-tree.h"
#include "trace.h"

// cc1 and lto1 lack some of these.
extern tinst_level *current_instantiation() __attribute__((weak));
extern const char *type_as_string(tree, int) __attribute__((weak));
extern const char *lang_decl_name(tree, int, bool) __attribute__((weak));
extern vec<tree> cx_error_context() __attribute__((weak));
extern int at_eof __attribute__((weak));
extern const char *pch_file __attribute__((weak));
extern unsigned module_kind __attribute__((weak));
extern cpp_reader *parse_in __attribute__((weak));

namespace front_end {

enum { PERIOD_NS = 1000000, MOST_LEVELS = 64, MOST_NESTING = 2048, MOST_SAMPLES = 1 << 17, MOST_TREES = 1 << 20 };

// The events that are open on one track. Each is known by a key, so that a new stack is quickly held against the last.
class Stack {
  struct Open {
    const void *key;
    const char *name;
    char *detail;
    long long start_us;
  } open[MOST_NESTING];

 public:
  int depth;

  // True if the event at `level` goes on. Otherwise it ends, with all inside it.
  bool keeps(int level, const void *key, long long at_us) {
    if (level < depth && open[level].key == key) return true;
    cut(level, at_us);
    return false;
  }

  void push(const void *key, const char *name, const char *detail, long long at_us) {
    if (depth < MOST_NESTING) open[depth++] = {key, name, detail ? xstrdup(detail) : NULL, at_us};
  }

  void cut(int level, long long at_us) {
    while (depth > level) {
      const Open &event = open[--depth];
      write_event(event.name, event.start_us, at_us, 0, event.detail);
      free(event.detail);
    }
  }
};

// A sample stands for the time since the one before.
struct Sample {
  long long at_us;
  location_t where;
  int first_tree, levels;
  bool is_at_end, is_in_template, is_evaluating;
};

static Stack includes, activities;
static Sample samples[MOST_SAMPLES];
static tree trees[MOST_TREES];
static volatile int sample_count, tree_count;
static volatile bool is_paused;
static enum { IDLE, READING, SAMPLING, DONE } state;
static long long named_until_us;
static timer_t timer;
static void (*gccs_file_change)(cpp_reader *, const line_map_ordinary *);

static const char INCLUDE[] = "Source", PREPROCESS[] = "Preprocess", PARSE[] = "Parse",
                  PENDING[] = "PerformPendingInstantiations", DEDUCE[] = "DeduceTemplateArguments",
                  EVALUATE[] = "EvaluateConstant", WRITE[] = "WriteAST";

static void on_file_change(cpp_reader *reader, const line_map_ordinary *map) {
  if (state == READING && map && map->reason == LC_ENTER) includes.push(NULL, INCLUDE, LINEMAP_FILE(map), elapsed_us());
  if (state == READING && map && map->reason == LC_LEAVE && includes.depth > 0) includes.cut(includes.depth - 1, elapsed_us());
  if (gccs_file_change) gccs_file_change(reader, map);
}

static void start() {
  if (!&parse_in || !parse_in) return;
  cpp_callbacks *callbacks = cpp_get_callbacks(parse_in);
  gccs_file_change = callbacks->file_change;
  callbacks->file_change = on_file_change;
  state = READING;
  if (current_instantiation) activities.push(PREPROCESS, PREPROCESS, NULL, elapsed_us());
}

// gcc hands out its stack of constexpr calls only if that has changed, so the last one is watched until it does.
static bool is_evaluating() {
  static vec<tree> calls;
  static unsigned length;
  const vec<tree> changed = cx_error_context();
  if (!changed.is_empty()) length = (calls = changed).length();
  else if (length > 0 && calls.length() != length) length = 0;
  return length > 0;
}

// This only reads and copies, since a signal handler must not allocate.
static void take_sample(int) {
  if (is_paused || sample_count == MOST_SAMPLES || tree_count + MOST_LEVELS > MOST_TREES) return;
  Sample sample = {elapsed_us(), input_location, tree_count, 0, at_eof != 0, current_instantiation() != NULL, is_evaluating()};
  tree inside_out[MOST_NESTING];
  int found = 0, walked = 0;
  for (tinst_level *level = current_instantiation(); level && walked++ < MOST_NESTING; level = level->next) {
    // The outermost level says which header asked. One with arguments of its own only deduces or substitutes.
    sample.where = level->locus;
    if (level->tldcl && !level->targs) inside_out[found++] = level->tldcl;
  }
  while (found > 0 && sample.levels < MOST_LEVELS) trees[sample.first_tree + sample.levels++] = inside_out[--found];
  tree_count = sample.first_tree + sample.levels;
  samples[sample_count] = sample;
  sample_count = sample_count + 1;
}

// The timer starts no earlier, since loading a precompiled header replaces all that a sample reads.
static void on_parse(void *, void *) {
  if (state != READING || !current_instantiation) return;
  state = SAMPLING;
  named_until_us = elapsed_us();
  includes.cut(0, named_until_us);
  activities.cut(0, named_until_us);
  struct sigaction action = {};
  action.sa_handler = take_sample;
  action.sa_flags = SA_RESTART;
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGRTMIN;
  const itimerspec period = {{0, PERIOD_NS}, {0, PERIOD_NS}};
  if (sigaction(SIGRTMIN, &action, NULL) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
    timer_settime(timer, 0, &period, NULL);
  else state = DONE;
}

// What is instantiated at the end of the unit comes after every header, as it does in clang's trace.
static void follow_includes(const Sample &sample, long long at_us) {
  const line_map_ordinary *map = NULL, *inside_out[MOST_NESTING];
  if (!sample.is_at_end) linemap_resolve_location(line_table, sample.where, LRK_MACRO_EXPANSION_POINT, &map);
  int found = 0, level = 0;
  for (; map && !MAIN_FILE_P(map) && found < MOST_NESTING; map = linemap_included_from_linemap(line_table, map)) {
    // While gcc loads what a module declares, the location is in that module's headers, which this unit never read.
    if (map->reason == LC_MODULE) return;
    inside_out[found++] = map;
  }
  for (; found-- > 0; level++) {
    const void *directive = (const void *)(uintptr_t)linemap_included_from(inside_out[found]);
    if (!includes.keeps(level, directive, at_us)) includes.push(directive, INCLUDE, LINEMAP_FILE(inside_out[found]), at_us);
  }
  includes.cut(level, at_us);
}

// These spell a name without substituting anything, which could change the object.
static void follow_activities(const Sample &sample, long long at_us) {
  int level = 0;
  const auto enter = [&](const char *name) {
    if (!activities.keeps(level++, name, at_us)) activities.push(name, name, NULL, at_us);
  };
  // At its end a unit also writes its precompiled header or its module, which is far more than it does between instantiations.
  const bool is_writing = pch_file || (module_has_cmi_p() && sample.levels == 0);
  enter(!sample.is_at_end ? PARSE : is_writing ? WRITE : PENDING);
  tree outer = NULL_TREE;
  for (int at = 0; at < sample.levels; at++) {
    tree node = trees[sample.first_tree + at];
    const bool is_class = TREE_CODE(node) == RECORD_TYPE || TREE_CODE(node) == UNION_TYPE;
    if (node == outer || !(is_class || VAR_OR_FUNCTION_DECL_P(node)) || activities.keeps(level++, outer = node, at_us)) continue;
    if (is_class) activities.push(node, "InstantiateClass", type_as_string(node, TFF_PLAIN_IDENTIFIER), at_us);
    else activities.push(node, "InstantiateFunction", lang_decl_name(node, 1, false), at_us);
  }
  // Within an instantiation, deduction is a part of that, as it is in clang's trace.
  if (sample.is_in_template && sample.levels == 0) enter(DEDUCE);
  if (sample.is_evaluating) enter(EVALUATE);
  activities.cut(level, at_us);
}

// Runs before each collection, which could free a sampled tree.
static void pause(long long now_us) {
  if (state != SAMPLING) return;
  is_paused = true;
  for (int at = 0; at < sample_count && named_until_us < now_us; at++) {
    follow_includes(samples[at], named_until_us);
    follow_activities(samples[at], named_until_us);
    named_until_us = MAX(named_until_us, MIN(samples[at].at_us, now_us));
  }
  sample_count = tree_count = 0;
}

static void resume(long long now_us) {
  named_until_us = now_us;
  is_paused = false;
}

static void finish(long long now_us) {
  if (state == SAMPLING) timer_delete(timer);
  pause(now_us);
  includes.cut(0, now_us);
  activities.cut(0, now_us);
  state = DONE;
}

}  // namespace front_end
