// A pool gives each distinct string a number.
#pragma once
#include "memory.h"

typedef struct {
  uint32_t offset;
  /** What other kernels have found out about the string, each plus one, and 0 until then. */
  int32_t demangled, family, dictionary_index;
} Entry;

/** Open addressing. A slot is free while its `id` is 0, so ids are kept plus one. */
typedef struct {
  /** The offset repeats the entry's, which spares a lookup one miss of the cache. */
  uint32_t hash, offset;
  int32_t id;
} Slot;

typedef struct {
  /** Each string after its length in four bytes, as Parquet lists them. */
  Buffer list;
  Entry *entries;
  Slot *slots;
  int32_t size, slot_count;
} Pool;

static void grow(Pool *pool) {
  int32_t slot_count = pool->slot_count ? 2 * pool->slot_count : 16;
  pool->entries = resize(pool->entries, 0.5 * slot_count * sizeof(Entry));
  Slot *slots = resize(NULL, 1.0 * slot_count * sizeof(Slot));
  memset(slots, 0, slot_count * sizeof(Slot));
  for (const Slot *old = pool->slots; old < pool->slots + pool->slot_count; old++) {
    if (!old->id) continue;
    uint32_t at = old->hash & (slot_count - 1);
    while (slots[at].id) at = (at + 1) & (slot_count - 1);
    slots[at] = *old;
  }
  free(pool->slots);
  pool->slots = slots;
  pool->slot_count = slot_count;
}

EXPORT("newPool") Pool *new_pool(void) {
  Pool *pool = resize(NULL, sizeof(Pool));
  *pool = (Pool){};
  grow(pool);
  return pool;
}

EXPORT("freePool") void free_pool(Pool *pool) {
  free(pool->list.bytes);
  free(pool->entries);
  free(pool->slots);
  free(pool);
}

static inline Text listed_at(const Pool *pool, uint32_t offset) {
  Text text = {pool->list.bytes + offset + 4, 0};
  memcpy(&text.length, text.bytes - 4, 4);
  return text;
}

/** Good until the pool's next string is added. */
static inline Text text_of(const Pool *pool, int32_t id) { return listed_at(pool, pool->entries[id].offset); }

/** As in XXH3, no block's product waits for that of the block before. */
static inline v128_t absorb(v128_t sum, v128_t block, v128_t key) {
  v128_t keyed = wasm_v128_xor(block, key);
  v128_t product = wasm_u64x2_extmul_low_u32x4(keyed, wasm_i64x2_shuffle(keyed, keyed, 1, 0));
  return wasm_i64x2_add(wasm_i64x2_add(sum, block), product);
}

static inline uint32_t hash_of(const char *bytes, int32_t length) {
  static const uint64_t STEP[] = {0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f}, ONES_THEN_ZEROS[] = {-1, -1, 0, 0};
  v128_t step = wasm_v128_load(STEP), key = step, sum = wasm_i64x2_splat(length);
  for (; length > 16; bytes += 16, length -= 16, key = wasm_i64x2_add(key, step))
    sum = absorb(sum, wasm_v128_load(bytes), key);
  v128_t rest = wasm_v128_and(wasm_v128_load(bytes), wasm_v128_load((const char *)ONES_THEN_ZEROS + 16 - length));
  sum = absorb(sum, rest, key);
  uint64_t hash = wasm_u64x2_extract_lane(sum, 0) * STEP[0] ^ wasm_u64x2_extract_lane(sum, 1) * STEP[1];
  return (hash ^ hash >> 32) * STEP[0] >> 32;
}

/** The bytes must be UTF-8, and lie outside the pool. */
static inline int32_t intern_hashed(Pool *pool, const char *bytes, int32_t length, uint32_t hash) {
  if (2 * pool->size >= pool->slot_count) grow(pool);
  uint32_t mask = pool->slot_count - 1, at = hash & mask;
  for (; pool->slots[at].id; at = (at + 1) & mask) {
    if (pool->slots[at].hash != hash) continue;
    Text known = listed_at(pool, pool->slots[at].offset);
    if (known.length == length && are_equal(known.bytes, bytes, length)) return pool->slots[at].id - 1;
  }
  char *to = reserve(&pool->list, 4 + length);
  memcpy(to, &length, 4);
  copy(to + 4, bytes, length);
  pool->entries[pool->size] = (Entry){.offset = pool->list.length};
  pool->slots[at] = (Slot){hash, pool->list.length, ++pool->size};
  pool->list.length += 4 + length;
  return pool->size - 1;
}

EXPORT("intern") int32_t intern(Pool *pool, const char *bytes, int32_t length) {
  return intern_hashed(pool, bytes, length, hash_of(bytes, length));
}

/** In a large pool most lookups miss the cache twice. Loading ahead in tight loops lets those misses overlap. */
static void intern_all(Pool *pool, const Text *texts, int32_t count, int32_t *ids) {
  enum { AT_ONCE = 32, LINE_BYTES = 64 };
  for (; count > 0; texts += AT_ONCE, ids += AT_ONCE, count -= AT_ONCE) {
    int32_t some = count < AT_ONCE ? count : AT_ONCE;
    uint32_t hashes[AT_ONCE], offsets[AT_ONCE];
    for (int32_t at = 0; at < some; at++) hashes[at] = hash_of(texts[at].bytes, texts[at].length);
    for (int32_t at = 0; at < some; at++) offsets[at] = pool->slots[hashes[at] & (pool->slot_count - 1)].offset;
    char sum = 0;
    for (int32_t at = 0; at < some; at++)
      if (offsets[at] + 3 * LINE_BYTES < pool->list.length)
        for (int line = 0; line < 3; line++) sum += pool->list.bytes[offsets[at] + line * LINE_BYTES];
    [[maybe_unused]] volatile char kept = sum;
    for (int32_t at = 0; at < some; at++) ids[at] = intern_hashed(pool, texts[at].bytes, texts[at].length, hashes[at]);
  }
}

/** Interns each string of another pool's list. */
EXPORT("internList") void intern_list(Pool *pool, const char *list, int32_t count, int32_t *ids) {
  for (int32_t index = 0, length; index < count; index++, list += 4 + length) {
    memcpy(&length, list, 4);
    ids[index] = intern(pool, list + 4, length);
  }
}

EXPORT("poolSize") int32_t pool_size(const Pool *pool) { return pool->size; }

/** Where the string's length stands. For the id after the last, that is the end of the list. */
EXPORT("addressOf") const char *address_of(const Pool *pool, int32_t id) {
  return pool->list.bytes + (id < pool->size ? pool->entries[id].offset : pool->list.length);
}
