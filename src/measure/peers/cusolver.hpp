#pragma once

#include "measure/peers/cublas.hpp"

namespace tw::peers {

/// A cuSOLVER handle, and cuBLAS's for the batched factorizations that live there. The device's context must
/// be current for every use.
class Cusolver {
 public:
  explicit Cusolver(Device& device);

  Cublas& cublas() { return cublas_; }
  Device& device() const { return cublas_.device(); }
  void* symbol(const std::string& name) const { return library_.get<void>(name.c_str()); }
  /// The default `cusolverDnParams_t`, for the X routines.
  void* parameters() const { return parameters_.get(); }

  /// Passes the handle first.
  template <class... Args>
  void call(void* routine, Args... args) const {
    check_status(call_c<int>(routine, handle_.get(), args...));
  }

  /// Runs `body` with the handle on the contestant's stream.
  Contestant on_stream(std::function<void(const Arguments&)> body) const;

 private:
  static void check_status(int status);

  Cublas cublas_;
  SharedLibrary library_;
  std::shared_ptr<void> handle_;
  std::shared_ptr<void> parameters_;
};

}  // namespace tw::peers
