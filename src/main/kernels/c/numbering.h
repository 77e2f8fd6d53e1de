// Numbers keys from 0, as they first come.
#pragma once
#include "tables.h"

typedef struct {
  /** By number. */
  int64_t *keys;
  /** Open addressing; a slot holds a number plus one. */
  int32_t *slots;
  int32_t size, bits;
} Numbering;

static inline int64_t pair(int32_t high, int32_t low) { return (uint64_t)high << 32 | (uint32_t)low; }

static inline int32_t *slot_of(const Numbering *numbering, int64_t key) {
  uint32_t at = (uint64_t)key * 0x9e3779b97f4a7c15 >> (64 - numbering->bits), mask = (1u << numbering->bits) - 1;
  while (numbering->slots[at] && numbering->keys[numbering->slots[at] - 1] != key) at = (at + 1) & mask;
  return &numbering->slots[at];
}

static void widen(Numbering *numbering) {
  const int64_t *keys = numbering->keys;
  numbering->bits = numbering->bits ? numbering->bits + 2 : 11;
  numbering->slots = ZEROS(int32_t, 1u << numbering->bits);
  numbering->keys = UNSET(int64_t, 1u << (numbering->bits - 1));
  for (int32_t number = 0; number < numbering->size; number++)
    *slot_of(numbering, numbering->keys[number] = keys[number]) = number + 1;
}

static inline int32_t number_of(Numbering *numbering, int64_t key) {
  if (2u * numbering->size + 1 >= 1u << numbering->bits) widen(numbering);
  int32_t *slot = slot_of(numbering, key);
  if (!*slot) numbering->keys[numbering->size] = key, *slot = ++numbering->size;
  return *slot - 1;
}

/** For each node, whether none around it has its number. A node numbered NONE is never outermost. */
static bool *find_outermost(const int32_t *number, int32_t numbers, const int32_t *last_inside, int32_t nodes) {
  bool *is_outermost = UNSET(bool, nodes);
  int32_t *first_free = ZEROS(int32_t, numbers + 1) + 1;
  first_free[NONE] = nodes;
  for (int32_t node = 0; node < nodes; node++) {
    int32_t *from = &first_free[number[node]];
    is_outermost[node] = node >= *from;
    *from = node >= *from ? last_inside[node] + 1 : *from;
  }
  return is_outermost;
}

/** For each node, the last of all that it contains, or itself. */
static int32_t *find_last_inside(const int32_t *parent, int32_t nodes) {
  int32_t *last = ZEROS(int32_t, nodes + 1) + 1;
  for (int32_t node = nodes - 1; node >= 0; node--) {
    last[node] = last[node] > node ? last[node] : node;
    last[parent[node]] = last[parent[node]] > last[node] ? last[parent[node]] : last[node];
  }
  return last;
}
