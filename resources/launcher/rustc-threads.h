/* rustc writes its trace without waiting for a thread that has sent its result to hand in its events.
 * On a busy core that thread has mostly not run again, and is left out. */
#include <dirent.h>
#include <time.h>

static int is_running(const char *thread) {
  char path[300], text[128] = "";
  snprintf(path, sizeof path, "/proc/self/task/%s/stat", thread);
  const int file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  syscall(SYS_read, file, text, sizeof text - 1);
  syscall(SYS_close, file);
  const char *name_end = strrchr(text, ')');
  return name_end && (name_end[2] == 'R' || name_end[2] == 'D');
}

static int running_threads(void) {
  DIR *threads = opendir("/proc/self/task");
  if (!threads) return 0;
  int count = 0;
  for (struct dirent *thread; (thread = readdir(threads));) count += *thread->d_name != '.' && is_running(thread->d_name);
  closedir(threads);
  return count;
}

/* The trace's file is opened just before the threads' events are gathered. */
static void await_threads_before(const char *path) {
  enum { MOST_MS = 2000 };
  if (!path || fnmatch("*.llvm_timings.json", path, 0) != 0) return;
  for (int ms = 0; ms < MOST_MS && running_threads() > 1; ms++) nanosleep(&(struct timespec){0, 1000000}, NULL);
}
