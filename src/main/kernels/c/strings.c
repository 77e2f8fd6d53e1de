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

static inline uint64_t mix(uint64_t hash, const char *bytes, uint64_t mask) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  hash = (hash ^ (word & mask)) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

static inline uint32_t hash_of(const char *bytes, int32_t length) {
  uint64_t even = length, odd = 1;
  for (; length >= 16; bytes += 16, length -= 16) even = mix(even, bytes, -1), odd = mix(odd, bytes + 8, -1);
  if (length >= 8) odd = mix(odd, bytes, -1), bytes += 8, length -= 8;
  return mix(even + 3 * odd, bytes, (1ull << 8 * length) - 1) * 0x9e3779b97f4a7c15 >> 32;
}

/** The bytes must be UTF-8, and lie outside the pool. */
EXPORT("intern") int32_t intern(Pool *pool, const char *bytes, int32_t length) {
  if (2 * pool->size >= pool->slot_count) grow(pool);
  uint32_t hash = hash_of(bytes, length), mask = pool->slot_count - 1, at = hash & mask;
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
