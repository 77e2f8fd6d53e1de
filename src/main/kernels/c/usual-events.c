// Scans trace events that are spelled exactly as LLVM spells them.
// It stops at any other, so formats/chrome-trace.ts alone decides what is valid.
#include "strings.c"
#include "tables.h"

// A double holds every number of MOST_DIGITS.
enum { MOST_EVENTS = 1 << 13, MOST_DIGITS = 15 };

// A zero follows the text and matches nothing, so no loop checks for the end.
#define SKIPS(at, phrase) (are_equal(*(at), phrase, sizeof phrase - 1) && (*(at) += sizeof phrase - 1))
#define INLINE static inline __attribute__((always_inline))

INLINE bool read_number(const char **at, double *number) {
  const char *first = *at;
  // The first eight digits are read at once, since a loop over them ends at a place that is hard to predict.
  uint64_t value;
  memcpy(&value, first, sizeof value);
  value ^= 0x3030303030303030;
  int digits = __builtin_ctzg((value | (value + 0x7676767676767676)) & 0x8080808080808080, 64) / 8;
  if (digits == 0) return false;
  value <<= 64 - 8 * digits;
  value = (value * 10 + (value >> 8)) & 0x00ff00ff00ff00ff;
  value = (value * 100 + (value >> 16)) & 0x0000ffff0000ffff;
  value = (value * 10000 + (value >> 32)) & 0xffffffff;
  const char *digit = first + digits;
  for (; (uint8_t)(*digit - '0') < 10; digit++) value = value * 10 + (*digit - '0');
  *number = (int64_t)value;
  *at = digit;
  return digit - first <= MOST_DIGITS;
}

/** Reads on past the closing quote. A text with an escape, or with more than printable ASCII, is not usual. */
INLINE bool read_text(const char **at, Text *text) {
  const char *end = *at;
  for (uint32_t stops = 0; stops == 0; end += stops ? __builtin_ctz(stops) : 16) {
    v128_t bytes = wasm_v128_load(end);
    v128_t is_quote = wasm_i8x16_eq(bytes, wasm_i8x16_const_splat('"'));
    v128_t is_escape = wasm_i8x16_eq(bytes, wasm_i8x16_const_splat('\\'));
    v128_t is_unprintable = wasm_i8x16_lt(bytes, wasm_i8x16_const_splat(' '));
    stops = wasm_i8x16_bitmask(wasm_v128_or(wasm_v128_or(is_quote, is_escape), is_unprintable));
  }
  *text = (Text){*at, end - *at};
  *at = end + 1;
  return *end == '"';
}

/** An event's process and thread, with the bytes that say so. Most events repeat those of the one before. */
typedef struct {
  Text spelling;
  double process, thread;
} Owner;

INLINE bool read_owner(const char **at, Owner *owner) {
  const char *from = *at;
  if (owner->spelling.length > 0 && are_equal(from, owner->spelling.bytes, owner->spelling.length))
    return (*at += owner->spelling.length);
  bool is_read = SKIPS(at, "{\"pid\":") && read_number(at, &owner->process) && SKIPS(at, ",\"tid\":") &&
                 read_number(at, &owner->thread) && SKIPS(at, ",");
  owner->spelling = (Text){from, *at - from};
  return is_read;
}

typedef struct {
  double start_us, dur_us, bytes;
  Text name, detail;
} Event;

/** Only the gcc plugin gives `bytes`. */
INLINE bool read_args(const char **at, Event *event) {
  if (SKIPS(at, ",\"args\":{\"detail\":\"")) return read_text(at, &event->detail);
  return SKIPS(at, ",\"args\":{\"bytes\":") && read_number(at, &event->bytes) &&
         (!SKIPS(at, ",\"detail\":\"") || read_text(at, &event->detail));
}

static bool scanned_include_pairs;

/** Since clang 19 an include is two events, which stand side by side. */
INLINE bool read_include(const char **at, const Owner *owner, Event *event) {
  double end_us = 0;
  event->name = TEXT("Source");
  bool is_pair = SKIPS(at, ",\"cat\":\"Source\",\"ph\":\"b\",\"id\":0,\"name\":\"Source\",\"args\":{\"detail\":\"") &&
                 read_text(at, &event->detail) && SKIPS(at, "}},") &&
                 are_equal(*at, owner->spelling.bytes, owner->spelling.length) && (*at += owner->spelling.length) &&
                 SKIPS(at, "\"ts\":") && read_number(at, &end_us) &&
                 SKIPS(at, ",\"cat\":\"Source\",\"ph\":\"e\",\"id\":0,\"name\":\"Source\"},");
  event->dur_us = end_us - event->start_us;
  scanned_include_pairs |= is_pair;
  return is_pair && event->dur_us >= 0;
}

