/* Named in LD_AUDIT, this library is loaded into every program of a build before the program's own libraries.
 * The wrapper takes the place of a compiler or a linker, however that was started, and of each command of a build tool.
 *
 * LD_PRELOAD would come only after LLVM had been loaded, and programs built with a sanitiser refuse it. */
#define _GNU_SOURCE
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "programs.h"
#include "watch-starts.h"
#include "watch-step.h"

#include "static-tls.h"

/* Under an auditor, glibc 2.36 aborts a program that alone has thread-local data, such as libc.so.6 itself.
 * It does not if the auditor had some too. */
__thread char thread_local_data;

static int follows_starts;

/* Passlight looks into such a program, to see whether it is a compiler under another name. */
static int is_called_as_compiler(char **words) {
  static const char *const INPUTS[] = {".c", ".cc", ".cpp", ".cxx", ".C", ".cppm", ".o", NULL};
  int has_input = 0, has_flag = 0;
  for (words++; *words; words++) {
    const char *ending = strrchr(*words, '.');
    has_input |= ending && is_named(ending, INPUTS);
    has_flag |= strcmp(*words, "-c") == 0 || strcmp(*words, "-o") == 0;
  }
  return has_input && has_flag;
}

static int is_same_file(const char *one, const char *other) {
  struct stat a, b;
  return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_ino == b.st_ino && a.st_dev == b.st_dev;
}

/* An interpreter's workers start with -c, and wait for most of their time. Their commands count as its own. */
static int is_worker(const char *program, char **words) {
  for (char **word = words + 1; is_interpreter(program) && *word && **word == '-'; word++)
    if (strcmp(*word, "-c") == 0) return 1;
  return 0;
}

static int is_step(const char *program, char **words, char **environment) {
  const char *role = parents_role(value_of(environment, "PASSLIGHT_ROOT="), *value_of(environment, "PASSLIGHT_IN_TOOL="));
  if (strcmp(role, "root") == 0) return 1;
  /* Autoconf's scripts export this variable. The commands of the makes that they try are their own work. */
  if (*value_of(environment, "as_nl=")) return 0;
  const int may_build = strcmp(role, "program") == 0 || strcmp(role, "script") == 0;
  return strcmp(role, "tool") == 0 || (may_build && !is_named(program, BUILD_TOOLS) && !is_worker(program, words));
}

__attribute__((constructor)) static void intercept(int argc, char **argv, char **environment) {
  char program[PATH_MAX] = "", mark[PATH_MAX + 16];
  const char *called = (const char *)getauxval(AT_EXECFN);
  if (argc < 1 || readlink("/proc/self/exe", program, sizeof program - 1) < 0) return;
  /* With this variable the loader only lists the program's libraries. A loader that is run itself has .so in its name. */
  if (*value_of(environment, "LD_TRACE_LOADED_OBJECTS=") || strstr(name_in(program), ".so")) return;
  /* A script's words are its interpreter's already. */
  const int is_script = !is_same_file(called, program);
  const char *path = !is_script ? called : is_same_file(argv[0], program) ? argv[0] : program;
  prepare_tls(path, argv, environment);
  if (strcmp(called, value_of(environment, "PASSLIGHT_WRAPPER=")) == 0) return;
  keep_variables(environment);

  /* The wrapper leaves this mark where it starts the program itself. */
  snprintf(mark, sizeof mark, "%d%s", getpid(), program);
  if (strcmp(mark, value_of(environment, "PASSLIGHT_WRAPPED=")) != 0 &&
      (is_step(program, argv, environment) || has_compilers_name(program) ||
       (!is_script && !is_named(program, SHELLS) && is_called_as_compiler(argv))))
    start_wrapper(program, path, argv, environment);
  if (strcmp(name_in(program), "env") == 0) keep_variables_in_env(program, argv, environment);
  follows_starts = starts_commands(program);
  is_build_tool = is_named(program, BUILD_TOOLS);
  start_log(value_of(environment, "PASSLIGHT_FILES="));
  note_file('r', AT_FDCWD, program, 0);
}

/* Answering 0 has the loader drop this library. Before version 2, in glibc 2.35, an auditor slowed every call. */
unsigned la_version(unsigned version) { return version >= 2 && tls.path ? 2 : 0; }

unsigned la_objopen(struct link_map *library, Lmid_t space, uintptr_t *cookie) {
  const int is_libc = space == LM_ID_BASE && strcmp(name_in(library->l_name), "libc.so.6") == 0;
  if (!is_libc && strncmp(name_in(library->l_name), "ld-", 3) != 0) make_room_for(library->l_name);
  note_file('r', AT_FDCWD, library->l_name, 0);
  return follows_starts || *log_file ? LA_FLG_BINDFROM | (is_libc ? LA_FLG_BINDTO : 0) : 0;
}

void la_activity(uintptr_t *cookie, unsigned activity) {
  if (activity == LA_ACT_CONSISTENT && ((struct link_map *)*cookie)->l_name[0] == 0) tls.path = NULL;
}

/* Other processors lay out a program's table of imports in other ways. */
#if __LP64__ && (__x86_64__ || __aarch64__)
#include "import-slots.h"
#include "make-rules.h"

/* A cookie starts as its link map. */
void la_preinit(uintptr_t *cookie) {
  struct link_map *program = (struct link_map *)*cookie;
  if (!is_build_tool) return;
  uintptr_t *spawn = slot_of(program, "posix_spawn", DT_RELA, DT_RELASZ);
  if (spawn && !real_posix_spawn) *spawn = bind_start("posix_spawn", *spawn);
  ask_for_rules(program);
}
#endif

#if __ELF_NATIVE_CLASS == 64
uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to, unsigned *flags, const char *name) {
  uintptr_t own = follows_starts ? bind_start(name, symbol->st_value) : 0;
  if (!own && *log_file) own = bind_file_call(name, symbol->st_value);
  return own ? own : symbol->st_value;
}
#endif
