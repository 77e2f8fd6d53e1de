// A gcc plugin that writes a trace of every pass on every function, with the event names of clang's -ftime-trace.
// Each event also has the bytes that it allocated from gcc's collected heap, less those of the events inside it.
// The trace goes to the argument `trace` or, as with clang, beside the output with the extension .json.
// With the argument `headings` there is no trace: the plugin prints the heading that a dump of those passes would.
#include <signal.h>
#include <time.h>

#include "gcc-plugin.h"

#include "opts.h"
#include "plugin-version.h"
#include "timevar.h"
#include "toplev.h"
#include "tree-pass.h"
#include "tree.h"

#include "tree-pretty-print.h"

#include "front-end.h"
#include "trace.h"

// gcc loads no plugin without this symbol.
int plugin_is_GPL_compatible;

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

const char *trace_file;
Event open_events[MAX_DEPTH];
int depth;
long long epoch_us, now_us;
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
const char GIMPLIFICATION[] = "gimplification";

// Names what gcc does next, for work that no pass announces.
void begin_between_passes(const char *phase, const char *name) {
  tick();
  end_until(ROOT);
  enter_phase(phase, NULL_TREE);
  begin(name);
}

void on_pass(void *data, void *) {
  const opt_pass *pass = (opt_pass *)data;
  // This trivial pass ends the lowering of one function, and the next is gimplified before any event.
  if (strcmp(pass->name, "*build_cgraph_edges") == 0) return begin_between_passes(OPTIMIZER, GIMPLIFICATION);
  tick();
  const bool is_on_function = pass->type == GIMPLE_PASS || pass->type == RTL_PASS;
  enter_phase(pass->type == RTL_PASS ? BACK_END : OPTIMIZER, is_on_function ? current_function_decl : NULL_TREE);
  begin(pass->name);
}

// gcc does not say when a pass ends, but it asks the gate of the next one, even if that will not run.
void on_gate(void *, void *) {
  if (depth <= PHASE) return;
  tick();
  end_until(PHASE);
}

void on_ipa_start(void *, void *) {
  // No function followed the last. gcc has dropped the unused ones, and described the rest for the debugger.
  if (depth == PHASE + 1 && open_events[PHASE].name == GIMPLIFICATION)
    open_events[PHASE].name = "call graph and early debug information";
  begin_between_passes(OPTIMIZER, "IPA preparation");
}

// What follows is the next function's inlining or, after the last function, the output of variables.
void on_expansion_next(void *, void *) { begin_between_passes(BACK_END, "variables and debug information"); }

void on_expansion_start(void *, void *) {
  if (depth != PHASE + 1) return;
  Event &phase = open_events[PHASE - 1];
  phase.name = OPTIMIZER;
  phase.function = current_function_decl;
  phase.detail = symbol_of(current_function_decl);
  open_events[PHASE].name = "IPA transforms";
}

void on_collection_start(void *, void *) {
  if (!out) return;
  tick();
  name_samples(front_end::pause);
  begin("Garbage collection");
}

void on_collection_end(void *, void *) {
  if (!out) return;
  tick();
  end_until(depth - 1);
  front_end::resume(now_us);
}

// The output's name is not known until gcc has processed its options.
void on_start(void *, void *) {
  char *file = trace_file ? xstrdup(trace_file) : concat(aux_base_name, ".json", NULL);
  // A trace that cannot be written must not fail the compile.
  if (!(out = fopen(file, "w"))) out = fopen("/dev/null", "w");
  free(file);
  fprintf(out, "{\"beginningOfTime\":%lld,\"traceEvents\":[", epoch_us);
  front_end::start();
}

void on_finish(void *, void *) {
  if (!out) return;
  tick();
  end_until(0);
  fputs("]}\n", out);
  fclose(out);
}

// The dump itself would print the whole function too.
void print_heading(void *data, void *passes) {
  char *name = concat(",", ((opt_pass *)data)->name, ",", NULL);
  if (current_function_decl && strstr((const char *)passes, name))
    dump_function_header(stdout, current_function_decl, TDF_NONE);
  free(name);
}

// Debug information and LTO objects list gcc's options. Without the plugin's own, the object is a plain compile's.
void forget_own_options(const plugin_name_args &plugin) {
  cl_decoded_option *const first = save_decoded_options, *const last = first + save_decoded_options_count;
  bool is_only_plugin = true;
  for (cl_decoded_option *option = first; option < last; option++) {
    const bool is_plugin = option->opt_index == OPT_fplugin_;
    const bool is_own = is_plugin ? strcmp(option->arg, plugin.full_name) == 0
                                  : option->opt_index == OPT_fplugin_arg_ && strncmp(option->arg, "passlight-", 10) == 0;
    if (is_own) option->opt_index = OPT_SPECIAL_ignore;
    else if (is_plugin) is_only_plugin = false;
  }
  // The driver adds this one for any plugin.
  for (cl_decoded_option *option = first; option < last; option++)
    if (is_only_plugin && option->opt_index == OPT_iplugindir_) option->opt_index = OPT_SPECIAL_ignore;
}

}  // namespace

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
  // gcc's default check also compares configure arguments, which differ in a repackaged compiler.
  if (strcmp(version->basever, gcc_version.basever) != 0) return 1;
  if (plugin->argc > 0 && strcmp(plugin->argv[0].key, "headings") == 0) {
    char *passes = concat(",", plugin->argv[0].value, ",", NULL);
    register_callback(plugin->base_name, PLUGIN_PASS_EXECUTION, print_heading, passes);
    return 0;
  }
  if (plugin->argc > 0) trace_file = plugin->argv[0].value;
  forget_own_options(*plugin);
  epoch_us = clock_us(CLOCK_REALTIME);
  zero_us = clock_us(CLOCK_MONOTONIC);
  begin("ExecuteCompiler");
  begin(FRONT_END);

  const struct {
    int event;
    plugin_callback_func callback;
  } callbacks[] = {
      {PLUGIN_START_UNIT, on_start},
      {PLUGIN_FINISH_DECL, front_end::on_parse},
      {PLUGIN_FINISH_TYPE, front_end::on_parse},
      {PLUGIN_START_PARSE_FUNCTION, front_end::on_parse},
      {PLUGIN_PASS_EXECUTION, on_pass},
      {PLUGIN_OVERRIDE_GATE, on_gate},
      {PLUGIN_ALL_IPA_PASSES_START, on_ipa_start},
      {PLUGIN_ALL_IPA_PASSES_END, on_expansion_next},
      {PLUGIN_ALL_PASSES_START, on_expansion_start},
      {PLUGIN_ALL_PASSES_END, on_expansion_next},
      {PLUGIN_GGC_START, on_collection_start},
      {PLUGIN_GGC_END, on_collection_end},
      {PLUGIN_FINISH, on_finish},
  };
  for (const auto &entry : callbacks) register_callback(plugin->base_name, entry.event, entry.callback, NULL);
  return 0;
}
