// The assembly that the fronts share with dropin/dlsym.
//
// Entries and stubs put their number in a spare register and go to `arrive`. That asks
// `tw_front_route(number, return address, integer arguments)` where the call belongs and jumps there, with the
// arguments and the stack as the caller left them. A stub first tries its shortcut: see common/shortcut.hpp.

#include "front/layout.h"

#if defined(__x86_64__)
#include <cet.h>

.macro arrive_as number, place=arrive
  _CET_ENDBR
  mov $\number, %r11d
  jmp \place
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

try_shortcut:
  .cfi_startproc
  lea tw_front_shortcuts(%rip), %r10
  .rept TW_SHORTCUT_BYTES / 8
    lea (%r10,%r11,8), %r10
  .endr
  cmpq $0, (%r10)
  je arrive
  // The first seven arguments become an array in the red zone, below the stack pointer.
  .set array, -56
  .set place, array
  .irp register, rdi, rsi, rdx, rcx, r8, r9
    mov %\register, place(%rsp)
    .set place, place + 8
  .endr
  mov 8(%rsp), %rdi
  mov %rdi, place(%rsp)
  mov $1, %esi
  .irp size, 0, 1, 2
    movzbl TW_SHORTCUT_FIRST(%r10), %edi
    lea array+8*\size(%rsp,%rdi,8), %rdi
    cmpb $0, TW_SHORTCUT_BY_ADDRESS(%r10)
    cmovne (%rdi), %rdi
    imul (%rdi), %esi
    jo 2f
    cmp TW_SHORTCUT_LIMIT(%r10), %esi
    ja 2f
    cmpb $\size+1, TW_SHORTCUT_COUNT(%r10)
    je 1f
  .endr
1:
  mov array(%rsp), %rdi
  mov array+8(%rsp), %rsi
  jmp *(%r10)
2:
  mov array(%rsp), %rdi
  mov array+8(%rsp), %rsi
  jmp arrive
  .cfi_endproc

#elif defined(__aarch64__)

.macro arrive_as number, place=arrive
  mov w9, #\number
  b \place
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

try_shortcut:
  .cfi_startproc
  adrp x10, tw_front_shortcuts
  add x10, x10, :lo12:tw_front_shortcuts
  mov w11, #TW_SHORTCUT_BYTES
  umaddl x10, w9, w11, x10
  ldar x16, [x10]
  cbz x16, arrive
  // The first eight arguments become an array on the stack.
  stp x0, x1, [sp, #-64]!
  .cfi_adjust_cfa_offset 64
  stp x2, x3, [sp, #16]
  stp x4, x5, [sp, #32]
  stp x6, x7, [sp, #48]
  ldr w11, [x10, #TW_SHORTCUT_LIMIT]
  ldrb w12, [x10, #TW_SHORTCUT_BY_ADDRESS]
  ldrb w15, [x10, #TW_SHORTCUT_COUNT]
  ldrb w10, [x10, #TW_SHORTCUT_FIRST]
  add x10, sp, x10, lsl #3
  mov w13, #1
1:
  mov x14, x10
  cbz w12, 2f
  ldr x14, [x14]
2:
  ldr w14, [x14]
  umull x13, w13, w14
  cmp x13, x11
  b.hi 3f
  add x10, x10, #8
  sub w15, w15, #1
  cbnz w15, 1b
3:
  add sp, sp, #64
  .cfi_adjust_cfa_offset -64
  b.hi arrive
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
    arrive_as stub, try_shortcut
    .balign TW_STUB_BYTES
    .set stub, stub + 1
  .endr
  .bss
table tw_front_shortcuts
  .zero TW_STUB_COUNT * TW_SHORTCUT_BYTES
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
