/*
 * usage: deny perf|ptrace|both|docker|bpf COMMAND... Runs it with those calls refused, as
 * containers do. Docker 20 refuses perf_event_open and process_vm_readv.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	unsigned first = strcmp(argv[1], "ptrace") ? SYS_perf_event_open : SYS_ptrace;
	unsigned second = strcmp(argv[1], "perf") ? SYS_ptrace : SYS_perf_event_open;
	if (strcmp(argv[1], "docker") == 0)
		second = SYS_process_vm_readv;
	if (strcmp(argv[1], "bpf") == 0)
		first = second = SYS_bpf;
	struct sock_filter code[] = {
	        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, first, 2, 0),
	        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, second, 1, 0),
	        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
	};
	struct sock_fprog filter = {sizeof(code) / sizeof(*code), code};
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) < 0)
		return 2;
	execvp(argv[2], argv + 2);
	return 2;
}
