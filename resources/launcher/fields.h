/* How Passlight and its launchers talk. A list is its length and then its strings, each ended by a zero byte. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int list_length(char **list) {
  int length = 0;
  while (list[length]) length++;
  return length;
}

static char *read_field(FILE *from) {
  char *field = NULL;
  size_t capacity = 0;
  return getdelim(&field, &capacity, 0, from) > 0 ? field : NULL;
}

/* Gives a list that ends in NULL, or NULL if the other side has gone. */
static char **read_list(FILE *from) {
  char *count = read_field(from);
  if (!count) return NULL;
  const int length = atoi(count);
  free(count);
  char **list = calloc(length + 1, sizeof *list);
  for (int at = 0; at < length; at++)
    if (!(list[at] = read_field(from))) return NULL;
  return list;
}

static void write_list(FILE *to, char **list) {
  fprintf(to, "%d%c", list_length(list), 0);
  for (; *list; list++) fwrite(*list, 1, strlen(*list) + 1, to);
}

static void free_list(char **list) {
  for (char **field = list; *field; field++) free(*field);
  free(list);
}
