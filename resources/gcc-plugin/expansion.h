// The work between the IPA passes and the passes of each function, of which gcc announces none.
#pragma once

#include "events.h"

namespace {

const char VARIABLES[] = "variables and debug information", READING_BODY[] = "LTO function stream in";

// Variables are written after the last function or, at -O0, between functions. An LTO link reads each function there.
void on_expansion_next(void *, void *) { begin_between_passes(BACK_END, in_lto_p ? READING_BODY : VARIABLES); }

void (*set_target_function)(tree);

// gcc sets up its back end when it comes to the first function. That takes milliseconds, and is not the function's doing.
void on_first_function(tree function) {
  if (function && symtab->state == EXPANSION) {
    targetm.set_current_function = set_target_function;
    begin_between_passes(BACK_END, "initialize rtl");
  }
  set_target_function(function);
}

void await_first_function() {
  on_expansion_next(NULL, NULL);
  if (set_target_function) return;
  set_target_function = targetm.set_current_function;
  targetm.set_current_function = on_first_function;
}

// No gate follows it, so it would seem to last until the first function, or to the end.
bool is_last_ipa_pass(const opt_pass *pass) { return pass->type == SIMPLE_IPA_PASS && !strcmp(pass->name, "simdclone"); }

// An IPA pass applies its decisions, such as inlining, just before a function's own passes. No event tells of that.
struct Transform {
  const opt_pass *pass;
  unsigned (*apply)(cgraph_node *);
};
vec<Transform> transforms;

unsigned on_transform(cgraph_node *node) {
  // Until then, another IPA pass has asked for the function's body, and the time is its own.
  if (symtab->state == EXPANSION) {
    tick();
    enter_phase(OPTIMIZER, current_function_decl);
    begin("IPA transforms");
  }
  unsigned at = 0;
  while (transforms[at].pass != current_pass) at++;
  return transforms[at].apply(node);
}

void watch_transform(ipa_opt_pass_d *pass) {
  if (!pass->function_transform || pass->function_transform == on_transform) return;
  transforms.safe_push({pass, pass->function_transform});
  pass->function_transform = on_transform;
}

}  // namespace
