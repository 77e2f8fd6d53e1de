/* Has GNU make tell its own rules, through the functions that it exports for its plugins. A second run with -p would
 * repeat each $(shell) and each line that holds $(MAKE).
 *
 * - Each command gets PASSLIGHT_RULE: make's process number, how often it has restarted, and the target.
 * - At its exit, make prints its targets into "rules-STEP-PROCESS" beside the socket, between two lines of Unix time. */
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <sys/prctl.h>
#include <sys/wait.h>

/* Before glibc 2.34 it is in another library, and nothing here runs. */
#pragma weak dlsym

/* This library has a C library of its own, so make's is reached by name. */
static struct link_map *make;
#define IN_MAKE(name) ((__typeof__(name) *)dlsym(make, #name))

void gmk_eval(const char *text, const void *place), print_file_data_base(void);
int __cxa_atexit(void (*function)(void *), void *argument, void *library);
extern unsigned commands_started;

/* A child prints, so that make's streams and exit status stay as they are. */
static void print_rules(void *unused) {
  static char buffer[1 << 16];
  char path[PATH_MAX], start[24], end[24];
  const char *since = time_text(start + sizeof start - 1), *socket = value_of(kept, "PASSLIGHT_SOCKET=");
  if (!*IN_MAKE(commands_started)) return;
  snprintf(path, sizeof path, "%.*srules-%d-%d", (int)(name_in(socket) - socket), socket, atoi(value_of(kept, "PASSLIGHT_STEP=")), getpid());
  const pid_t child = fork();
  if (child != 0) {
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR) {}
    return;
  }
  prctl(PR_SET_DUMPABLE, 0);
  close(2);
  if (dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600), 1) < 0) _exit(0);
  dprintf(1, "%s\n", since);
  IN_MAKE(setlocale)(LC_ALL, "C");
  IN_MAKE(setvbuf)(*IN_MAKE(stdout), buffer, _IOFBF, sizeof buffer);
  IN_MAKE(print_file_data_base)();
  IN_MAKE(fflush)(*IN_MAKE(stdout));
  dprintf(1, "\n%s", time_text(end + sizeof end - 1));
  _exit(0);
}

static __typeof__(fopen) **fopen_slot, *fopen_before;

/* By now make has its variables, and has read no rule yet. */
static FILE *open_first_makefile(const char *path, const char *mode) {
  char definition[160];
  snprintf(definition, sizeof definition, "override export PASSLIGHT_RULE = %d,$(value MAKE_RESTARTS),$(value @)$(if $(value %%),($(value %%)))", getpid());
  *fopen_slot = fopen_before;
  IN_MAKE(gmk_eval)(definition, NULL);
  IN_MAKE(__cxa_atexit)(print_rules, NULL, NULL);
  /* What was in the slot may work only when it is called from the PLT. */
  return IN_MAKE(fopen)(path, mode);
}

static void ask_for_rules(struct link_map *program) {
  make = program;
  if (!dlsym || !IN_MAKE(gmk_eval) || !IN_MAKE(print_file_data_base) || !IN_MAKE(commands_started)) return;
  fopen_slot = slot_of(make, "fopen", DT_JMPREL, DT_PLTRELSZ) ?: slot_of(make, "fopen", DT_RELA, DT_RELASZ);
  if (fopen_slot) fopen_before = *fopen_slot, *fopen_slot = open_first_makefile;
}
