/* Which places a compile into scratch must leave alone, and where a path that it names really leads. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct places {
  /* Nothing changes at a path that starts with one of these... */
  char **guarded;
  /* ...unless it starts with one of these. The first takes what is discarded. */
  char **scratch;
};

static int starts_with_any(const char *path, char **starts) {
  for (; *starts; starts++)
    if (strncmp(path, *starts, strlen(*starts)) == 0) return 1;
  return 0;
}

/* As realpath, for an absolute path whose end need not exist. The caller frees it. */
static char *physical(const char *path, int links_left) {
  char *real = links_left > 0 ? realpath(path, NULL) : NULL;
  if (real) return real;
  const char *name = strrchr(path, '/');
  char *parent = strndup(path, name - path), *folder = *parent ? physical(parent, 1) : strdup("");
  char target[PATH_MAX] = "";
  const int is_link = links_left > 0 && readlink(path, target, sizeof target - 1) > 0;
  if (asprintf(&real, "%s%s%s", *target == '/' || !strcmp(folder, "/") ? "" : folder, is_link && *target != '/' ? "/" : "",
               is_link ? target : name) < 0)
    abort();
  free(parent);
  free(folder);
  if (!is_link || links_left == 1) return real;
  char *beyond = physical(real, links_left - 1);
  free(real);
  return beyond;
}

/* Where a change of `path` would land, or NULL if it may. A link that leads out of scratch is guarded too. */
static char *guarded_place(const struct places *places, const char *path, int follows_link) {
  enum { MOST_LINKS = 40 };
  /* These name the compiler's own descriptors, which only it can resolve. */
  if (starts_with_any(path, (char *[]){"/dev/fd/", "/dev/std", "/proc/", NULL})) return NULL;
  char *real = physical(path, follows_link ? MOST_LINKS : 0);
  if (!starts_with_any(real, places->scratch) && (starts_with_any(real, places->guarded) || starts_with_any(path, places->scratch)))
    return real;
  free(real);
  return NULL;
}
