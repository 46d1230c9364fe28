/* Tilewright's C API: BLAS and LAPACK on the caller's CUDA pointers and streams, or OpenCL buffers and
 * queues.
 *
 * The ABI is stable. Enumerators keep their values, and a struct that starts with `size` only grows at its
 * end, with zero meaning "as before". Every function is thread-safe, and none prints, exits or throws. */
#ifndef TILEWRIGHT_TILEWRIGHT_H
#define TILEWRIGHT_TILEWRIGHT_H

#include <stddef.h>
#include <stdint.h>

#define TW_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tw_status {
  TW_SUCCESS = 0,
  TW_INVALID_ARGUMENT = 1,
  TW_UNSUPPORTED = 2, /* valid, but not on this device */
  TW_NO_DEVICE = 3,
  TW_OUT_OF_MEMORY = 4,
  TW_COMPILE_FAILED = 5,
  TW_DEVICE_ERROR = 6,
  TW_STORE_ERROR = 7,
  TW_INTERNAL_ERROR = 8
} tw_status;

/* Struct fields and arguments hold these as int32_t, so that a value out of range is an error, not
 * undefined behaviour. */
enum tw_op {
  TW_GEMM = 0,  /* D = activation(alpha op(A) op(B) + beta C + bias) */
  TW_GEMMT = 1, /* GEMM on the `uplo` triangle of a square C */
  TW_SYMM = 2,
  TW_HEMM = 3,
  TW_SYRK = 4,
  TW_HERK = 5,
  TW_SYR2K = 6,
  TW_HER2K = 7,
  TW_TRMM = 8,
  TW_TRSM = 9,
  TW_TRTRI = 10, /* A = inverse(A), in place */
  /* LAPACK. A solve has an m x m A and an m x n B. All but TW_POTRF are column-major only. */
  TW_POTRF = 11,  /* A = L L' or U' U, in place; writes `info` */
  TW_POTRS = 12,  /* B = inverse(A) B, from that factor */
  TW_POSV = 13,   /* TW_POTRF, then TW_POTRS */
  TW_GETRF = 14,  /* P A = L U, in place; writes `pivots` and `info` */
  TW_GETRS = 15,  /* B = inverse(op(A)) B, from those factors */
  TW_GETRI = 16,  /* B = inverse(A), from those factors, apart from A; writes `info` */
  TW_GESV = 17,   /* TW_GETRF, then TW_GETRS */
  TW_MATINV = 18, /* B = inverse(A) up to order 32, apart from A, which stays as it is; writes `info` */
  /* BLAS levels 1 and 2. docs/vectors.md says which field holds each argument. */
  TW_SWAP = 19,
  TW_SCAL = 20,
  TW_COPY = 21,
  TW_AXPY = 22,
  TW_ROT = 23,
  TW_ROTM = 24,
  TW_ROTG = 25,
  TW_ROTMG = 26,
  TW_DOT = 27,
  TW_DOTU = 28,
  TW_DOTC = 29,
  TW_NRM2 = 30,
  TW_ASUM = 31,
  TW_IAMAX = 32,
  TW_GEMV = 33,
  TW_GBMV = 34,
  TW_SYMV = 35,
  TW_SBMV = 36,
  TW_SPMV = 37,
  TW_HEMV = 38,
  TW_HBMV = 39,
  TW_HPMV = 40,
  TW_TRMV = 41,
  TW_TBMV = 42,
  TW_TPMV = 43,
  TW_TRSV = 44,
  TW_TBSV = 45,
  TW_TPSV = 46,
  TW_GER = 47,
  TW_GERU = 48,
  TW_GERC = 49,
  TW_SYR = 50,
  TW_SPR = 51,
  TW_HER = 52,
  TW_HPR = 53,
  TW_SYR2 = 54,
  TW_SPR2 = 55,
  TW_HER2 = 56,
  TW_HPR2 = 57,
  /* More of LAPACK, column-major only. `x` holds tau or the real values, and its `inc` must be positive. */
  TW_GEQRF = 58, /* A = Q R, in place, with Q as min(m, n) reflectors */
  TW_ORGQR = 59, /* A = the first n columns of Q, from the k reflectors in it; m >= n >= k */
  TW_ORMQR = 60, /* B = op(Q) B, for an m x n B and the k reflectors in A */
  TW_SYEV = 61,  /* A's eigenvalues, ascending; its eigenvectors replace it; writes `info` */
  TW_GESVD = 62  /* A = B diag(x) op(D), with x descending; destroys A; writes `info` */
};

