/* Tells the programs of a build apart, by their names and by who started them. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const COMPILERS[] = {
    "cc", "c++", "gcc", "g++", "xgcc", "xg++", "clang", "clang++", "cc1", "cc1plus", "rustc", "sccache",
    "ld", "ld.bfd", "ld.gold", "ld.lld", "lld", "mold", "ld.mold", "gold",
    /* These change the root or the user, which puts this library out of reach, so they are started without it. */
    "chroot", "schroot", "proot", "bwrap", "su", "runuser", "setpriv",
    /* So is Valgrind, which would report on the library's own copy of the C library. */
    "valgrind", "valgrind.bin", NULL};
static const char *const BUILD_TOOLS[] = {"make", "gmake", "bmake", "ninja", "ninja-build", "samu", "cargo", NULL};
/* These have no rules that Passlight reads, and often run the tests of a configure step too. */
static const char *const OTHER_TOOLS[] = {"scons", "SCons", "scons.py", "waf", "b2", "bjam", "jam", "rake", "just", NULL};
/* A script of theirs may be a build tool. Other programs may count on a child's process number, as a debugger does. */
static const char *const INTERPRETERS[] = {"python", "perl", "ruby", NULL};
static const char *const SHELLS[] = {"sh", "dash", "bash", "zsh", "ksh", NULL};

static const char *name_in(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static int is_among(const char *name, size_t length, const char *const *names) {
  for (; *names; names++)
    if (strlen(*names) == length && strncmp(*names, name, length) == 0) return 1;
  return 0;
}

static int is_named(const char *path, const char *const *names) { return is_among(name_in(path), strlen(name_in(path)), names); }

/* A compiler's name may have a target before it and a version after it, as in x86_64-linux-gnu-gcc-12. */
static int has_compilers_name(const char *path) {
  for (const char *part = name_in(path); part; part = strchr(part, '-') ? strchr(part, '-') + 1 : NULL) {
    const size_t length = strcspn(part, "-");
    const char *rest = part + length;
    if (*rest && !(rest[1] >= '0' && rest[1] <= '9') && strcmp(rest, "-posix") && strcmp(rest, "-win32")) continue;
    if (is_among(part, length, COMPILERS)) return 1;
  }
  return 0;
}

static int is_interpreter(const char *path) { return is_among(name_in(path), strcspn(name_in(path), "0123456789"), INTERPRETERS); }

/* Whether an interpreter's first words name such a tool. A worker, which starts with -c, goes by its parent's. */
static int interprets_tool(int pid, int may_be_worker) {
  char path[48], words[1024] = "";
  snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
  FILE *file = fopen(path, "re");
  if (file) (void)!fread(words, 1, sizeof words - 2, file), fclose(file);
  const char *word = words + strlen(words) + 1;
  for (; *word == '-' && strcmp(word, "-c") != 0; word += strlen(word) + 1) continue;
  if (!may_be_worker || strcmp(word, "-c") != 0) return is_named(word, OTHER_TOOLS);
  snprintf(path, sizeof path, "/proc/%d/stat", pid);
  if ((file = fopen(path, "re"))) (void)!fscanf(file, "%*d %*s %*c %d", &pid), fclose(file);
  return interprets_tool(pid, 0);
}

/* "tool" for a build tool whose rules are read, "program" for another, "script" for what may be one, "root" for the shell that
 * is the build's command, "shell" for another, and else "". A script in a build tool's command is one step with all that it starts. */
static const char *parents_role(const char *root_pid, int is_in_tool) {
  char path[48], name[32] = "", program[PATH_MAX] = "";
  snprintf(path, sizeof path, "/proc/%d/comm", getppid());
  FILE *file = fopen(path, "re");
  if (file) (void)!fscanf(file, "%31[^\n]", name), fclose(file);
  snprintf(path, sizeof path, "/proc/%d/exe", getppid());
  (void)!readlink(path, program, sizeof program - 1);
  /* A script has its own name, and its interpreter for a program. */
  if (is_named(program, SHELLS)) return root_pid && atoi(root_pid) == getppid() ? "root" : "shell";
  if (is_named(name, BUILD_TOOLS) || is_named(program, BUILD_TOOLS)) return "tool";
  if (is_named(name, OTHER_TOOLS)) return "program";
  return !is_interpreter(program) || is_in_tool ? "" : interprets_tool(getppid(), 1) ? "program" : "script";
}
