#pragma once

#include <array>
#include <complex>
#include <span>

#include "problem/problem.hpp"

// What a call has beyond its Problem: addresses, scalars and where it runs.
namespace tw {

struct Address {
  void* base = nullptr;  ///< CUDA: a device pointer. OpenCL: a cl_mem.
  Index offset = 0;      ///< Bytes.
  /// A batch found through a table. CUDA: a device array of pointers, which replace `base`.
  /// OpenCL: a host array of element offsets (Index), which add to `offset`.
  const void* table = nullptr;

  bool present() const { return base != nullptr || table != nullptr; }
  Address operator+(Index bytes) const { return {base, offset + bytes, table}; }
};

struct Scalar {
  std::complex<double> value;
  Address device;  ///< Where present, kernels read the value from here instead.

  bool is_zero() const { return !device.present() && value == 0.0; }
};

struct Arguments {
  std::array<Address, kSlotCount> slots;  ///< D is always set where the operation has a C, and may equal it.
  Scalar alpha{1.0};
  Scalar beta{0.0};
  /// Whether Cholesky reports a pivot of NaN, as LAPACK does. Either way the factor is NaN from there on.
  bool reports_nan = true;

  Address& operator[](Slot slot) { return slots[static_cast<std::size_t>(slot)]; }
  const Address& operator[](Slot slot) const { return slots[static_cast<std::size_t>(slot)]; }
};

struct Submission {
  void* stream = nullptr;            ///< A CUstream or a cl_command_queue.
  std::span<void* const> wait_list;  ///< OpenCL events to wait for.
  void** event = nullptr;            ///< Receives an OpenCL event for the end of the call.
  Index workspace_bytes = 0;         ///< The size of the caller's scratch, where Arguments has one.
};

}  // namespace tw
