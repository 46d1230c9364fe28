// Shared memory by 32-bit address: asynchronous copies into it, and 8 x 8 matrices in and out of it.
#include "portable/dialect.h"

extern __shared__ __align__(1024) char dynamic_shared[];

FUNCTION uint shared_address(const void* pointer) { return (uint)__cvta_generic_to_shared(pointer); }

// BYTES of memory that move in one access.
template <int BYTES>
struct alignas(BYTES) Chunk {
  uint words[BYTES / 4];
};
template <>
struct Chunk<2> {
  ushort half;
};

template <int BYTES>
FUNCTION void copy_async(uint to, const void* from) {
  if constexpr (BYTES == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
  } else if constexpr (BYTES >= 4) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(BYTES) : "memory");
  } else {  // too narrow for cp.async
    asm volatile("st.shared.u16 [%0], %1;" ::"r"(to), "h"(*(const ushort*)from));
  }
}

// Copies `valid` of BYTES bytes and fills the rest with zeros.
template <int BYTES>
FUNCTION void copy_async(uint to, const void* from, int valid) {
  if constexpr (BYTES == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(valid) : "memory");
  } else if constexpr (BYTES >= 4) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to), "l"(from), "n"(BYTES), "r"(valid)
                 : "memory");
  } else {
    const ushort value = valid > 0 ? *(const ushort*)from : 0;
    asm volatile("st.shared.u16 [%0], %1;" ::"r"(to), "h"(value));
  }
}

FUNCTION void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int STILL_PENDING>
FUNCTION void await_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(STILL_PENDING) : "memory");
}

// Four or two 8 x 8 matrices of 16-bit values. Lane l gives the address of row l % 8 of matrix l / 8.
template <bool TRANSPOSE>
FUNCTION void load_matrices(uint& m0, uint& m1, uint& m2, uint& m3, uint row) {
  if constexpr (TRANSPOSE) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m0), "=r"(m1), "=r"(m2), "=r"(m3)
                 : "r"(row)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(m0), "=r"(m1), "=r"(m2), "=r"(m3)
                 : "r"(row)
                 : "memory");
  }
}

template <bool TRANSPOSE>
FUNCTION void load_matrices(uint& m0, uint& m1, uint row) {
  if constexpr (TRANSPOSE) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(m0), "=r"(m1)
                 : "r"(row)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                 : "=r"(m0), "=r"(m1)
                 : "r"(row)
                 : "memory");
  }
}

// The other way (sm_90).
template <bool TRANSPOSE>
FUNCTION void store_matrices(uint row, uint m0, uint m1) {
  if constexpr (TRANSPOSE) {
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1, %2};" ::"r"(row), "r"(m0), "r"(m1)
                 : "memory");
  } else {
    asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};" ::"r"(row), "r"(m0), "r"(m1)
                 : "memory");
  }
}
