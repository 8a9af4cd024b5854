/* Runs a command with process_vm_readv and process_vm_writev forbidden, as some containers do.
 * -DFORBIDDEN=SYS_name forbids that call instead. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef FORBIDDEN
enum { FIRST = FORBIDDEN, SECOND = FORBIDDEN };
#else
enum { FIRST = SYS_process_vm_readv, SECOND = SYS_process_vm_writev };
#endif

int main(int argc, char **argv) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FIRST, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SECOND, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (argc < 2 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        return 77;
    return execvp(argv[1], argv + 1);
}
