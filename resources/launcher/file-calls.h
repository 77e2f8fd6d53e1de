/* The system calls that change a file by its path, and the filter that hands them to the guard. */
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__) && !defined(__ILP32__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

enum { NONE = -1, CREATES = -2, IN_STRUCT = -3 };
enum { WRITING_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC };

struct path_arguments {
  int folder, path;
};

/* `flags` and `paths` are numbers of arguments. A call with `flags` opens its file. */
struct file_call {
  int number, flags;
  struct path_arguments paths[2];
  int follows_link;
};

#define AT(folder, path) {{folder, path}, {NONE, NONE}}

static const struct file_call FILE_CALLS[] = {
    {SYS_openat, 2, AT(0, 1), 1},
    {SYS_unlinkat, NONE, AT(0, 1), 0},
    {SYS_mkdirat, NONE, AT(0, 1), 0},
    {SYS_mknodat, NONE, AT(0, 1), 0},
    {SYS_symlinkat, NONE, AT(1, 2), 0},
    {SYS_linkat, NONE, AT(2, 3), 0},
    {SYS_renameat, NONE, {{2, 3}, {0, 1}}, 0},
    {SYS_renameat2, NONE, {{2, 3}, {0, 1}}, 0},
    {SYS_truncate, NONE, AT(NONE, 0), 1},
    {SYS_fchmodat, NONE, AT(0, 1), 1},
    {SYS_fchownat, NONE, AT(0, 1), 1},
    {SYS_utimensat, NONE, AT(0, 1), 1},
    /* openat2 and fchmodat2, which older headers do not name. */
    {437, IN_STRUCT, AT(0, 1), 1},
    {452, NONE, AT(0, 1), 1},
#ifdef SYS_open
    {SYS_open, 1, AT(NONE, 0), 1},
    {SYS_creat, CREATES, AT(NONE, 0), 1},
    {SYS_unlink, NONE, AT(NONE, 0), 0},
    {SYS_rmdir, NONE, AT(NONE, 0), 0},
    {SYS_mkdir, NONE, AT(NONE, 0), 0},
    {SYS_mknod, NONE, AT(NONE, 0), 0},
    {SYS_symlink, NONE, AT(NONE, 1), 0},
    {SYS_link, NONE, AT(NONE, 1), 0},
    {SYS_rename, NONE, {{NONE, 1}, {NONE, 0}}, 0},
    {SYS_chmod, NONE, AT(NONE, 0), 1},
    {SYS_chown, NONE, AT(NONE, 0), 1},
    {SYS_utime, NONE, AT(NONE, 0), 1},
    {SYS_utimes, NONE, AT(NONE, 0), 1},
#endif
};

enum { FILE_CALL_COUNT = sizeof FILE_CALLS / sizeof *FILE_CALLS };

/* Filters this process and all that it starts. Gives the descriptor on which their calls come, or -1. */
static int filter_file_calls(void) {
#ifdef OWN_ARCHITECTURE
  struct sock_filter steps[5 + 5 * FILE_CALL_COUNT] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCHITECTURE, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
  };
  unsigned short count = 4;
  for (const struct file_call *call = FILE_CALLS; call < FILE_CALLS + FILE_CALL_COUNT; call++) {
    steps[count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call->number, 0, call->flags < 0 ? 1 : 4);
    /* A compile opens thousands of files to read, and none of those may wait. */
    if (call->flags >= 0) {
      steps[count++] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * call->flags);
      steps[count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, WRITING_FLAGS, 1, 0);
      steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    }
    steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
  }
  steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  /* Without SPEC_ALLOW, kernels before 5.16 slow a filtered process down with their Spectre mitigations. */
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                   &(struct sock_fprog){count, steps});
#endif
  return -1;
}
