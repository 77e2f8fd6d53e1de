/* Runs the commands that come on stdin, one at a time, and reports what each used on stdout.
 * A command is five lists: its settings; changes to the environment; guarded places; scratch places; its words.
 *
 * It stays alive between commands because a fork of Passlight itself costs many milliseconds.
 * The caller makes this program the leader of a process group. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/signalfd.h>

#include "fields.h"
#include "guard.h"
#include "usage.h"

/* With a TIMES_FILE, the output passes through this program, which notes there when each line came. */
enum { FOLDER, LOG_FILE, SAMPLING, TIMES_FILE };

static int create(const char *path) { return open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666); }

/* Reads once. True if that gave something. */
static int stamp_some(int source, int log, int times, long long now_us) {
  char bytes[1 << 16];
  const ssize_t count = read(source, bytes, sizeof bytes);
  if (count <= 0) return 0;
  (void)!write(log, bytes, count);
  for (ssize_t at = 0; at < count; at++)
    if (bytes[at] == '\n') dprintf(times, "%lld\n", now_us);
  return 1;
}

static void become(char **settings, char **environment, char **command, int log) {
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), 0);
  if (dup2(log, 1) < 0 || dup2(log, 2) < 0) _exit(126);
  for (; *environment; environment++) strchr(*environment, '=') ? putenv(*environment) : unsetenv(*environment);
  const int has_folder = chdir(settings[FOLDER]) == 0;
  if (has_folder) execvp(command[0], command);
  const int status = errno == ENOENT ? 127 : 126;
  perror(has_folder ? command[0] : settings[FOLDER]);
  _exit(status);
}

int main(void) {
  sigset_t awaited, original;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  const int signals = signalfd(-1, &awaited, SFD_CLOEXEC);
  /* No compiler outlives Passlight, even when that is killed. */
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  adopt_orphans();

  for (;;) {
    char **settings = read_list(stdin), **environment = read_list(stdin);
    char **guarded = read_list(stdin), **scratch = read_list(stdin), **command = read_list(stdin);
    if (!command) return 0;
    struct guard guard = {{guarded, scratch}};
    const int log = create(settings[LOG_FILE]), times = *settings[TIMES_FILE] ? create(settings[TIMES_FILE]) : -1;
    int ends[2] = {-1, -1};
    if (times >= 0 && pipe2(ends, O_CLOEXEC) == 0) fcntl(ends[0], F_SETFL, O_NONBLOCK);
    struct usage usage = start_usage(stdout);
    const pid_t child = fork_guarded(&guard);
    if (child < 0) return 2;
    if (child == 0) {
      sigprocmask(SIG_SETMASK, &original, NULL);
      become(settings, environment, command, ends[1] < 0 ? log : ends[1]);
    }
    close(ends[1]);

    struct ending ending = {0};
    struct pollfd sources[] = {{signals, POLLIN}, {guard.listener, POLLIN}, {ends[0], POLLIN}};
    const int is_sampled = strcmp(settings[SAMPLING], "sampled") == 0;
    for (;;) {
      const struct timespec pause = is_sampled ? sample_usage(&usage, child) : (struct timespec){1, 0};
      if (ppoll(sources, 3, &pause, NULL) <= 0) continue;
      if (sources[2].revents && !stamp_some(ends[0], log, times, elapsed_us(&usage))) sources[2].fd = -1;
      if (sources[1].revents & POLLIN) answer_call(&guard);
      else if (sources[1].revents) sources[1].fd = -1;
      struct signalfd_siginfo arrived;
      if (!sources[0].revents || read(signals, &arrived, sizeof arrived) < 0) continue;
      if (arrived.ssi_signo == SIGTERM) kill(0, SIGKILL);
      if (has_ended(&usage, child, &ending)) break;
    }
    while (stamp_some(ends[0], log, times, ending.wall_us)) continue;
    close(ends[0]), close(times), close(log);
    release_guard(&guard);
    finish_usage(&usage, &ending, guard.report);
    free(guard.report);
    char **lists[] = {settings, environment, guarded, scratch, command};
    for (size_t at = 0; at < sizeof lists / sizeof *lists; at++) free_list(lists[at]);
  }
}
