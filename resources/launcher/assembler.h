/* gcc's driver runs the assembler as a program of its own, of which no timer knows. Its start and its end, in microseconds
 * since 1970, go to PASSLIGHT_READS plus ".as". */
#include "clock.h"

static long long assembler_start_us;

__attribute__((constructor)) static void start_assembler(void) {
  const char *name = program_invocation_short_name;
  if (strcmp(name, "as") == 0 || fnmatch("*-as", name, 0) == 0) assembler_start_us = clock_us(CLOCK_REALTIME);
}

__attribute__((destructor)) static void end_assembler(void) {
  const char *log = getenv("PASSLIGHT_READS");
  if (!assembler_start_us || !log) return;
  char path[PATH_MAX], times[48];
  const int length = snprintf(times, sizeof times, "%lld %lld\n", assembler_start_us, clock_us(CLOCK_REALTIME));
  snprintf(path, sizeof path, "%s.as", log);
  const int file = syscall(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file >= 0) syscall(SYS_write, file, times, length);
}
