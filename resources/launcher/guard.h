/* Discards a compile's changes to guarded places, whichever flag or program asks for them. The calls seem to succeed.
 * It works by seccomp's user notification, and guards against accidents, not against a program that means to get past. */
#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/utsname.h>

#include "file-calls.h"
#include "places.h"

struct guard {
  struct places places;
  /* -1 where the system allows no guard. */
  int listener;
  /* Once it is released, `report` has the field `discarded`, with the paths, or is empty if there was no guard. */
  FILE *discarded;
  char *report;
  size_t report_length;
  int discarded_count;
};

#ifdef SECCOMP_IOCTL_NOTIF_ADDFD

static ssize_t read_memory(pid_t pid, uint64_t address, void *into, size_t size) {
  const size_t page = sysconf(_SC_PAGESIZE), left = page - address % page, first = left < size ? left : size;
  /* A read that meets an unmapped page may stop only between its parts. */
  const struct iovec parts[] = {{(char *)(uintptr_t)address, first}, {(char *)(uintptr_t)address + first, size - first}};
  return process_vm_readv(pid, &(struct iovec){into, size}, 1, parts, 2, 0);
}

/* Makes the absolute path that a call names, with its links and dots as they are. */
static int path_of(const struct seccomp_notif *call, struct path_arguments arguments, char path[2 * PATH_MAX]) {
  char name[PATH_MAX], link[64];
  ssize_t length = read_memory(call->pid, call->data.args[arguments.path], name, PATH_MAX);
  if (length <= 0 || !memchr(name, 0, length) || !*name) return 0;
  length = 0;
  if (*name != '/') {
    const int folder = arguments.folder == NONE ? AT_FDCWD : (int)call->data.args[arguments.folder];
    snprintf(link, sizeof link, folder == AT_FDCWD ? "/proc/%d/cwd" : "/proc/%d/fd/%d", call->pid, folder);
    if ((length = readlink(link, path, PATH_MAX - 1)) <= 0 || *path != '/') return 0;
    path[length++] = '/';
  }
  strcpy(path + length, name);
  return 1;
}

/* True, and noted in the report, if the path leads to a guarded place. */
static int discards(struct guard *guard, const char *path, int follows_link) {
  char *place = guarded_place(&guard->places, path, follows_link);
  if (!place) return 0;
  fputs(guard->discarded_count++ ? ",\"" : "\"", guard->discarded);
  /* A name is bytes, and each becomes one character. */
  for (const unsigned char *at = (const unsigned char *)place; *at; at++)
    fprintf(guard->discarded, *at < ' ' || *at > '~' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
  fputc('"', guard->discarded);
  free(place);
  return 1;
}

/* A file without a name, which starts as the guarded one would. */
static int open_stand_in(const struct places *places, const char *path, int flags) {
  char name[PATH_MAX];
  snprintf(name, sizeof name, "%sdiscarded-XXXXXX", places->scratch[0]);
  const int file = mkostemp(name, O_CLOEXEC);
  if (file < 0) return -1;
  unlink(name);
  const int original = (flags & O_WRONLY) || (flags & O_TRUNC) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
  if (original < 0) return file;
  while (sendfile(file, original, NULL, INT_MAX) > 0) continue;
  close(original);
  lseek(file, 0, SEEK_SET);
  return file;
}

static void answer_open(struct guard *guard, const struct seccomp_notif *call, const struct file_call *kind,
                        struct seccomp_notif_resp *reply) {
  uint64_t flags = kind->flags >= 0 ? call->data.args[kind->flags] : O_WRONLY | O_CREAT | O_TRUNC;
  if (kind->flags == IN_STRUCT) read_memory(call->pid, call->data.args[2], &flags, sizeof flags);
  char path[2 * PATH_MAX];
  struct stat facts;
  if (!(flags & WRITING_FLAGS) || !path_of(call, kind->paths[0], path)) return;
  /* A pipe or a device holds nothing, and a call that is bound to fail changes nothing. */
  if (stat(path, &facts) == 0 ? !S_ISREG(facts.st_mode) || (flags & O_EXCL) : !(flags & O_CREAT)) return;
  if (!discards(guard, path, 1)) return;

  const int file = open_stand_in(&guard->places, path, flags);
  struct seccomp_notif_addfd copy = {.id = call->id, .srcfd = file, .newfd_flags = flags & O_CLOEXEC};
  reply->flags = 0;
  reply->val = file < 0 ? -1 : ioctl(guard->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &copy);
  if (reply->val < 0) reply->error = -errno;
  if (file >= 0) close(file);
}

/* Answers one call that is waiting. */
static void answer_call(struct guard *guard) {
  struct seccomp_notif call = {0};
  if (ioctl(guard->listener, SECCOMP_IOCTL_NOTIF_RECV, &call) < 0) return;
  struct seccomp_notif_resp reply = {.id = call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
  const struct file_call *kind = FILE_CALLS;
  while (kind->number != call.data.nr) kind++;

  char path[2 * PATH_MAX];
  if (kind->flags != NONE) answer_open(guard, &call, kind, &reply);
  for (int at = 0; kind->flags == NONE && at < 2 && kind->paths[at].path != NONE; at++)
    if (path_of(&call, kind->paths[at], path) && discards(guard, path, kind->follows_link)) reply.flags = 0;
  ioctl(guard->listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

/* The kernel can hand over a file from 5.9 on. Yama may forbid the reading, and /proc may be another namespace's. */
static int can_guard(pid_t child) {
  static const char mark = 1;
  struct utsname system;
  char seen = 0, self[16] = "";
  return uname(&system) == 0 && strverscmp(system.release, "5.9") >= 0 &&
         read_memory(child, (uintptr_t)&mark, &seen, 1) == 1 && seen == mark &&
         readlink("/proc/self", self, sizeof self - 1) > 0 && atoi(self) == getpid();
}

#else
static void answer_call(struct guard *guard) {}
static int can_guard(pid_t child) { return 0; }
#endif

/* Sends the descriptor, or with -1 receives one. */
static int pass_descriptor(int link, int descriptor) {
  union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
  } control = {{.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
  char byte = 0;
  struct msghdr message = {
      .msg_iov = &(struct iovec){&byte, 1}, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
  if (descriptor >= 0) return sendmsg(link, &message, MSG_NOSIGNAL);
  if (recvmsg(link, &message, MSG_CMSG_CLOEXEC) > 0) memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
  return descriptor;
}

/* As fork. Where it can be, the child is guarded, with all that it starts. */
static pid_t fork_guarded(struct guard *guard) {
  guard->discarded = open_memstream(&guard->report, &guard->report_length);
  guard->listener = -1;
  int link[2];
  if (!*guard->places.scratch || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) < 0) return fork();
  const pid_t child = fork();
  close(link[child == 0]);
  char go = child > 0 && can_guard(child);
  if (child == 0 && read(link[0], &go, 1) == 1 && go) guard->listener = filter_file_calls();
  if (child == 0 && guard->listener >= 0) pass_descriptor(link[0], guard->listener);
  if (child > 0 && send(link[1], &go, 1, MSG_NOSIGNAL) == 1) guard->listener = pass_descriptor(link[1], -1);
  close(link[child != 0]);
  if (guard->listener >= 0) fputs("\"discarded\":[", guard->discarded);
  return child;
}

/* A process that the compile left running can write no file after this. */
static void release_guard(struct guard *guard) {
  if (guard->listener >= 0) {
    close(guard->listener);
    fputs("],", guard->discarded);
  }
  fclose(guard->discarded);
}
