// The OpenCL built-ins that our GPU kernels use, for compiling them with a plain clang that has no ROCm
// device libraries. Launches are one-dimensional. A built-in that is missing here is an error at link time.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define BUILT_IN static inline __attribute__((always_inline, overloadable))

#define get_local_id(dimension) __builtin_amdgcn_workitem_id_x()
#define get_group_id(dimension) ((dimension) == 0 ? __builtin_amdgcn_workgroup_id_x() : 0)
#define get_num_groups(dimension) \
  ((dimension) == 0 ? __builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x() : 1)

BUILT_IN void amdgcn_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#define barrier(fences) amdgcn_barrier()

#define vload_half(offset, pointer) __builtin_load_halff((pointer) + (offset))
#define vstore_half_rte(value, offset, pointer) __builtin_store_halff(value, (pointer) + (offset))

#define fabs __builtin_elementwise_abs
#define fma __builtin_elementwise_fma
#define fmax __builtin_elementwise_max
#define fmin __builtin_elementwise_min
#define max __builtin_elementwise_max
#define min __builtin_elementwise_min
#define sqrt __builtin_elementwise_sqrt

BUILT_IN float amdgcn_exp(float x) { return __builtin_expf(x); }

// LLVM has no double-precision exp for this target: 2^n times a Taylor series in x - n ln 2.
BUILT_IN double amdgcn_exp(double x) {
  const double bounded = x < -800 ? -800 : x > 800 ? 800 : x;
  const double n = __builtin_rint(fmax(bounded, -800.0) * 0x1.71547652b82fep0);
  const double rest = fma(-n, 0x1.abc9e3b39803fp-56, fma(-n, 0x1.62e42fefa39efp-1, bounded));
  double sum = 1;
#pragma unroll
  for (int term = 13; term > 0; --term) sum = fma(sum, rest * (1.0 / term), 1.0);
  return __builtin_ldexp(sum, (int)n);
}
#define exp amdgcn_exp
