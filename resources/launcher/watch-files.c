/* Named in LD_PRELOAD for one compile, this library does three things as files are opened:
 *
 * - It appends each file that is read to PASSLIGHT_READS, as "inode:size:change time", a space, the path and a zero.
 *   One that is written has its inode alone. Watching from outside the process would slow a compile by a tenth.
 * - A file that is written and matches the pattern PASSLIGHT_DIVERT goes to PASSLIGHT_DIVERT_TO, plus its extension.
 *   That keeps out of the user's folders the traces for which a compiler takes no path. Where several of a compile's
 *   processes write a trace, the earlier ones get the extensions .0, .1 and so on.
 * - rustc's trace waits for rustc's other threads.
 *
 * It also times gcc's assembler and rustc's codegen threads and, with PASSLIGHT_FAST_CLOCK, gives gcc's time report a better clock.
 *
 * It is linked without the C library, so that its symbols have no versions and fit a compiler that brings its own. */
#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NEXT(name) ({ static __typeof__(name) *next; next ? next : (next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)); })

#include "assembler.h"
#include "gcc-clock.h"
#include "rustc-threads.h"
#include "rustc-workers.h"

static unsigned long long diverted_inode;

static int describe(int file, struct statx *facts) {
  return syscall(SYS_statx, file, "", AT_EMPTY_PATH, STATX_BASIC_STATS, facts) == 0 && S_ISREG(facts->stx_mode);
}

/* The log stays open, because each opening waits for the guard. A program may close or reuse any descriptor, though. */
static int open_log(const char *path) {
  enum { LOWEST = 48 };
  static int kept = -1;
  static struct statx own;
  struct statx facts;
  if (kept >= 0 && describe(kept, &facts) && facts.stx_ino == own.stx_ino && facts.stx_dev_major == own.stx_dev_major &&
      facts.stx_dev_minor == own.stx_dev_minor)
    return kept;
  const int first = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (first < 0 || !describe(first, &facts)) return -1;
  own = facts;
  /* A low number may be that of a closed stream, or one that a script means to use. */
  const int moved = syscall(SYS_fcntl, first, F_DUPFD_CLOEXEC, LOWEST);
  if (moved >= 0) syscall(SYS_close, first);
  return kept = moved >= 0 ? moved : first;
}

static void note(int folder, const char *path, int file, int is_written) {
  const int saved = errno;
  const char *log = getenv("PASSLIGHT_READS");
  struct statx facts;
  char entry[2 * PATH_MAX + 80], base[PATH_MAX] = "", stamp[72], link[32];
  if (log && file >= 0 && describe(file, &facts)) {
    snprintf(stamp, sizeof stamp, is_written ? "%llu" : "%llu:%llu:%lld%09u", facts.stx_ino, facts.stx_size,
             facts.stx_ctime.tv_sec, facts.stx_ctime.tv_nsec);
    snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
    if (*path != '/') (void)!(folder == AT_FDCWD ? (long)getcwd(base, sizeof base) : readlink(link, base, sizeof base - 1));
    const int length = snprintf(entry, sizeof entry, "%s %s%s%s", stamp, base, *base ? "/" : "", path);
    syscall(SYS_write, open_log(log), entry, length + 1);
  }
  errno = saved;
}

static void keep_earlier(const char *trace, const char *stem) {
  char name[PATH_MAX];
  int number = 0;
  do snprintf(name, sizeof name, "%s.%d", stem, number++);
  while (access(name, F_OK) == 0);
  rename(trace, name);
}

/* Where scratch takes no file, the trace is lost and the compile goes on. */
static const char *diverted(const char *path, char target[PATH_MAX]) {
  const char *pattern = getenv("PASSLIGHT_DIVERT"), *stem = getenv("PASSLIGHT_DIVERT_TO");
  if (!pattern || !stem || !path || fnmatch(pattern, path, 0) != 0) return path;
  snprintf(target, PATH_MAX, "%s%s", stem, strrchr(path, '.'));
  if (!diverted_inode && fnmatch("*.json", path, 0) == 0) keep_earlier(target, stem);
  const int file = syscall(SYS_openat, AT_FDCWD, target, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) return "/dev/null";
  struct statx facts;
  if (describe(file, &facts)) diverted_inode = facts.stx_ino;
  syscall(SYS_close, file);
  return target;
}

/* LLVM aborts on a trace that it cannot write. */
ssize_t write(int file, const void *bytes, size_t count) {
  const ssize_t written = NEXT(write)(file, bytes, count);
  struct statx facts;
  const int is_full = written < 0 && (errno == ENOSPC || errno == EDQUOT);
  return is_full && describe(file, &facts) && facts.stx_ino == diverted_inode ? (ssize_t)count : written;
}

static int open_in(int folder, const char *path, int flags, mode_t mode) {
  char target[PATH_MAX];
  const int is_written = flags & (O_WRONLY | O_RDWR);
  if (flags & O_CREAT) await_threads_before(path), path = diverted(path, target);
  const int file = NEXT(openat64)(folder, path, flags, mode);
  note(folder, path, file, is_written);
  return file;
}

#define MODE_AFTER(flags) ({ va_list rest; va_start(rest, flags); const mode_t mode = va_arg(rest, mode_t); va_end(rest); mode; })

int open(const char *path, int flags, ...) { return open_in(AT_FDCWD, path, flags, MODE_AFTER(flags)); }
int open64(const char *path, int flags, ...) { return open_in(AT_FDCWD, path, flags, MODE_AFTER(flags)); }
int openat(int folder, const char *path, int flags, ...) { return open_in(folder, path, flags, MODE_AFTER(flags)); }
int openat64(int folder, const char *path, int flags, ...) { return open_in(folder, path, flags, MODE_AFTER(flags)); }
int __open_2(const char *path, int flags) { return open_in(AT_FDCWD, path, flags, 0); }
int __open64_2(const char *path, int flags) { return open_in(AT_FDCWD, path, flags, 0); }

FILE *fopen64(const char *path, const char *mode) {
  char target[PATH_MAX];
  if (*mode != 'r') path = diverted(path, target);
  FILE *stream = NEXT(fopen64)(path, mode);
  if (stream) note(AT_FDCWD, path, fileno(stream), *mode != 'r');
  return stream;
}

FILE *fopen(const char *path, const char *mode) { return fopen64(path, mode); }
