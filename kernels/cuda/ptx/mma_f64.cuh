// Hopper's warp-wide f64 multiplies, of a 16 x 4 by a 4 x 8 matrix and of a 16 x 8 by an 8 x 8 one.
// With g = lane / 4 and t = lane % 4, a lane holds A(g + 8 h, t + 4 q) in a[h + 2 q], B(t + 4 q, g) in b[q],
// and C(g + 8 h, 2 t + e) in c[2 h + e].
#include "portable/dialect.h"

FUNCTION void mma_f64(double (&c)[4], const double (&a)[2], const double (&b)[1]) {
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(b[0]));
}

FUNCTION void mma_f64(double (&c)[4], const double (&a)[4], const double (&b)[2]) {
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, "
      "%1, %2, %3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}
