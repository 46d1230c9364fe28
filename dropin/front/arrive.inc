// The assembly that the fronts share with dropin/dlsym.
//
// Entries and stubs put their number in a spare register and go to `arrive`. That asks
// `tw_front_route(number, return address, integer arguments)` where the call belongs and jumps there, with the
// arguments and the stack as the caller left them.

#include "front/layout.h"

#if defined(__x86_64__)
#include <cet.h>

.macro arrive_as number
  _CET_ENDBR
  mov $\number, %r11d
  jmp arrive
.endm

.macro bind_as number
  _CET_ENDBR
  mov $\number, %edi
  jmp tw_front_bind
.endm

.macro each_argument move
  .set place, 0
  .irp register, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    \move movups, \register
    .set place, place + 16
  .endr
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    \move mov, \register
    .set place, place + 8
  .endr
.endm
.macro save instruction, register
  \instruction %\register, place(%rsp)
.endm
.macro restore instruction, register
  \instruction place(%rsp), %\register
.endm

  .text
arrive:
  .cfi_startproc
  sub $184, %rsp
  .cfi_adjust_cfa_offset 184
  each_argument save
  mov %r11d, %edi
  mov 184(%rsp), %rsi
  lea 128(%rsp), %rdx
  call tw_front_route
  mov %rax, %r11
  each_argument restore
  add $184, %rsp
  .cfi_adjust_cfa_offset -184
  jmp *%r11
  .cfi_endproc

#elif defined(__aarch64__)

.macro arrive_as number
  mov w9, #\number
  b arrive
.endm

.macro bind_as number
  mov w0, #\number
  b tw_front_bind
.endm

.macro each_argument move
  \move q0, q1, [sp]
  \move q2, q3, [sp, #32]
  \move q4, q5, [sp, #64]
  \move q6, q7, [sp, #96]
  \move x0, x1, [sp, #128]
  \move x2, x3, [sp, #144]
  \move x4, x5, [sp, #160]
  \move x6, x7, [sp, #176]
  \move x8, x30, [sp, #192]
.endm

  .text
arrive:
  .cfi_startproc
  sub sp, sp, #208
  .cfi_adjust_cfa_offset 208
  each_argument stp
  .cfi_offset x30, -8
  mov w0, w9
  mov x1, x30
  add x2, sp, #128
  bl tw_front_route
  mov x16, x0
  each_argument ldp
  .cfi_restore x30
  add sp, sp, #208
  .cfi_adjust_cfa_offset -208
  br x16
  .cfi_endproc

#else
#error "The drop-ins need these stubs written for this processor."
#endif

.macro table name
  .balign 64
  .globl \name
  .hidden \name
\name:
.endm

.macro stub_table
table tw_front_stubs
  .set stub, 0
  .rept TW_STUB_COUNT
    arrive_as stub
    .balign TW_STUB_BYTES
    .set stub, stub + 1
  .endr
.endm

// By this note, one front knows another.
  .section .note.tilewright, "a", %note
  .balign 4
  .long 2f - 1f, 0, 0
1:
  .asciz TW_NOTE
2:
  .balign 4

  .section .note.GNU-stack, "", %progbits
