/* Runs a command and writes what it used, as JSON: measure REPORT INTERVAL_US COMMAND...
 *
 * CPU time and peak memory come from wait4, as GNU time's do, so they cover the command's children.
 * The kernel's peak is that of the largest process, so each sample is of the largest process too.
 * The caller makes this program the leader of a process group. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long long clock_us(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static long long timeval_us(struct timeval time) { return time.tv_sec * 1000000LL + time.tv_usec; }

static long largest_resident_pages(int pid) {
  char path[64];
  long largest = 0;
  snprintf(path, sizeof path, "/proc/%d/statm", pid);
  FILE *file = fopen(path, "r");
  if (!file) return 0;
  if (fscanf(file, "%*s %ld", &largest) != 1) largest = 0;
  fclose(file);

  snprintf(path, sizeof path, "/proc/%d/task/%d/children", pid, pid);
  file = fopen(path, "r");
  if (!file) return largest;
  for (int child; fscanf(file, "%d", &child) == 1;) {
    long pages = largest_resident_pages(child);
    if (pages > largest) largest = pages;
  }
  fclose(file);
  return largest;
}

int main(int argc, char **argv) {
  if (argc < 4) return argc == 2 && strcmp(argv[1], "--check") == 0 ? 0 : 2;
  FILE *report = fopen(argv[1], "we");
  if (!report) {
    perror(argv[1]);
    return 2;
  }
  const struct timespec interval = {0, atol(argv[2]) * 1000};

  sigset_t awaited, original;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  /* No compiler outlives Passlight, even when that is killed. */
  prctl(PR_SET_PDEATHSIG, SIGTERM);

  const long long start_epoch = clock_us(CLOCK_REALTIME), start = clock_us(CLOCK_MONOTONIC);
  const pid_t child = fork();
  if (child < 0) {
    perror("fork");
    return 2;
  }
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &original, NULL);
    execvp(argv[3], argv + 3);
    perror(argv[3]);
    _exit(errno == ENOENT ? 127 : 126);
  }

  int status;
  struct rusage usage;
  const char *separator = "";
  fputs("{\"samples\":[", report);
  for (;;) {
    if (sigtimedwait(&awaited, NULL, &interval) == SIGTERM) kill(0, SIGKILL);
    if (wait4(child, &status, WNOHANG, &usage) == child) break;
    const long long bytes = (long long)largest_resident_pages(child) * sysconf(_SC_PAGESIZE);
    if (bytes == 0) continue;
    fprintf(report, "%s[%lld,%lld]", separator, clock_us(CLOCK_MONOTONIC) - start, bytes);
    separator = ",";
  }

  fprintf(report, "],\"startEpochUs\":%lld,\"wallUs\":%lld,\"cpuUs\":%lld,\"peakBytes\":%lld,", start_epoch,
          clock_us(CLOCK_MONOTONIC) - start, timeval_us(usage.ru_utime) + timeval_us(usage.ru_stime),
          usage.ru_maxrss * 1024LL);
  if (WIFEXITED(status))
    fprintf(report, "\"exitCode\":%d,\"signal\":null}\n", WEXITSTATUS(status));
  else
    fprintf(report, "\"exitCode\":null,\"signal\":%d}\n", WTERMSIG(status));
  return fclose(report) == 0 ? 0 : 2;
}
