/* Times what a program waits for once its CUDA context exists: making a handle, one call, and that call's
 * end. Link it to a library from `tilewright build`. Each problem gets a new handle, which loads its kernels
 * anew.
 *
 *     cc first_call.c -I$CUDA_HOME/include -Imylib/include -Lmylib/build -ltilewright -lcuda
 *     ./a.out gemm,bf16,T,N,4096,16,4096,1 trsm,f32,N,N,512,512,0,1     # op,type,trans_a,trans_b,m,n,k,batch
 */
#define _GNU_SOURCE
#include <cuda.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tilewright/tilewright.h>
#include <time.h>

static void require(int holds, const char* cause) {
  if (holds) return;
  fprintf(stderr, "%s\n", cause);
  exit(1);
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int is_nvrtc(struct dl_phdr_info* library, size_t size, void* unused) {
  (void)size;
  (void)unused;
  return strstr(library->dlpi_name, "libnvrtc") != NULL;
}

/* Zeros, with room for any type. */
static tw_matrix new_matrix(int64_t rows, int64_t columns, int64_t batch) {
  const size_t bytes = rows * columns * batch * 16;
  CUdeviceptr address = 0;
  require(cuMemAlloc(&address, bytes) == CUDA_SUCCESS && cuMemsetD8(address, 0, bytes) == CUDA_SUCCESS,
          "the GPU has no room");
  return (tw_matrix){.data = (void*)address, .ld = rows, .stride = rows * columns};
}

static tw_call call_of(const char* text) {
  static const char* const kTypes[] = {"", "f16", "bf16", "tf32", "f32", "f64", "c32", "c64"};
  char op[5], type[5], trans_a = 0, trans_b = 0;
  tw_call call = TW_CALL_INIT;
  require(sscanf(text, "%4[a-z],%4[^,],%c,%c,%ld,%ld,%ld,%ld", op, type, &trans_a, &trans_b, &call.m, &call.n,
                 &call.k, &call.batch) == 8,
          "a problem is op,type,trans_a,trans_b,m,n,k,batch");
  for (int i = TW_F16; i <= TW_C64; ++i) {
    if (strcmp(type, kTypes[i]) == 0) call.type = i;
  }
  call.trans_a = trans_a == 'T';
  call.trans_b = trans_b == 'T';
  if (strcmp(op, "trsm") == 0) {
    call.op = TW_TRSM;
    call.a = new_matrix(call.m, call.m, call.batch);
    call.b = new_matrix(call.m, call.n, call.batch);
    return call;
  }
  call.a = call.trans_a ? new_matrix(call.k, call.m, call.batch) : new_matrix(call.m, call.k, call.batch);
  call.b = call.trans_b ? new_matrix(call.n, call.k, call.batch) : new_matrix(call.k, call.n, call.batch);
  call.c = new_matrix(call.m, call.n, call.batch);
  return call;
}

int main(int argc, char** argv) {
  CUcontext context = NULL;
  require(cuInit(0) == CUDA_SUCCESS && cuDevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS &&
              cuCtxSetCurrent(context) == CUDA_SUCCESS,
          "there is no CUDA device");
  for (int i = 1; i < argc; ++i) {
    const tw_call call = call_of(argv[i]);
    cuCtxSynchronize();

    const double start = milliseconds();
    tw_handle handle = NULL;
    require(tw_create_cuda(&handle, NULL) == TW_SUCCESS, tw_last_error());
    const double created = milliseconds();
    require(tw_execute(handle, &call) == TW_SUCCESS, tw_last_error());
    const double enqueued = milliseconds();
    require(cuCtxSynchronize() == CUDA_SUCCESS, "the call failed on the GPU");
    const double end = milliseconds();
    printf("%-40s %6.2f ms (handle %.2f, call %.2f, wait %.2f)\n", argv[i], end - start, created - start,
           enqueued - created, end - enqueued);

    tw_destroy(handle);
    cuMemFree((CUdeviceptr)call.a.data);
    cuMemFree((CUdeviceptr)call.b.data);
    cuMemFree((CUdeviceptr)call.c.data);
  }
  printf("NVRTC was %s\n", dl_iterate_phdr(is_nvrtc, NULL) ? "loaded" : "never loaded");
  return 0;
}
