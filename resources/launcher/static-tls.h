/* Under an auditor, glibc sizes a thread's static storage before it has loaded the program's libraries. One that needs more
 * than the spare room, as jemalloc, the sanitisers and rustdoc's do, then fails to load. So before any of its code has run,
 * such a program is started again with the room that it needs. */

enum { SPARE_TLS_BYTES = 1024 };

/* The leading zeros tell it from a setting of the user's. */
#define MORE_TLS "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=0x00"

static struct {
  /* Null once the program's libraries are loaded. */
  const char *path;
  char **words, **environment;
  size_t needed, granted;
} tls;

static void prepare_tls(const char *path, char **words, char **environment) {
  tls.path = strdup(path), tls.words = words, tls.environment = environment;
  for (char **setting = environment; *setting; setting++) {
    if (strncmp(*setting, MORE_TLS, strlen(MORE_TLS)) != 0) continue;
    tls.granted = strtoul(*setting + strlen(MORE_TLS), NULL, 16);
    /* The room comes out of each thread's stack, so the program's children are not to inherit it. */
    strcpy(*setting, "PASSLIGHT_TLS=");
  }
}

static void make_room_for(const char *library) {
  ElfW(Phdr) segment;
  if (!tls.path || find_segment(library, PT_TLS, &segment) != FOUND) return;
  tls.needed += segment.p_memsz + segment.p_align;
  if (tls.needed <= tls.granted + SPARE_TLS_BYTES) return;
  const int count = count_words(tls.environment);
  char *environment[count + 2], setting[sizeof MORE_TLS + 16];
  snprintf(setting, sizeof setting, MORE_TLS "%zx", tls.needed + SPARE_TLS_BYTES);
  memcpy(environment, tls.environment, count * sizeof *environment);
  environment[count] = setting, environment[count + 1] = NULL;
  execve(tls.path, tls.words, environment);
}
