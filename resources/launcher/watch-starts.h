/* Keeps in sight a compiler that is started with a cleared environment, and a compiler or a build tool's command that is
 * linked statically, into which no library is loaded. The functions here may run after vfork, and so use only the stack. */
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <time.h>

enum { MOST_KEPT = 16 };

/* What a program needs in order to be seen. */
static char *kept[MOST_KEPT + 1];

static const char *value_of(char *const *environment, const char *prefix) {
  for (; environment && *environment; environment++)
    if (strncmp(*environment, prefix, strlen(prefix)) == 0) return *environment + strlen(prefix);
  return "";
}

static int count_words(char *const *words) {
  int count = 0;
  while (words && words[count]) count++;
  return count;
}

static void keep_variables(char **environment) {
  static const char *const NAMES[] = {"LD_AUDIT", "PASSLIGHT_WRAPPER", "PASSLIGHT_SOCKET", "PASSLIGHT_ROOT", "PASSLIGHT_STEP",
                                      "PASSLIGHT_IN_TOOL", "PASSLIGHT_FILES", "CCACHE_DISABLE", "QEMU_UNSET_ENV", NULL};
  for (int count = 0; *environment && count < MOST_KEPT; environment++)
    if (is_among(*environment, strcspn(*environment, "="), NAMES)) kept[count++] = strdup(*environment);
}

static int starts_commands(const char *path) {
  return is_named(path, BUILD_TOOLS) || is_named(path, OTHER_TOOLS) || is_named(path, SHELLS) || strncmp(name_in(path), "python", 6) == 0;
}

/* Any other program keeps the environment that it was meant to have. */
static int leads_to_compiler(const char *path) { return has_compilers_name(path) || starts_commands(path); }

enum search { NOT_NATIVE, ABSENT, FOUND };

static enum search find_segment(const char *path, unsigned type, ElfW(Phdr) *segment) {
  ElfW(Ehdr) header;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return NOT_NATIVE;
  enum search result = read(file, &header, sizeof header) == sizeof header && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
                       header.e_phentsize == sizeof *segment ? ABSENT : NOT_NATIVE;
  for (int at = 0; result == ABSENT && at < header.e_phnum; at++)
    if (pread(file, segment, sizeof *segment, header.e_phoff + at * sizeof *segment) <= 0) result = NOT_NATIVE;
    else if (segment->p_type == type) result = FOUND;
  close(file);
  return result;
}

static int is_static(const char *path) { return find_segment(path, PT_INTERP, &(ElfW(Phdr)){0}) == ABSENT; }

/* Writes the Unix time in microseconds so that it ends at `end`, and gives its start. */
static char *time_text(char *end) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  *end = 0;
  for (long long us = now.tv_sec * 1000000LL + now.tv_nsec / 1000; us > 0; us /= 10) *--end = '0' + us % 10;
  return end;
}

#define WRAPPERS_WORDS(all, program, called, words)                     \
  char *all[count_words(words) + 5], noticed[24];                       \
  all[0] = (char *)value_of(kept, "PASSLIGHT_WRAPPER=");                \
  all[1] = time_text(noticed + sizeof noticed - 1);                     \
  all[2] = (char *)(program), all[3] = (char *)(called);                \
  memcpy(all + 4, words, (count_words(words) + 1) * sizeof *all)

/* The build's preloaded libraries are kept out of the wrapper: Bear's would wrap each call for ever, and faketime's would set its
 * clock. Without its first letter the variable means nothing, until the wrapper puts that back. */
static void start_wrapper(const char *program, const char *called, char *const *words, char *const *given) {
  WRAPPERS_WORDS(all, program, called, words);
  const int count = count_words(given);
  char *environment[count + 1];
  for (int at = 0; at < count; at++) environment[at] = given[at] + (strncmp(given[at], "LD_PRELOAD=", 11) == 0);
  environment[count] = NULL;
  execve(all[0], all, environment);
}

/* env clears the environment before any call of it can be followed, so it is given the variables as arguments. */
static void keep_variables_in_env(const char *program, char **words, char **environment) {
  int at = 1, clears = 0;
  for (; words[at] && words[at][0] == '-'; at++) {
    clears |= strcmp(words[at], "-i") == 0 || strcmp(words[at], "-") == 0 || strcmp(words[at], "--ignore-environment") == 0;
    if ((strcmp(words[at], "-u") == 0 || strcmp(words[at], "-C") == 0) && words[at + 1]) at++;
  }
  int command = at;
  while (words[command] && strchr(words[command], '=')) command++;
  if (!clears || !words[command] || !leads_to_compiler(words[command]) || *value_of(words, "PASSLIGHT_SOCKET=")) return;
  const int count = count_words(words), added = count_words(kept);
  char *all[count + added + 1];
  memcpy(all, words, at * sizeof *all);
  memcpy(all + at, kept, added * sizeof *all);
  memcpy(all + at + added, words + at, (count - at + 1) * sizeof *all);
  execve(program, all, environment);
}

struct spawning {
  pid_t *child;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;
};

static int is_build_tool;
static __typeof__(execve) *real_execve;
static __typeof__(posix_spawn) *real_posix_spawn;

static int start_in_sight(const char *path, char *const *words, char *const *given, const struct spawning *spawning) {
  const int count = count_words(given), is_cleared = !*value_of(given, "PASSLIGHT_SOCKET=") && leads_to_compiler(path);
  char *restored[count + MOST_KEPT + 1], program[PATH_MAX];
  if (count > 0) memcpy(restored, given, count * sizeof *restored);
  memcpy(restored + count, kept, sizeof kept);
  char *const *environment = is_cleared ? restored : given;

  WRAPPERS_WORDS(wrapped, program, path, words);
  if ((is_build_tool || has_compilers_name(path)) && *value_of(environment, "LD_AUDIT=") && is_static(path) && realpath(path, program))
    path = wrapped[0], words = wrapped;
  return spawning ? real_posix_spawn(spawning->child, path, spawning->actions, spawning->attributes, words, environment)
                  : real_execve(path, words, environment);
}

static int own_execve(const char *path, char *const *words, char *const *environment) {
  return words ? start_in_sight(path, words, environment, NULL) : real_execve(path, words, environment);
}

static int own_posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const *words, char *const *environment) {
  return start_in_sight(path, words, environment, &(struct spawning){child, actions, attributes});
}

/* Gives the function to call in place of one of the C library's, or 0. */
#define BIND(function) \
  if (strcmp(name, #function) == 0) return real_##function = (void *)address, (uintptr_t)own_##function

static uintptr_t bind_start(const char *name, uintptr_t address) {
  BIND(execve);
  BIND(posix_spawn);
  return 0;
}
