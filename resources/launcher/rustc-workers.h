/* rustc gives each codegen unit a thread named "opt ...", and with ThinLTO a later one named "lto ...". As one ends, it adds a
 * line to PASSLIGHT_READS plus ".workers": the name's first word, its start and end in microseconds, and its CPU time. */
#include <pthread.h>

struct worker {
  char wave[4];
  long long start_us;
};

static pthread_key_t worker_key;
static int has_worker_key;

static void end_worker(void *own) {
  const struct worker *worker = own;
  const char *log = getenv("PASSLIGHT_READS");
  char path[PATH_MAX], line[80];
  const int length = snprintf(line, sizeof line, "%s %lld %lld %lld\n", worker->wave, worker->start_us, clock_us(CLOCK_MONOTONIC),
                              clock_us(CLOCK_THREAD_CPUTIME_ID));
  free(own);
  if (!log) return;
  snprintf(path, sizeof path, "%s.workers", log);
  const int file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (file >= 0) syscall(SYS_write, file, line, length), syscall(SYS_close, file);
}

/* Before glibc 2.34, only a program that calls this is sure to have the other functions for threads. */
int pthread_setname_np(pthread_t thread, const char *name) {
  /* That thread starts all the workers. */
  if (strcmp(name, "coordinator") == 0 && !has_worker_key) has_worker_key = NEXT(pthread_key_create)(&worker_key, end_worker) == 0;
  const int is_worker = has_worker_key && (strncmp(name, "opt ", 4) == 0 || strncmp(name, "lto ", 4) == 0);
  struct worker *worker = is_worker ? malloc(sizeof *worker) : NULL;
  if (worker) {
    *worker = (struct worker){{name[0], name[1], name[2]}, clock_us(CLOCK_MONOTONIC)};
    NEXT(pthread_setspecific)(worker_key, worker);
  }
  return NEXT(pthread_setname_np) ? NEXT(pthread_setname_np)(thread, name) : ENOSYS;
}
