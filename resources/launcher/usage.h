/* Measures a child process, and writes what it used as one line of JSON.
 *
 * CPU time and peak memory come from wait4, as GNU time's do, so they cover the child's own children.
 * The kernel's peak is that of the largest process, so each sample is of the largest process too, or of gcc's LTO partitions together. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "clock.h"

enum { SHORTEST_INTERVAL_US = 10000, LONGEST_INTERVAL_US = 100000, KEPT_PROCESSES = 16 };

/* `mapped` are those of the resident pages that files back, such as the program's own code. */
struct pages {
  long resident, mapped;
};

struct usage {
  long long start_epoch_us, start_us, next_sample_us, shortest_interval_us;
  FILE *report;
  int sample_count;
  /* Such a command's units are measured by themselves. */
  int is_step;
  struct pages largest;
};

struct ending {
  int status;
  struct rusage used;
  long long wall_us;
};

static long long timeval_us(struct timeval time) { return time.tv_sec * 1000000LL + time.tv_usec; }

static long long elapsed_us(const struct usage *usage) { return clock_us(CLOCK_MONOTONIC) - usage->start_us; }

static int open_proc(const char *format, int pid) {
  char path[64];
  snprintf(path, sizeof path, format, pid, pid);
  return open(path, O_RDONLY | O_CLOEXEC);
}

static int read_again(int file, char *text, size_t size) {
  const ssize_t length = pread(file, text, size - 1, 0);
  text[length > 0 ? length : 0] = 0;
  return length > 0;
}

static int read_proc(const char *format, int pid, char *text, size_t size) {
  const int file = open_proc(format, pid), is_read = read_again(file, text, size);
  close(file);
  return is_read;
}

/* `partitions` adds up those of gcc's LTO, of which a link may run one on every core. They are never a compiler's own child. */
static struct pages largest_process(int pid, int depth, long *partitions) {
  /* Finding a file in /proc costs several times as much as reading it, so each stays open. */
  static struct process {
    int pid, sizes, children;
  } kept[KEPT_PROCESSES];
  struct process *own = &kept[pid % KEPT_PROCESSES];
  char text[1024], *rest;
  /* The sizes of a process that has ended cannot be read, even once another has its number. */
  if (own->pid != pid || !read_again(own->sizes, text, sizeof text)) {
    if (own->pid) close(own->sizes), close(own->children);
    *own = (struct process){pid, open_proc("/proc/%d/statm", pid), open_proc("/proc/%d/task/%d/children", pid)};
    if (!read_again(own->sizes, text, sizeof text)) return (struct pages){0, 0};
  }
  strtol(text, &rest, 10);
  struct pages largest;
  largest.resident = strtol(rest, &rest, 10);
  largest.mapped = strtol(rest, NULL, 10);
  if (depth > 1 && read_proc("/proc/%d/comm", pid, text, sizeof text) && strcmp(text, "lto1-ltrans\n") == 0) *partitions += largest.resident;
  read_again(own->children, rest = text, sizeof text);
  for (int child; (child = strtol(rest, &rest, 10)) > 0;) {
    const struct pages pages = largest_process(child, depth + 1, partitions);
    if (pages.resident > largest.resident) largest = pages;
  }
  return largest;
}

static struct usage start_usage(FILE *report) {
  fputs("{\"samples\":[", report);
  return (struct usage){clock_us(CLOCK_REALTIME), clock_us(CLOCK_MONOTONIC), SHORTEST_INTERVAL_US, SHORTEST_INTERVAL_US, report, 0, 0, {0, 0}};
}

/* Takes a sample if one is due, and gives the time until the next. Samples thin out to 1% of the time so far. */
static struct timespec sample_usage(struct usage *usage, pid_t child) {
  const long long now_us = elapsed_us(usage);
  if (now_us >= usage->next_sample_us) {
    long partitions = 0;
    struct pages pages = largest_process(child, 0, &partitions);
    if (partitions > pages.resident && !usage->is_step) pages.resident = partitions;
    if (pages.resident > usage->largest.resident) usage->largest = pages;
    const long long bytes = (long long)pages.resident * sysconf(_SC_PAGESIZE);
    if (bytes > 0) fprintf(usage->report, "%s[%lld,%lld]", usage->sample_count++ ? "," : "", now_us, bytes);
    long long interval_us = now_us / 100;
    if (interval_us < usage->shortest_interval_us) interval_us = usage->shortest_interval_us;
    if (interval_us > LONGEST_INTERVAL_US) interval_us = LONGEST_INTERVAL_US;
    usage->next_sample_us = now_us + interval_us;
  }
  return (struct timespec){0, (usage->next_sample_us - now_us) * 1000};
}

/* mold works in a child, and ends before that has freed its memory. Only the process that adopts the child learns what it used. */
static void adopt_orphans(void) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

static void add_usage(struct rusage *sum, const struct rusage *used) {
  timeradd(&sum->ru_utime, &used->ru_utime, &sum->ru_utime);
  timeradd(&sum->ru_stime, &used->ru_stime, &sum->ru_stime);
  if (used->ru_maxrss > sum->ru_maxrss) sum->ru_maxrss = used->ru_maxrss;
}

/* Any other orphan may be a daemon. */
static void await_linkers(struct rusage *sum) {
  char children[1024], name[20], *rest = children;
  read_proc("/proc/%d/task/%d/children", getpid(), children, sizeof children);
  struct rusage used;
  for (int orphan; (orphan = strtol(rest, &rest, 10)) > 0;) {
    read_proc("/proc/%d/comm", orphan, name, sizeof name);
    const int is_linker = strcmp(name, "ld\n") == 0 || strstr(name, "mold\n") || strstr(name, "wild\n");
    if (is_linker && wait4(orphan, NULL, 0, &used) == orphan) add_usage(sum, &used);
  }
}

/* `ending` starts as zeros. */
static int has_ended(const struct usage *usage, pid_t child, struct ending *ending) {
  struct rusage used;
  for (int status, pid; (pid = wait4(-1, &status, WNOHANG, &used)) > 0;) {
    add_usage(&ending->used, &used);
    if (pid != child) continue;
    ending->status = status, ending->wall_us = elapsed_us(usage);
    await_linkers(&ending->used);
    return 1;
  }
  return 0;
}

/* `more` are further fields, each followed by a comma. */
static void finish_usage(const struct usage *usage, const struct ending *ending, const char *more) {
  const struct rusage *used = &ending->used;
  fprintf(usage->report, "],\"startEpochUs\":%lld,\"wallUs\":%lld,\"cpuUs\":%lld,\"peakBytes\":%lld,",
          usage->start_epoch_us, ending->wall_us, timeval_us(used->ru_utime) + timeval_us(used->ru_stime),
          used->ru_maxrss * 1024LL);
  if (usage->sample_count) fprintf(usage->report, "\"mappedBytes\":%lld,", (long long)usage->largest.mapped * sysconf(_SC_PAGESIZE));
  fputs(more, usage->report);
  if (WIFEXITED(ending->status)) fprintf(usage->report, "\"exitCode\":%d,\"signal\":null}\n", WEXITSTATUS(ending->status));
  else fprintf(usage->report, "\"exitCode\":null,\"signal\":%d}\n", WTERMSIG(ending->status));
  fflush(usage->report);
}
