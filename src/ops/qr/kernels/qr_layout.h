// The parameters and shared memory of the QR kernels. Both the kernels and their families include this.

// GEQRF or ORGQR in place, with k reflectors.
#define QR_PARAMETERS MATRIX(a), MATRIX(tau), Index m, Index n, Index k, Index batch

// ORMQR, where each task takes a strip of `width` columns of B. With `adjoint` it applies Q' and not Q.
#define ORMQR_PARAMETERS \
  MATRIX(a), MATRIX(tau), MATRIX(b), Index m, Index n, Index k, Index batch, Index width, Index adjoint
