/* Named in LD_AUDIT, this library is loaded into every program of a build before the program's own libraries.
 * Where the program is a compiler or a linker, however it was started, the wrapper takes its place.
 *
 * LD_PRELOAD would come only after LLVM had been loaded, and programs built with a sanitiser refuse it. */
#define _GNU_SOURCE
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static const char *const TOOLS[] = {
    "cc", "c++", "gcc", "g++", "xgcc", "xg++", "clang", "clang++", "cc1", "cc1plus", "rustc", "sccache",
    "ld", "ld.bfd", "ld.gold", "ld.lld", "lld", "mold", "ld.mold", "gold",
    /* These change the root or the user, which puts this library out of reach, so they are started without it. */
    "chroot", "schroot", "proot", "bwrap", "su", "runuser", "setpriv"};

/* Under an auditor, glibc 2.36 aborts a program that alone has thread-local data, such as libc.so.6 itself.
 * It does not if the auditor had some too. */
__thread char thread_local_data;

/* A tool's name may have a target before it and a version after it, as in x86_64-linux-gnu-gcc-12. */
static int is_tool(const char *path) {
  /* Old loaders are called ld-2.31.so. */
  if (strstr(strrchr(path, '/'), ".so")) return 0;
  for (const char *part = strrchr(path, '/'); part; part = strchr(part, '-')) {
    const size_t length = strcspn(++part, "-");
    const char *rest = part + length;
    if (*rest && !(rest[1] >= '0' && rest[1] <= '9') && strcmp(rest, "-posix") && strcmp(rest, "-win32")) continue;
    for (size_t at = 0; at < sizeof TOOLS / sizeof *TOOLS; at++)
      if (strlen(TOOLS[at]) == length && strncmp(TOOLS[at], part, length) == 0) return 1;
  }
  return 0;
}

static const char *value_of(char **environment, const char *prefix) {
  for (; *environment; environment++)
    if (strncmp(*environment, prefix, strlen(prefix)) == 0) return *environment + strlen(prefix);
  return "";
}

__attribute__((constructor)) static void intercept(int argc, char **argv, char **environment) {
  char program[PATH_MAX] = "", mark[PATH_MAX + 16];
  if (readlink("/proc/self/exe", program, sizeof program - 1) < 0 || !is_tool(program)) return;
  /* With this variable the loader only lists the program's libraries. */
  if (*value_of(environment, "LD_TRACE_LOADED_OBJECTS=")) return;
  /* The wrapper leaves this mark where it starts the program itself. */
  snprintf(mark, sizeof mark, "%d%s", getpid(), program);
  if (strcmp(mark, value_of(environment, "PASSLIGHT_WRAPPED=")) == 0) return;

  char *words[argc + 4];
  words[0] = (char *)value_of(environment, "PASSLIGHT_WRAPPER=");
  words[1] = program;
  words[2] = (char *)getauxval(AT_EXECFN);
  memcpy(words + 3, argv, (argc + 1) * sizeof *argv);
  execve(words[0], words, environment);
}

/* Answering 0 has the loader drop this library, so the program runs at its full speed. */
unsigned la_version(unsigned version) { return 0; }