enum tw_type {
  TW_DEFAULT_TYPE = 0, /* for out_type: i32 for i8, bf16 for e4m3, else the input type */
  TW_F16 = 1,
  TW_BF16 = 2,
  TW_TF32 = 3, /* stored as f32, multiplied with 10 or more mantissa bits */
  TW_F32 = 4,
  TW_F64 = 5,
  TW_C32 = 6,
  TW_C64 = 7,
  TW_I8 = 8,
  TW_E4M3 = 9,
  TW_I32 = 10 /* output only */
};

enum tw_layout { TW_COLUMN_MAJOR = 0, TW_ROW_MAJOR = 1 };
enum tw_transpose { TW_NO_TRANS = 0, TW_TRANS = 1, TW_CONJ_TRANS = 2 };
enum tw_side { TW_LEFT = 0, TW_RIGHT = 1 };
enum tw_uplo { TW_LOWER = 0, TW_UPPER = 1 };
enum tw_diag { TW_NON_UNIT = 0, TW_UNIT = 1 };
enum tw_activation { TW_IDENTITY = 0, TW_RELU = 1, TW_GELU = 2 /* the tanh form */ };
enum tw_math {
  TW_MATH_FULL = 0,    /* as accurate as the vendor's default */
  TW_MATH_SPLIT = 1,   /* f32 GEMM may run on split operands at any k */
  TW_MATH_3M = 2,      /* complex GEMM may take three real products for four */
  TW_MATH_PEDANTIC = 3 /* no f32 product runs on split operands, in any operation */
};

enum tw_vectors {
  TW_VECTORS = 0,     /* every eigenvector, or min(m, n) pairs of singular vectors */
  TW_NO_VECTORS = 1,  /* values only */
  TW_FULL_VECTORS = 2 /* singular vectors that fill two square matrices */
};

/* Device memory. */
typedef struct tw_buffer {
  void* data;     /* CUDA: a device pointer. OpenCL: a cl_mem. */
  int64_t offset; /* in elements; in bytes for a workspace */
} tw_buffer;

typedef struct tw_matrix {
  void* data;     /* as in tw_buffer */
  int64_t offset; /* in elements, added to every matrix of a batch */
  int64_t ld;     /* leading dimension */
  int64_t stride; /* elements from one matrix of a batch to the next */
  /* In place of `stride`. CUDA: a device array of `batch` pointers (`data` is then unused).
   * OpenCL: a host array of `batch` int64_t element offsets into `data`, read before the call returns. */
  const void* table;
} tw_matrix;

/* With a negative `inc` the last element comes first in memory, as in BLAS. The rest is as in tw_matrix. */
typedef struct tw_vector {
  void* data;
  int64_t offset;
  int64_t inc; /* elements from one to the next */
  int64_t stride;
  const void* table;
} tw_vector;

typedef struct tw_scalar {
  double real;
  double imag;
  /* Where `data` is set, the value is read on the device instead. It is an f32 for 8- and 16-bit floats and
   * tf32, an i32 for i8, real where BLAS has it real (HERK, HER2K's beta), and else of the call's type. */
  tw_buffer device;
} tw_scalar;

/* One call. Start from TW_CALL_INIT. Sizes and operands are named as in BLAS; what an operation does not
 * have is ignored. */
