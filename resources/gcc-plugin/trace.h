// The trace's file and its clock.
#pragma once

static FILE *out;
static long long zero_us;

static long long clock_us(clockid_t clock) {
  timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

static long long elapsed_us() { return clock_us(CLOCK_MONOTONIC) - zero_us; }

static void write_string(const char *text) {
  putc_unlocked('"', out);
  for (; *text; text++) {
    if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ') fprintf(out, "\\u%04x", *text);
    else putc_unlocked(*text, out);
  }
  putc_unlocked('"', out);
}

// Between two passes fprintf is out of the processor's caches, and would be half of the plugin's cost.
static char *with_number(char *end, const char *key, unsigned long long number) {
  char digits[20], *first = digits + sizeof digits;
  do *--first = '0' + number % 10;
  while (number /= 10);
  return (char *)mempcpy(stpcpy(end, key), first, digits + sizeof digits - first);
}

static void write_event(const char *name, long long from_us, long long to_us, size_t bytes, const char *detail,
                        bool is_last = false) {
  // With LLVM's keys in LLVM's order, Passlight reads an event several times faster.
  char text[400], *end = with_number(text, "{\"pid\":1,\"tid\":1,\"ts\":", from_us);
  end = stpcpy(with_number(end, ",\"ph\":\"X\",\"dur\":", MAX(to_us - from_us, 0)), ",\"name\":\"");
  end = with_number((char *)mempcpy(end, name, strnlen(name, 200)), "\",\"args\":{\"bytes\":", bytes);
  fwrite_unlocked(text, 1, end - text, out);
  if (detail) {
    fputs(",\"detail\":", out);
    write_string(detail);
  }
  fputs(is_last ? "}}" : "}},", out);
}
