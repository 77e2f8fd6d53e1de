/* Stands in for one compiler or linker of a build: wrap REAL_PATH PATH_AS_CALLED WORDS...
 *
 * It tells Passlight what was called, and is told how to run it. To the build it is the compiler: the output,
 * the signals and the exit status are the compiler's. Where Passlight does not answer, the call runs as it was. */
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "fields.h"
#include "stderr-relay.h"
#include "usage.h"

/* The settings of an answer. MODE is "run", "measure", or "skip" for a launcher whose arguments are the command. */
enum { MODE, PROGRAM, INSERT_AT, LOG_FILE, TIMES_FILE, REPORT_FIRST, REPORT_LAST, COLOUR_FLAG };

struct call {
  char *real_path, *path, **words;
};

static void become(struct call call) {
  char *mark;
  if (asprintf(&mark, "PASSLIGHT_WRAPPED=%d%s", getpid(), call.real_path) > 0) putenv(mark);
  execv(call.path, call.words);
  /* A program that was started through a descriptor has no path as called. */
  execv(call.real_path, call.words);
  perror(call.path);
  _exit(126);
}

static char **with_inserted(char **words, int at, char **added) {
  const int before = list_length(words), count = list_length(added);
  char **all = calloc(before + count + 1, sizeof *all);
  memcpy(all, words, at * sizeof *all);
  memcpy(all + at, added, count * sizeof *all);
  memcpy(all + at + count, words + at, (before - at) * sizeof *all);
  return all;
}

static int connect_to_passlight(void) {
  struct sockaddr_un address = {AF_UNIX};
  const char *path = getenv("PASSLIGHT_SOCKET");
  snprintf(address.sun_path, sizeof address.sun_path, "%s", path ? path : "");
  const int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  return connect(link, (struct sockaddr *)&address, sizeof address) == 0 ? link : -1;
}

/* Unlike write, this raises no SIGPIPE when Passlight has gone. */
static ssize_t send_to(void *link, const char *bytes, size_t count) {
  const ssize_t sent = send(*(int *)link, bytes, count, MSG_NOSIGNAL);
  return sent < 0 ? 0 : sent;
}

/* Runs the call as a child, reports what it used, and gives its wait status. */
static int measure(struct call call, char **settings, FILE *report) {
  sigset_t awaited, original;
  sigemptyset(&awaited);
  const int signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};
  for (size_t at = 0; at < sizeof signals / sizeof *signals; at++) sigaddset(&awaited, signals[at]);
  signal(SIGCHLD, SIG_DFL);

  /* A terminal is left to the compiler, unless a report has to be taken out. */
  const int is_terminal = isatty(2);
  struct relay relay = {settings[REPORT_FIRST], settings[REPORT_LAST], fopen(settings[LOG_FILE], "we"),
                        fopen(settings[TIMES_FILE], "we")};
  int errors[2] = {-1, -1};
  if (!relay.log || !relay.times || ((*relay.first || !is_terminal) && pipe2(errors, O_CLOEXEC) < 0)) _exit(125);
  if (is_terminal && errors[0] >= 0 && *settings[COLOUR_FLAG])
    call.words = with_inserted(call.words, 1, (char *[]){settings[COLOUR_FLAG], NULL});

  sigprocmask(SIG_BLOCK, &awaited, &original);
  struct usage usage = start_usage(report);
  const pid_t child = fork();
  if (child <= 0) {
    sigprocmask(SIG_SETMASK, &original, NULL);
    if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (errors[1] >= 0) dup2(errors[1], 2);
    become(call);
  }
  close(errors[1]);
  fcntl(errors[0], F_SETFL, O_NONBLOCK);

  int status;
  struct rusage used;
  struct pollfd sources[] = {{signalfd(-1, &awaited, SFD_CLOEXEC), POLLIN}, {errors[0], POLLIN}};
  while (wait4(child, &status, WNOHANG, &used) != child) {
    const struct timespec pause = sample_usage(&usage, child);
    if (ppoll(sources, 2, &pause, NULL) <= 0) continue;
    if (sources[1].revents && relay_some(&relay, errors[0], elapsed_us(&usage)) == 0) sources[1].fd = -1;
    struct signalfd_siginfo arrived;
    if (!sources[0].revents || read(sources[0].fd, &arrived, sizeof arrived) < 0) continue;
    /* The terminal's own signals have reached the child too. */
    if (arrived.ssi_signo != SIGCHLD && arrived.ssi_code != SI_KERNEL) kill(child, arrived.ssi_signo);
  }
  while (relay_some(&relay, errors[0], elapsed_us(&usage)) > 0) continue;
  finish_relay(&relay);
  finish_usage(&usage, status, &used);
  return status;
}

static int end_as(int status) {
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, WTERMSIG(status));
  /* This program's core would replace the compiler's. */
  prctl(PR_SET_DUMPABLE, 0);
  signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &fatal, NULL);
  raise(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}

int main(int argc, char **argv) {
  if (argc < 4) return 0;
  struct call call = {argv[1], argv[2], argv + 3};
  char *folder = getcwd(NULL, 0);
  int link = connect_to_passlight();
  if (link < 0 || !folder) become(call);

  FILE *to = fopencookie(&link, "w", (cookie_io_functions_t){.write = send_to}), *from = fdopen(link, "r");
  write_list(to, (char *[]){folder, call.real_path, call.path, NULL});
  write_list(to, call.words);
  write_list(to, environ);
  fflush(to);
  char **settings = read_list(from), **environment = read_list(from), **added = read_list(from);
  if (!added || access(*settings[PROGRAM] ? settings[PROGRAM] : call.real_path, X_OK) < 0) become(call);

  for (; *environment; environment++) putenv(*environment);
  if (strcmp(settings[MODE], "skip") == 0) {
    execvp(call.words[1], call.words + 1);
    become(call);
  }
  call.words = with_inserted(call.words, atoi(settings[INSERT_AT]), added);
  if (*settings[PROGRAM]) call.real_path = realpath(call.path = call.words[0] = settings[PROGRAM], NULL);
  if (strcmp(settings[MODE], "measure") != 0) become(call);

  const int status = measure(call, settings, to);
  /* Passlight closes the link once it has taken its files from beside the output. */
  fgetc(from);
  return end_as(status);
}
