// All that differs between fronts: the names that one serves, and the code that catches their calls.
//
// A name has an entry, which is what the file exports, and behind it an IFUNC resolver. A resolver hands out a
// stub.

#include "front/arrive.inc"

.macro served name
  .globl \name
  .type \name, %function
\name:
  arrive_as (TW_STUB_COUNT+name_count)
  .balign TW_STUB_BYTES
  bind_as name_count
  .balign TW_STUB_BYTES
  .size \name, . - \name
  .pushsection .rodata
  .asciz "\name"
  .balign TW_NAME_BYTES
  .popsection
  .set name_count, name_count + 1
.endm

  .section .rodata
table tw_front_libraries
  .asciz TW_LIBRARIES
  .byte 0
table tw_front_names

  .text
  .set name_count, 0
table tw_front_entries
#define TW_SERVED(name) served name
#include TW_NAMES

stub_table
