// What the BLAS front holds for the sake of a program's own error handlers.

// These references make the linker export the program's handlers, so that the engine can find them.
__attribute__((weak)) void xerbla_(void);
__attribute__((weak)) void cblas_xerbla(void);
__attribute__((used)) static void (*const handlers[])(void) = {xerbla_, cblas_xerbla};

// While this is set, the reference's `cblas_xerbla` takes positions to be those of the transposed call.
int RowMajorStrg = 0;
