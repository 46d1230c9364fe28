// The few words in which OpenCL C and CUDA C++ differ, so that one kernel file serves both.
// `src/device/launch.hpp` is the host's side of MATRIX and SCALAR.

#ifdef __OPENCL_VERSION__

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef long Index;

#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define KERNEL_WITH_RESIDENTS(threads, blocks) KERNEL(threads)
#define FUNCTION static inline __attribute__((always_inline))
// PoCL compiles a kernel's body three times over, but a function that it calls only once.
#define WHOLE_TASK static __attribute__((noinline))
#define GLOBAL __global
#define SHARED __local  // declares an array that a block shares
#define LARGE_SHARED(Type, name) __local Type name
#define LOCAL __local  // points into one

#define thread_index() ((int)get_local_id(0))
// Blocks lie along one of two dimensions: see `grid_dimension` in src/device/opencl/pocl.hpp.
#define block_index() ((Index)(get_group_id(0) + get_group_id(2)))
#define block_count() ((Index)(get_num_groups(0) * get_num_groups(2)))
#define sync_block() barrier(CLK_LOCAL_MEM_FENCE)
#define sync_global() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)  // also orders global memory
#define await_previous_kernel()
#define fetch_ahead(address) ((void)0)

#define MATRIX(x) \
  GLOBAL char *x##_base, Index x##_offset, GLOBAL const Index *x##_table, Index x##_ld, Index x##_stride
#define matrix_at(T, x, entry) \
  ((GLOBAL T*)(x##_base + x##_offset) + (x##_table ? x##_table[entry] : (entry)*x##_stride))
#define ld_of(x) x##_ld
#define is_present(x) (x##_base != 0)

#define SCALAR(x) Value x##_value, GLOBAL const char *x##_base, Index x##_offset, int x##_flags
#define scalar_of(x) (x##_base ? read_scalar(x##_base + x##_offset, x##_flags) : x##_value)

#else

typedef long long Index;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long long ulong;

#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
// Leaves registers for so many blocks on a multiprocessor.
#define KERNEL_WITH_RESIDENTS(threads, blocks) extern "C" __global__ void __launch_bounds__(threads, blocks)
#define FUNCTION __device__ __forceinline__
#define GLOBAL
#define SHARED __shared__
// More than 48 KiB cannot be declared, so the launch brings the bytes.
#define LARGE_SHARED(Type, name)                       \
  extern __shared__ __align__(16) char name##_bytes[]; \
  Type& name = *reinterpret_cast<Type*>(name##_bytes)
#define LOCAL

#define thread_index() ((int)threadIdx.x)
#define block_index() ((Index)blockIdx.x)
#define block_count() ((Index)gridDim.x)
#define sync_block() __syncthreads()
#define sync_global() __syncthreads()
#define as_float(bits) __uint_as_float(bits)
#define as_uint(value) __float_as_uint(value)

// From sm_90 on a kernel may start while the one before it still runs. Every kernel must call this before it
// touches global memory; it then lets the next one start likewise.
FUNCTION void await_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Starts to bring the line at this address as far as the L2 cache.
FUNCTION void fetch_ahead(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

struct MatrixParameter {
  char* base;
  char* const* table;
  Index offset;  // bytes to add to a table's entry
  Index ld;
  Index stride;
};
#define MATRIX(x) const MatrixParameter x
// The compiler cannot see where a table's pointers lead, and would use the slower generic loads and stores.
template <class T>
FUNCTION T* in_global_memory(T* pointer) {
  return (T*)__cvta_global_to_generic((size_t)pointer);
}
#define matrix_at(T, x, entry) \
  in_global_memory(x.table ? (T*)(x.table[entry] + x.offset) : (T*)x.base + (entry)*x.stride)
#define ld_of(x) x.ld
#define is_present(x) (x.base != 0)

template <class T>
struct alignas(16) ScalarParameter {
  T value;
  alignas(16) const char* address;
  int flags;
};
#define SCALAR(x) const ScalarParameter<Value> x
#define scalar_of(x) (x.address ? read_scalar(x.address, x.flags) : x.value)

#endif

#define UNROLL _Pragma("unroll")
