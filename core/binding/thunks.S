/* Thunk i loads the first word of thunk_data[i] into the third floating-point argument, and jumps to
 * the second. It leaves the stack alone, so it serves any signature. */
#include "binding/thunks.h"

#ifdef __x86_64__
#include <cet.h>
#endif

    .text
    .balign 16
    .globl thunk_code
    .hidden thunk_code, thunk_data
    .type thunk_code, %function
thunk_code:
    .cfi_startproc
    .set number, 0
    .rept THUNKS
#ifdef __x86_64__
    endbr64
    movsd thunk_data + 16 * number(%rip), %xmm2
    jmp *thunk_data + 16 * number + 8(%rip)
    .skip 2
#elif defined(__aarch64__)
    adrp x16, thunk_data + 16 * number
    add x16, x16, :lo12:thunk_data + 16 * number
    ldr d2, [x16]
    ldr x16, [x16, 8]
    br x16
#endif
    .set number, number + 1
    .endr
    .cfi_endproc
    .size thunk_code, THUNKS * THUNK_BYTES

    .section .note.GNU-stack, "", %progbits
