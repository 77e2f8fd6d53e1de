/* Before gcc 15, -ftime-report calls times() for each push and pop of a timer. A C++ file makes millions of those system
 * calls, nearly all in the front end, which then seems twice as slow as it is. This clock needs none.
 *
 * It also runs a hundred times too fast, so that the report's two decimals tell steps of 0.1 ms. No real report has
 * three times as much system time as wall time, and toolchains/gcc/time-report.ts knows this clock by that. */
#include <sys/times.h>
#include <time.h>

clock_t times(struct tms *used) {
  static enum { UNKNOWN, REAL, FAST } kind;
  static long long start_ns, tick_ns;
  struct timespec now;
  if (kind == UNKNOWN) kind = getenv("PASSLIGHT_FAST_CLOCK") ? FAST : REAL;
  if (kind == REAL) return NEXT(times)(used);
  clock_gettime(CLOCK_MONOTONIC, &now);
  const long long now_ns = now.tv_sec * 1000000000LL + now.tv_nsec;
  if (!tick_ns) start_ns = now_ns, tick_ns = 1000000000 / 100 / sysconf(_SC_CLK_TCK);
  const clock_t ticks = (now_ns - start_ns) / tick_ns;
  if (used) *used = (struct tms){.tms_stime = 3 * ticks};
  return ticks;
}
