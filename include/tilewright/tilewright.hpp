// Tilewright's C++20 API: ownership and exceptions over the C API.
#pragma once

#include <tilewright/tilewright.h>

#include <complex>
#include <cstdint>
#include <memory>
#include <stdexcept>

namespace tilewright {

class Error : public std::runtime_error {
 public:
  explicit Error(tw_status status) : std::runtime_error(tw_last_error()), status_(status) {}
  tw_status status() const noexcept { return status_; }

 private:
  tw_status status_;
};

/// The API's name for an element type.
template <class T>
inline constexpr tw_type type_of = TW_DEFAULT_TYPE;
template <>
inline constexpr tw_type type_of<float> = TW_F32;
template <>
inline constexpr tw_type type_of<double> = TW_F64;
template <>
inline constexpr tw_type type_of<std::complex<float>> = TW_C32;
template <>
inline constexpr tw_type type_of<std::complex<double>> = TW_C64;
template <>
inline constexpr tw_type type_of<std::int8_t> = TW_I8;

/// A matrix at a CUDA pointer or in a cl_mem. `offset` and `stride` count elements.
inline tw_matrix matrix(const void* data, std::int64_t ld, std::int64_t offset = 0, std::int64_t stride = 0) {
  return {const_cast<void*>(data), offset, ld, stride, nullptr};
}

inline tw_scalar scalar(std::complex<double> value) { return {value.real(), value.imag(), {nullptr, 0}}; }

/// C = A B in column-major, ready to adjust and pass to Handle::execute.
inline tw_call gemm(tw_type type, std::int64_t m, std::int64_t n, std::int64_t k, tw_matrix a, tw_matrix b,
                    tw_matrix c) {
  tw_call call = TW_CALL_INIT;
  call.type = type;
  call.m = m;
  call.n = n;
  call.k = k;
  call.a = a;
  call.b = b;
  call.c = c;
  return call;
}

/// B = inverse(A) B for a lower triangle in column-major, likewise.
inline tw_call trsm(tw_type type, std::int64_t m, std::int64_t n, tw_matrix a, tw_matrix b) {
  tw_call call = gemm(type, m, n, 0, a, b, {});
  call.op = TW_TRSM;
  return call;
}

class Handle {
 public:
  /// For the calling thread's current CUDA context.
  static Handle cuda(const tw_options* options = nullptr) {
    tw_handle handle = nullptr;
    check(tw_create_cuda(&handle, options));
    return Handle(handle);
  }

  /// For a cl_context and one cl_device_id in it.
  static Handle opencl(void* context, void* device, const tw_options* options = nullptr) {
    tw_handle handle = nullptr;
    check(tw_create_opencl(&handle, context, device, options));
    return Handle(handle);
  }

  void execute(const tw_call& call) const { check(tw_execute(get(), &call)); }

  /// On a CUDA stream or an OpenCL queue.
  void execute(tw_call call, void* stream) const {
    call.stream = stream;
    execute(call);
  }

  tw_handle get() const noexcept { return handle_.get(); }

 private:
  explicit Handle(tw_handle handle) : handle_(handle, tw_destroy) {}

  static void check(tw_status status) {
    if (status != TW_SUCCESS) throw Error(status);
  }

  std::unique_ptr<tw_handle_s, decltype(&tw_destroy)> handle_;
};

}  // namespace tilewright
