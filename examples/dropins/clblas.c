/* A program that knows only clBLAS: it computes B = L X, and solves for X again.
 *
 *     cc clblas.c -lclBLAS -lOpenCL && tilewright run -- ./a.out */
#include "setup.h"

/* After the OpenCL version is set. */
#include <clBLAS.h>

int main(void) {
  struct setup s = set_up();
  check(clblasSetup(), "clblasSetup");
  check(clblasSgemm(clblasColumnMajor, clblasNoTrans, clblasNoTrans, M, N, M, 1, s.l, 0, M, s.x, 0, M, 0, s.b,
                    0, M, 1, &s.queue, 0, NULL, NULL),
        "clblasSgemm");
  check(clblasStrsm(clblasColumnMajor, clblasLeft, clblasLower, clblasNoTrans, clblasNonUnit, M, N, 1, s.l, 0,
                    M, s.b, 0, M, 1, &s.queue, 0, NULL, NULL),
        "clblasStrsm");
  clblasTeardown();
  return finish(s);
}
