// A gcc plugin that writes a trace of every pass on every function, with the event names of clang's -ftime-trace.
// Each event also has the bytes that it allocated from gcc's collected heap, less those of the events inside it.
// The trace goes to the argument `trace` or, as with clang, beside the output with the extension .json.
// With the argument `headings` there is no trace: the plugin prints the heading that a dump of those passes would.
#include <pthread.h>
#include <signal.h>
#include <stdio_ext.h>
#include <time.h>

#include "gcc-plugin.h"

#include "opts.h"
#include "plugin-version.h"
#include "target.h"
#include "timevar.h"
#include "toplev.h"
#include "tree-pass.h"
#include "tree.h"

#include "cgraph.h"
#include "tree-pretty-print.h"

#include "events.h"
#include "expansion.h"

// gcc loads no plugin without this symbol.
int plugin_is_GPL_compatible;

namespace {

const char *trace_file;
long long epoch_us;

const char GIMPLIFICATION[] = "gimplification";

// No gate follows this trivial pass, with which an LTO link ends its analysis.
bool ends_whole_program(const opt_pass *pass) { return flag_wpa && pass->type == IPA_PASS && !pass->next; }

void on_pass(void *data, void *) {
  opt_pass *pass = (opt_pass *)data;
  if (is_last_ipa_pass(pass) || ends_whole_program(pass)) return;
  if (pass->type == IPA_PASS) watch_transform((ipa_opt_pass_d *)pass);
  // This trivial pass ends the lowering of one function, and the next is gimplified before any event.
  if (strcmp(pass->name, "*build_cgraph_edges") == 0) return begin_between_passes(OPTIMIZER, GIMPLIFICATION);
  tick();
  const bool is_on_function = pass->type == GIMPLE_PASS || pass->type == RTL_PASS;
  enter_phase(pass->type == RTL_PASS ? BACK_END : OPTIMIZER, is_on_function ? current_function_decl : NULL_TREE);
  begin(pass->name);
}

// gcc does not say when a pass ends, but it asks the gate of the next one, even if that will not run.
void on_gate(void *, void *) {
  if (is_last_ipa_pass(current_pass)) return await_first_function();
  if (ends_whole_program(current_pass)) return begin_between_passes(OPTIMIZER, "LTO partitioning and stream out");
  // The last of the early passes. Each IPA pass then sums up the functions, with no event.
  if (strcmp(current_pass->name, "emutls") == 0)
    return begin_between_passes(OPTIMIZER, flag_generate_lto ? "IPA summaries and LTO stream out" : "IPA summaries");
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
  // An LTO link forks to write its partitions, and each child would write the buffer again as it exits.
  pthread_atfork(NULL, NULL, [] { if (out) __fpurge(out); });
  front_end::start();
}

void on_finish(void *, void *) {
  if (!out) return;
  tick();
  if (depth == PHASE + 1 && open_events[PHASE].name == READING_BODY) open_events[PHASE].name = VARIABLES;
  end_until(0);
  fputs("]}\n", out);
  fclose(out);
}

// A precompiled header replaces the symbol table. That loses the stream of -fdump-ipa-clones, and leaves its set dangling.
void restore_list_of_clones() {
  if (symtab->ipa_clones_dump_file) return;
  symtab->ipa_clones_dump_file = stdout;
  new (&symtab->cloned_nodes) decltype(symtab->cloned_nodes)();
}

// The dump itself would print the whole function too.
void print_heading(void *data, void *passes) {
  restore_list_of_clones();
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
      {PLUGIN_ALL_PASSES_END, on_expansion_next},
      {PLUGIN_GGC_START, on_collection_start},
      {PLUGIN_GGC_END, on_collection_end},
      {PLUGIN_FINISH, on_finish},
  };
  for (const auto &entry : callbacks) register_callback(plugin->base_name, entry.event, entry.callback, NULL);
  return 0;
}
