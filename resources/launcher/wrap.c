/* Stands in for one compiler, linker or other step of a build: wrap NOTICED_US REAL_PATH PATH_AS_CALLED WORDS...
 *
 * It tells Passlight what was called, and is told how to run it. To the build it is the compiler: the output,
 * the signals and the exit status are the compiler's. Where Passlight does not answer, the call runs as it was,
 * and where it fails with Passlight's additions, it runs again without them. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "fields.h"
#include "programs.h"
#include "relay.h"
#include "usage.h"

/* The settings of an answer. MODE is "run", "measure", "step" to measure with no hand in the output,
 * or "skip" for a launcher whose arguments are the command. */
enum { MODE, PROGRAM, INSERT_AT, LOG_FILE, FAILED_LOG_FILE, AWAITED };

enum { PIPES_BELOW = 64 };

struct call {
  char *real_path, *path, **words;
  /* Passlight's own variables, if this run has its additions. */
  char **additions;
};

/* The signals that a scratch file can raise here, or that this program needs, as the build had set them. */
static void (*on_child)(int), (*on_file_size)(int);

static void become(struct call call) {
  char *mark;
  signal(SIGCHLD, on_child);
  signal(SIGXFSZ, on_file_size);
  for (char **addition = call.additions; addition && *addition; addition++) putenv(*addition);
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

/* The program had been loaded when it was noticed, and will be loaded again. That took about as long as loading this one. */
static long long waiting_since_us(long long noticed_us) {
  const long long now_us = clock_us(CLOCK_REALTIME);
  const long long born_us = now_us - clock_us(CLOCK_PROCESS_CPUTIME_ID), loaded_from_us = 2 * noticed_us - now_us;
  if (born_us > noticed_us) return noticed_us;
  return loaded_from_us > born_us ? loaded_from_us : born_us;
}

/* Ends the time for which the build has waited for Passlight. */
static void say_going_on(FILE *to) {
  fprintf(to, "%lld\n", clock_us(CLOCK_REALTIME));
  fflush(to);
}

/* One run of the call as a child. */
struct run {
  struct relay errors, results;
  struct usage usage;
  struct ending ending;
  char *report;
  size_t report_length;
  int was_signalled, is_step;
};

/* Where stdout and stderr are one file, one relay keeps their order. */
static int open_relays(struct run *run, char **settings, int is_held) {
  struct stat out, err;
  run->errors = run->results = (struct relay){.awaited = "", .source = -1, .compilers_end = -1};
  if (run->is_step) return 1;
  const int are_one = fstat(1, &out) == 0 && fstat(2, &err) == 0 && out.st_dev == err.st_dev && out.st_ino == err.st_ino;
  run->errors = (struct relay){2, is_held, settings[AWAITED], fopen(settings[LOG_FILE], "we")};
  run->results = (struct relay){1, is_held, "", .source = -1, .compilers_end = -1};
  if (!open_relay(&run->errors)) return 0;
  if (are_one) run->results.compilers_end = fcntl(run->errors.compilers_end, F_DUPFD_CLOEXEC, 3);
  return are_one || !is_held || open_relay(&run->results);
}

/* False if no child can be made. */
static int measure(struct run *run, struct call call, int signals, const sigset_t *original_mask) {
  struct relay *const relays[] = {&run->errors, &run->results};
  run->usage = start_usage(open_memstream(&run->report, &run->report_length));
  /* A step may hold a whole build, whose processes are many to look through. */
  run->usage.is_step = run->is_step;
  if (run->is_step) run->usage.next_sample_us = run->usage.shortest_interval_us = LONGEST_INTERVAL_US;
  else adopt_orphans();
  run->ending = (struct ending){0};
  const pid_t child = fork();
  if (child < 0) return 0;
  if (child == 0) {
    sigprocmask(SIG_SETMASK, original_mask, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int at = 0; at < 2; at++) dup2(relays[at]->compilers_end, relays[at]->destination);
    become(call);
  }
  for (int at = 0; at < 2; at++) close(relays[at]->compilers_end);
  /* Whoever started a step may wait for it to close a pipe. */
  for (int file = 0; run->is_step && file < PIPES_BELOW; file++)
    if (fcntl(file, F_GETFD) == 0) close(file);

  while (!has_ended(&run->usage, child, &run->ending)) {
    struct pollfd sources[] = {{relays[0]->source, POLLIN}, {relays[1]->source, POLLIN}, {signals, POLLIN}};
    const struct timespec pause = sample_usage(&run->usage, child);
    if (ppoll(sources, 3, &pause, NULL) <= 0) continue;
    for (int at = 0; at < 2; at++)
      if (sources[at].revents) relay_some(relays[at]);
    struct signalfd_siginfo arrived;
    if (!sources[2].revents || read(signals, &arrived, sizeof arrived) < 0 || arrived.ssi_signo == SIGCHLD) continue;
    run->was_signalled = 1;
    /* The terminal's own signals have reached the child too. */
    if (arrived.ssi_code != SI_KERNEL) kill(child, arrived.ssi_signo);
  }
  for (int at = 0; at < 2; at++) finish_relay(relays[at]);
  return 1;
}

/* True for an error or a crash that the build has seen nothing of. A run that was stopped stays stopped. */
static int may_run_again(const struct run *run) {
  const int status = run->ending.status, signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  const int has_crashed = signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL || signal == SIGXFSZ;
  return (has_crashed || (WIFEXITED(status) && WEXITSTATUS(status) != 0)) && run->errors.is_held && !run->was_signalled;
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

/* Runs the call, reports what it used, and gives its wait status. */
static int run_measured(struct call plain, struct call extended, char **settings, FILE *to) {
  sigset_t awaited, original;
  sigemptyset(&awaited);
  const int passed[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};
  for (size_t at = 0; at < sizeof passed / sizeof *passed; at++) sigaddset(&awaited, passed[at]);
  sigprocmask(SIG_BLOCK, &awaited, &original);
  const int signals = signalfd(-1, &awaited, SFD_CLOEXEC);

  struct run run = {.is_step = strcmp(settings[MODE], "step") == 0};
  const int is_plain = !extended.additions || !open_relays(&run, settings, 1) ||
                       !measure(&run, extended, signals, &original) || may_run_again(&run);
  if (is_plain) {
    rename(settings[LOG_FILE], settings[FAILED_LOG_FILE]);
    open_relays(&run, settings, 0);
    if (!measure(&run, plain, signals, &original)) {
      sigprocmask(SIG_SETMASK, &original, NULL);
      become(plain);
    }
  }
  stop_holding(&run.results);
  stop_holding(&run.errors);
  finish_usage(&run.usage, &run.ending, is_plain && extended.additions ? "\"ranPlainly\":true," : "");
  fwrite(run.report, 1, run.report_length, to);
  fflush(to);
  return run.ending.status;
}

int main(int argc, char **argv) {
  if (argc < 5) return 0;
  const long long since_us = waiting_since_us(atoll(argv[1]));
  for (char **setting = environ; *setting; setting++)
    if (strncmp(*setting, "D_PRELOAD=", 10) == 0) (void)!asprintf(setting, "L%s", *setting);
  on_child = signal(SIGCHLD, SIG_DFL);
  on_file_size = signal(SIGXFSZ, SIG_IGN);
  struct call call = {argv[2], argv[3], argv + 4};
  char *folder = getcwd(NULL, 0);
  int link = connect_to_passlight();
  if (link < 0 || !folder) become(call);
  /* The build may have closed a standard stream, whose number the link then has. */
  const int first = link;
  link = fcntl(first, F_DUPFD_CLOEXEC, 3);
  close(first);

  FILE *to = fopencookie(&link, "w", (cookie_io_functions_t){.write = send_to}), *from = fdopen(link, "r");
  char parent[16], since[24];
  snprintf(since, sizeof since, "%lld", since_us);
  snprintf(parent, sizeof parent, "%d", getppid());
  const char *role = parents_role(getenv("PASSLIGHT_ROOT"), getenv("PASSLIGHT_IN_TOOL") != NULL);
  write_list(to, (char *[]){folder, call.real_path, call.path, parent, (char *)role, since, NULL});
  write_list(to, call.words);
  write_list(to, environ);
  fflush(to);
  char **settings = read_list(from), **environment = read_list(from), **users_flags = read_list(from);
  char **own_environment = read_list(from), **own_flags = read_list(from);
  if (!own_flags || access(*settings[PROGRAM] ? settings[PROGRAM] : call.real_path, X_OK) < 0) become(call);

  for (; *environment; environment++) putenv(*environment);
  if (strcmp(settings[MODE], "skip") == 0) {
    say_going_on(to);
    execvp(call.words[1], call.words + 1);
    become(call);
  }
  const int insert_at = atoi(settings[INSERT_AT]);
  call.words = with_inserted(call.words, insert_at, users_flags);
  if (*settings[PROGRAM]) call.real_path = realpath(call.path = call.words[0] = settings[PROGRAM], NULL);
  if (strcmp(settings[MODE], "run") == 0) say_going_on(to), become(call);

  /* A relay would take the number of a closed stream. */
  for (int stream = 0; stream < 3; stream++)
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  struct call extended = call;
  extended.words = with_inserted(call.words, insert_at + list_length(users_flags), own_flags);
  extended.additions = *own_environment || *own_flags ? own_environment : NULL;
  const int status = run_measured(call, extended, settings, to);
  /* Passlight answers once it has looked at the output. */
  fgetc(from);
  say_going_on(to);
  return end_as(status);
}
