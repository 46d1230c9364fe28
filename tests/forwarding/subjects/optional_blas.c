// A library that uses a BLAS only where the program has one.
#include <stddef.h>
#include <stdio.h>

void cblas_dgemm(void) __attribute__((weak));

void probe(void) { printf(cblas_dgemm != NULL ? "present " : "absent "); }