typedef struct tw_call {
  size_t size; /* sizeof(tw_call) */
  int32_t op;
  int32_t type;
  int32_t out_type; /* of C, D and the bias */
  int32_t layout;
  int32_t trans_a;
  int32_t trans_b;
  int32_t side;
  int32_t uplo;
  int32_t diag;
  int32_t activation;
  int32_t math;
  int32_t reserved; /* zero */
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t batch;
  tw_scalar alpha;
  tw_scalar beta;
  tw_matrix a;
  tw_matrix b;
  tw_matrix c;       /* may be left empty where D is given and beta is 0 */
  tw_matrix d;       /* GEMM's output; left empty, the result replaces C */
  tw_buffer bias;    /* optional: m values for column-major, n for row-major */
  tw_buffer scale_a; /* optional, e4m3 only: one f32 on the device that multiplies A */
  tw_buffer scale_b;
  tw_buffer workspace; /* optional, 256-byte aligned: all the scratch memory that the call may use */
  int64_t workspace_bytes;
  void* stream;          /* CUDA: a CUstream or cudaStream_t. OpenCL: a cl_command_queue. */
  const void* wait_list; /* OpenCL: `wait_count` cl_events to wait for */
  int64_t wait_count;
  void* event; /* OpenCL: where to store a cl_event for the call's end, which the caller releases */
  /* For each matrix of the batch in turn: as in LAPACK, min(m, n) pivots for TW_GETRF and m for the rest. */
  tw_buffer pivots;
  tw_buffer info;      /* an int32_t for each matrix: 0, or the first column that failed, counted from 1 */
  int64_t wide_pivots; /* 1: pivots are int64_t. 0: int32_t. */
  int64_t kl;          /* GBMV: the diagonals below the main one, */
  int64_t ku;          /* and above it */
  tw_vector x;
  tw_vector y;
  tw_buffer result;        /* of a reduction or of ROTMG, for each entry of the batch in turn */
  int32_t vectors;         /* TW_SYEV and TW_GESVD */
  int32_t batch_invariant; /* 1: a column of a GEMM or GEMV has the same bits whatever n and the batch are */
} tw_call;

static inline tw_call tw_call_init(void) {
#ifdef __cplusplus
  tw_call call = {};
#else
  tw_call call = {0};
#endif
  call.size = sizeof(tw_call);
  call.batch = 1;
  call.alpha.real = 1;
  return call;
}
#define TW_CALL_INIT tw_call_init()

typedef struct tw_options {
  size_t size;           /* sizeof(tw_options) */
  const char* store;     /* null: TILEWRIGHT_STORE, else the default store; "": no store */
  int64_t scratch_limit; /* bytes per call; 0: TILEWRIGHT_SCRATCH_MB, else 256 MiB; negative: no scratch */
} tw_options;

/* Owns one context's loaded kernels and scratch. Destroy it before that context, once its calls are done. */
typedef struct tw_handle_s* tw_handle;

/* For the calling thread's current CUDA context, else the primary context of GPU 0. `options` may be null. */
TW_API tw_status tw_create_cuda(tw_handle* handle, const tw_options* options);
/* For a cl_context and one cl_device_id in it. */
TW_API tw_status tw_create_opencl(tw_handle* handle, void* context, void* device, const tw_options* options);
TW_API void tw_destroy(tw_handle handle);

/* Checks the call and enqueues it. On an error in its arguments nothing has been written. */
TW_API tw_status tw_execute(tw_handle handle, const tw_call* call);

/* BLAS-style GEMM in place, with real scalars and no offsets. `type` is that of all three matrices, but for
 * i8 and e4m3, where C has the default output type. */
TW_API tw_status tw_gemm(tw_handle handle, int32_t type, int32_t layout, int32_t trans_a, int32_t trans_b,
                         int64_t m, int64_t n, int64_t k, double alpha, const void* a, int64_t lda,
                         const void* b, int64_t ldb, double beta, void* c, int64_t ldc, void* stream);
/* BLAS-style TRSM with a real alpha: B becomes the X of op(A) X = alpha B, or X op(A) = alpha B. */
TW_API tw_status tw_trsm(tw_handle handle, int32_t type, int32_t layout, int32_t side, int32_t uplo,
                         int32_t trans_a, int32_t diag, int64_t m, int64_t n, double alpha, const void* a,
                         int64_t lda, void* b, int64_t ldb, void* stream);

/* The message for this thread's last failure, valid until its next one. */
TW_API const char* tw_last_error(void);
TW_API const char* tw_status_name(int32_t status);
TW_API const char* tw_version(void);

#ifdef __cplusplus
}
#endif

#endif
