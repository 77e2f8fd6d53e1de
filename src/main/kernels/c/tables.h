// A kernel takes arrays in scratch memory, and gives tables of named columns. module.ts is the other side.
#pragma once
#include "memory.h"

typedef struct Scratch {
  struct Scratch *earlier;
  alignas(16) char bytes[];
} Scratch;

static Scratch *last_scratch;

EXPORT("scratch") void *scratch(double bytes) {
  Scratch *block = resize(NULL, sizeof(Scratch) + bytes);
  block->earlier = last_scratch;
  return (last_scratch = block)->bytes;
}

/** Frees all that was taken after `kept`. */
EXPORT("freeScratch") void free_scratch(Scratch *kept) {
  for (Scratch *block; (block = last_scratch) != kept; free(block)) last_scratch = block->earlier;
}

#define UNSET(type, count) ((type *)scratch((double)(count) * sizeof(type)))
#define ZEROS(type, count) ((type *)memset(UNSET(type, count), 0, (count) * sizeof(type)))

static struct Column {
  const char *name;
  const void *cells;
  int32_t cell_bytes;
} columns[16];
static int32_t column_count;

IMPORT("receive") void host_receive(const char *table, int32_t rows, const struct Column *columns, int32_t count);

static void offer(const char *name, const void *cells, int32_t cell_bytes) {
  columns[column_count++] = (struct Column){name, cells, cell_bytes};
}

/** Makes an array of doubles or of 32-bit integers a column of the next table, under its own name. */
#define OFFER(array) offer(#array, array, sizeof *array)

static void send(const char *table, int32_t rows) {
  int32_t count = column_count;
  column_count = 0;
  host_receive(table, rows, columns, count);
}
