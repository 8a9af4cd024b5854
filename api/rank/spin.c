/* Counted code calls here from a loop that only a change of memory can end, without knowing that it makes a call. */
#include "api/rank/spin.h"

#include "api/rank/client.h"

#ifdef __x86_64__

#include <sys/platform/x86.h>

/* The caller has saved the flags and stepped over its red zone. The vector registers are saved as the system would. */
/* clang-format off */
__asm__(".text; .type spin_entry, @function; spin_entry:\n"
        "push %rbp; mov %rsp, %rbp\n"
        "push %rax; push %rcx; push %rdx; push %rsi; push %rdi; push %r8; push %r9; push %r10; push %r11\n"
        "sub $2688, %rsp; and $-64, %rsp\n"
        "lea 512(%rsp), %rdi; mov $8, %ecx; xor %eax, %eax; rep stosq\n"
        "mov $0xe7, %eax; xor %edx, %edx; xsave (%rsp)\n"
        "call rs_client_spin\n"
        "mov $0xe7, %eax; xor %edx, %edx; xrstor (%rsp)\n"
        "lea -72(%rbp), %rsp\n"
        "pop %r11; pop %r10; pop %r9; pop %r8; pop %rdi; pop %rsi; pop %rdx; pop %rcx; pop %rax; pop %rbp; ret\n"
        ".size spin_entry, . - spin_entry\n");
/* clang-format on */

void rs_catch_spins(void) {
    if (CPU_FEATURE_ACTIVE(AVX)) /* and so xsave; libc knows, and asking again is slow in a virtual machine */
        __asm__ volatile("lea spin_entry(%%rip), %%rax; mov %%rax, %%fs:%c0" : : "i"(RS_SPIN_HOOK_OFFSET) : "rax");
}

#else

void rs_catch_spins(void) {}

#endif
