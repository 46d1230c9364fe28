/* A program that knows only CLBlast: it computes B = L X, and solves for X again.
 *
 *     cc clblast.c -lclblast -lOpenCL && tilewright run -- ./a.out */
#include "setup.h"

/* After the OpenCL version is set. */
#include <clblast_c.h>

int main(void) {
  struct setup s = set_up();
  check(CLBlastSgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, M, N, M, 1, s.l, 0, M,
                     s.x, 0, M, 0, s.b, 0, M, &s.queue, NULL),
        "CLBlastSgemm");
  check(CLBlastStrsm(CLBlastLayoutColMajor, CLBlastSideLeft, CLBlastTriangleLower, CLBlastTransposeNo,
                     CLBlastDiagonalNonUnit, M, N, 1, s.l, 0, M, s.b, 0, M, &s.queue, NULL),
        "CLBlastStrsm");
  check(CLBlastClearCache(), "CLBlastClearCache");
  return finish(s);
}
