/* Passes a compiler's stderr on, less the report that Passlight asked for, and keeps all of it in a log. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct relay {
  /* The starts of the report's first line and of its last, which may be one line. Empty if there is no report. */
  const char *first, *last;
  /* `times` gets the time at which each line of the report came, since rustc gives none. */
  FILE *log, *times;
  int in_report, holds_blank_line;
  char *line;
  size_t length;
};

static int starts_with(const char *text, size_t length, const char *start) {
  return *start && length >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

/* gcc puts a blank line above its report, so one is held back until the next line is known. */
static void relay_line(struct relay *relay, const char *line, size_t length, long long now_us) {
  relay->in_report |= starts_with(line, length, relay->first);
  if (relay->holds_blank_line && !relay->in_report) fputc('\n', stderr);
  relay->holds_blank_line = !relay->in_report && strcmp(relay->first, relay->last) && length == 1 && *line == '\n';
  if (relay->in_report) fprintf(relay->times, "%lld\n", now_us);
  else if (!relay->holds_blank_line) fwrite(line, 1, length, stderr);
  if (starts_with(line, length, relay->last)) relay->in_report = 0;
}

/* Reads once from the pipe, and gives what read gave. */
static ssize_t relay_some(struct relay *relay, int pipe, long long now_us) {
  enum { CHUNK = 1 << 16 };
  relay->line = realloc(relay->line, relay->length + CHUNK);
  char *start = relay->line, *fresh = start + relay->length;
  const ssize_t count = read(pipe, fresh, CHUNK);
  if (count <= 0) return count;
  fwrite(fresh, 1, count, relay->log);
  char *const end = fresh + count;
  for (char *newline; (newline = memchr(fresh, '\n', end - fresh)); start = fresh) {
    fresh = newline + 1;
    relay_line(relay, start, fresh - start, now_us);
  }
  memmove(relay->line, start, relay->length = end - start);
  return count;
}

static void finish_relay(struct relay *relay) {
  relay_line(relay, relay->line ? relay->line : "", relay->length, 0);
  fclose(relay->log);
  fclose(relay->times);
}
