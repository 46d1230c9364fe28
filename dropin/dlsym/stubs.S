// `dlsym` and `dlvsym` go by their return address, so ours must jump to the real ones. C cannot promise that.

#include "front/arrive.inc"

.macro hook name, number
  .globl \name
  .type \name, %function
\name:
  arrive_as \number
  .size \name, . - \name
.endm

  .text
hook dlsym, TW_DLSYM
hook dlvsym, TW_DLVSYM

stub_table
