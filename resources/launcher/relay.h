/* Passes a compiler's output on to the build, and keeps it in a log.
 * The output of a run with Passlight's additions is held back, since a plain run takes its place if it fails. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

struct relay {
  int destination, is_held;
  /* Is in a line that the build waits for, after which nothing is held. */
  const char *awaited;
  /* May be NULL. */
  FILE *log;
  int source, compilers_end;
  char *line, *held;
  size_t length, held_length;
};

/* In place of a terminal the compiler gets one of the same size, so that it colours and wraps as it would. */
static int open_relay(struct relay *relay) {
  int ends[2] = {-1, -1};
  struct termios modes;
  struct winsize size;
  if (tcgetattr(relay->destination, &modes) < 0) (void)!pipe2(ends, O_CLOEXEC);
  else if ((ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC)) >= 0 && unlockpt(ends[0]) == 0) {
    ends[1] = open(ptsname(ends[0]), O_RDWR | O_NOCTTY | O_CLOEXEC);
    modes.c_oflag &= ~OPOST;
    tcsetattr(ends[1], TCSANOW, &modes);
    if (ioctl(relay->destination, TIOCGWINSZ, &size) == 0) ioctl(ends[1], TIOCSWINSZ, &size);
  }
  relay->compilers_end = ends[1];
  relay->source = ends[1] < 0 ? -1 : ends[0];
  fcntl(relay->source, F_SETFL, O_NONBLOCK);
  return relay->source >= 0;
}

static void pass_on(struct relay *relay, const char *bytes, size_t count) {
  if (relay->is_held) {
    relay->held = realloc(relay->held, relay->held_length + count + 1);
    memcpy(relay->held + relay->held_length, bytes, count);
    relay->held_length += count;
    return;
  }
  for (ssize_t written; count > 0; bytes += written, count -= written) {
    if ((written = write(relay->destination, bytes, count)) >= 0) continue;
    if (errno != EAGAIN) return;
    poll(&(struct pollfd){relay->destination, POLLOUT}, 1, -1);
    written = 0;
  }
}

static void stop_holding(struct relay *relay) {
  if (!relay->is_held) return;
  relay->is_held = 0;
  pass_on(relay, relay->held, relay->held_length);
}

static void relay_line(struct relay *relay, const char *line, size_t length) {
  pass_on(relay, line, length);
  if (*relay->awaited && memmem(line, length, relay->awaited, strlen(relay->awaited))) stop_holding(relay);
}

/* Reads once. True if that gave something. */
static int relay_some(struct relay *relay) {
  enum { CHUNK = 1 << 16 };
  relay->line = realloc(relay->line, relay->length + CHUNK);
  char *start = relay->line, *fresh = start + relay->length;
  const ssize_t count = read(relay->source, fresh, CHUNK);
  if (count == 0 || (count < 0 && errno != EAGAIN)) {
    close(relay->source);
    relay->source = -1;
  }
  if (count <= 0) return 0;
  if (relay->log) fwrite(fresh, 1, count, relay->log);
  char *const end = fresh + count;
  for (char *newline; (newline = memchr(fresh, '\n', end - fresh)); start = fresh) {
    fresh = newline + 1;
    relay_line(relay, start, fresh - start);
  }
  memmove(relay->line, start, relay->length = end - start);
  return 1;
}

static void finish_relay(struct relay *relay) {
  while (relay_some(relay)) continue;
  relay_line(relay, relay->line, relay->length);
  if (relay->log) fclose(relay->log);
}
