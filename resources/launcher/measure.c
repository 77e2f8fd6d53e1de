/* Runs the commands that come on stdin, one at a time, and reports what each used on stdout.
 * A command is three lists: its folder, log file and "sampled" or not; additions to the environment; its words.
 *
 * It stays alive between commands because a fork of Passlight itself costs many milliseconds.
 * The caller makes this program the leader of a process group. */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>

#include "fields.h"
#include "usage.h"

enum { FOLDER, LOG_FILE, SAMPLING };

static void become(char **settings, char **environment, char **command) {
  const int log = open(settings[LOG_FILE], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), 0);
  if (dup2(log, 1) < 0 || dup2(log, 2) < 0) _exit(126);
  for (; *environment; environment++) putenv(*environment);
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
  /* No compiler outlives Passlight, even when that is killed. */
  prctl(PR_SET_PDEATHSIG, SIGTERM);

  for (;;) {
    char **settings = read_list(stdin), **environment = read_list(stdin), **command = read_list(stdin);
    if (!command) return 0;
    struct usage usage = start_usage(stdout);
    const pid_t child = fork();
    if (child < 0) return 2;
    if (child == 0) {
      sigprocmask(SIG_SETMASK, &original, NULL);
      become(settings, environment, command);
    }

    int status;
    struct rusage used;
    const int is_sampled = strcmp(settings[SAMPLING], "sampled") == 0;
    while (wait4(child, &status, WNOHANG, &used) != child) {
      const struct timespec pause = is_sampled ? sample_usage(&usage, child) : (struct timespec){1, 0};
      if (sigtimedwait(&awaited, NULL, &pause) == SIGTERM) kill(0, SIGKILL);
    }
    finish_usage(&usage, status, &used);
    free_list(settings);
    free_list(environment);
    free_list(command);
  }
}