INLINE bool read_event(const char **at, const Owner *owner, Event *event) {
  if (!SKIPS(at, "\"ts\":") || !read_number(at, &event->start_us)) return false;
  if (!SKIPS(at, ",\"ph\":\"X\",\"dur\":")) return read_include(at, owner, event);
  return read_number(at, &event->dur_us) && SKIPS(at, ",\"name\":\"") && read_text(at, &event->name) &&
         (SKIPS(at, "},") || (read_args(at, event) && SKIPS(at, "}},")));
}

static bool read_total(const char **at, Text *name, double *count, double *us) {
  double mean_ms;
  return SKIPS(at, "\"ph\":\"X\",\"ts\":0,\"dur\":") && read_number(at, us) && SKIPS(at, ",\"name\":\"Total ") &&
         read_text(at, name) && name->length > 0 && SKIPS(at, ",\"args\":{\"count\":") && read_number(at, count) &&
         SKIPS(at, ",\"avg ms\":") && read_number(at, &mean_ms) && SKIPS(at, "}},");
}

static double scanned_process;

static const char *scan_totals(Pool *pool, const char *at) {
  static int32_t name[MOST_EVENTS];
  static double count[MOST_EVENTS], us[MOST_EVENTS];
  Owner owner = {};
  Text text;
  int32_t row = 0;
  for (const char *next = at; row < MOST_EVENTS && read_owner(&next, &owner); at = next, row++) {
    if ((row > 0 && owner.process != scanned_process) || !read_total(&next, &text, &count[row], &us[row])) break;
    scanned_process = owner.process;
    name[row] = intern(pool, text.bytes, text.length);
  }
  if (row > 0) OFFER(name), OFFER(count), OFFER(us), send("totals", row);
  return at;
}

/** Sends a run of one process's events, or else of its totals. Gives their end, which is after a comma. */
EXPORT("scanEvents") const char *scan_events(Pool *pool, const char *at, char *end) {
  static int32_t name[MOST_EVENTS], detail[MOST_EVENTS];
  static double threadId[MOST_EVENTS], startUs[MOST_EVENTS], durUs[MOST_EVENTS], bytes[MOST_EVENTS];
  *end = 0;
  scanned_include_pairs = false;
  Owner owner = {};
  static Text details[MOST_EVENTS];
  static int32_t detail_ids[MOST_EVENTS];
  Text last_detail = {"", NONE};
  int32_t row = 0, detail_count = 0;
  bool has_bytes = false;
  for (const char *next = at; row < MOST_EVENTS && read_owner(&next, &owner); at = next, row++) {
    Event event = {.bytes = NONE};
    if ((row > 0 && owner.process != scanned_process) || !read_event(&next, &owner, &event)) break;
    scanned_process = owner.process;
    // A function's passes come one after another.
    bool is_as_last = event.detail.length == last_detail.length && starts_with(event.detail, last_detail);
    if (event.detail.bytes && !is_as_last) details[detail_count++] = last_detail = event.detail;
    detail[row] = event.detail.bytes ? detail_count - 1 : NONE;
    name[row] = intern(pool, event.name.bytes, event.name.length);
    threadId[row] = owner.thread;
    startUs[row] = event.start_us;
    durUs[row] = event.dur_us;
    bytes[row] = event.bytes < 0 ? 0 : event.bytes;
    has_bytes |= event.bytes >= 0;
  }
  if (row == 0) return scan_totals(pool, at);
  intern_all(pool, details, detail_count, detail_ids);
  for (int32_t event = 0; event < row; event++) detail[event] = detail[event] == NONE ? NONE : detail_ids[detail[event]];
  OFFER(name), OFFER(detail), OFFER(threadId), OFFER(startUs), OFFER(durUs);
  if (has_bytes) OFFER(bytes);
  send("events", row);
  return at;
}

EXPORT("scannedProcess") double get_scanned_process(void) { return scanned_process; }

EXPORT("scannedIncludePairs") bool get_scanned_include_pairs(void) { return scanned_include_pairs; }
