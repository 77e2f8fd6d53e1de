/* Lists in PASSLIGHT_FILES what the programs of a step read and write: "r" or "w", the path and a zero.
 * This runs on the program's own threads, so it uses only system calls and the stack. */
#include <stdarg.h>
#include <sys/syscall.h>

static char log_file[PATH_MAX];

static void start_log(const char *path) { strncat(log_file, path, sizeof log_file - 1); }

/* No build makes anything in these, and most of what a program reads lies there. */
static int is_systems(const char *path) {
  static const char *const FOLDERS[] = {"/proc/", "/sys/", "/dev/", "/etc/", "/lib/", "/lib64/", "/usr/lib/", "/usr/share/", "/usr/bin/"};
  for (size_t at = 0; at < sizeof FOLDERS / sizeof *FOLDERS; at++)
    if (strncmp(path, FOLDERS[at], strlen(FOLDERS[at])) == 0) return 1;
  return 0;
}

/* Gives `result`, which is negative for a call that failed. */
static int note_file(char use, int folder, const char *path, int result) {
  if (!*log_file || result < 0 || !path || !*path || is_systems(path) || strlen(path) >= PATH_MAX) return result;
  char entry[2 * PATH_MAX + 3] = {use}, link[32] = "/proc/self/fd/", *digit = link + strlen(link);
  long length = 0;
  if (*path != '/' && folder == AT_FDCWD) length = syscall(SYS_getcwd, entry + 1, PATH_MAX) - 1;
  else if (*path != '/') {
    for (int unit = 1000000; unit > 0; unit /= 10)
      if (folder >= unit || unit == 1) *digit++ = '0' + folder / unit % 10;
    length = syscall(SYS_readlinkat, AT_FDCWD, link, entry + 1, PATH_MAX);
  }
  if (length < 0) return result;
  if (length > 0) entry[++length] = '/';
  strcpy(entry + 1 + length, path);
  const int log = syscall(SYS_openat, AT_FDCWD, log_file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (log >= 0) syscall(SYS_write, log, entry, strlen(entry) + 1), syscall(SYS_close, log);
  return result;
}

static char use_of(int flags) { return flags & (O_WRONLY | O_RDWR) ? 'w' : 'r'; }

#define WATCHED(type, function, parameters, body) \
  static type (*real_##function) parameters;      \
  static type own_##function parameters body

#define MODE ({ va_list rest; va_start(rest, flags); const int mode = va_arg(rest, int); va_end(rest); mode; })
#define OPEN(function) \
  WATCHED(int, function, (const char *path, int flags, ...), { return note_file(use_of(flags), AT_FDCWD, path, real_##function(path, flags, MODE)); })
#define OPEN_AT(function) \
  WATCHED(int, function, (int folder, const char *path, int flags, ...), { return note_file(use_of(flags), folder, path, real_##function(folder, path, flags, MODE)); })
#define FOPEN(function)                                                                  \
  WATCHED(FILE *, function, (const char *path, const char *mode), {                      \
    FILE *stream = real_##function(path, mode);                                          \
    note_file(*mode == 'r' && !strchr(mode, '+') ? 'r' : 'w', AT_FDCWD, path, -!stream); \
    return stream;                                                                       \
  })
/* A new name is written, and through it the file that it names is read. */
#define NAMED(folder, path, call) note_file('w', folder, path, note_file('r', folder, path, call))
#define LINKED(from, old, to, path, call) note_file('w', to, path, note_file('r', from, old, call))

OPEN(open) OPEN(open64) OPEN(__open_2) OPEN(__open64_2) OPEN_AT(openat) OPEN_AT(openat64) FOPEN(fopen) FOPEN(fopen64)
WATCHED(int, rename, (const char *old, const char *path), { return NAMED(AT_FDCWD, path, real_rename(old, path)); })
WATCHED(int, symlink, (const char *old, const char *path), { return NAMED(AT_FDCWD, path, real_symlink(old, path)); })
WATCHED(int, symlinkat, (const char *old, int to, const char *path), { return NAMED(to, path, real_symlinkat(old, to, path)); })
WATCHED(int, renameat, (int from, const char *old, int to, const char *path), { return NAMED(to, path, real_renameat(from, old, to, path)); })
WATCHED(int, renameat2, (int from, const char *old, int to, const char *path, unsigned flags),
        { return NAMED(to, path, real_renameat2(from, old, to, path, flags)); })
WATCHED(int, linkat, (int from, const char *old, int to, const char *path, int flags),
        { return LINKED(from, old, to, path, real_linkat(from, old, to, path, flags)); })
WATCHED(int, link, (const char *old, const char *path), { return LINKED(AT_FDCWD, old, AT_FDCWD, path, real_link(old, path)); })

static uintptr_t bind_file_call(const char *name, uintptr_t address) {
  BIND(open); BIND(open64); BIND(__open_2); BIND(__open64_2); BIND(openat); BIND(openat64); BIND(fopen); BIND(fopen64);
  BIND(rename); BIND(renameat); BIND(renameat2); BIND(symlink); BIND(symlinkat); BIND(link); BIND(linkat);
  return 0;
}
