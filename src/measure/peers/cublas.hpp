#pragma once

#include <map>

#include "measure/peers/routes.hpp"

// cuBLAS as the operations' routes see it. Its functions are called by name, so this needs none of its
// headers.
namespace tw::peers {

/// What NVIDIA recommends for Hopper.
constexpr Index kCublasWorkspaceBytes = 32 * kMiB;
/// A loop of calls can win only over a few large matrices.
constexpr Index kLongestLoop = 64;

/// libcublas or libcublasLt, of the toolkit that we were built with.
SharedLibrary open_cublas_library(std::string_view stem);
/// Throws TW_UNSUPPORTED for a case that cuBLAS lacks.
void check_cublas(int status);
/// `13.1.0`, from cublasGetProperty or its like.
std::string cuda_library_version(void* get_property);
/// The `cudaDataType`.
int cuda_type(Type type);

/// Alpha and beta in host memory, in the accumulator's type.
struct HostScalars {
  HostScalars(const Problem& p, const Arguments& arguments)
      : alpha(tw::bind(alpha_argument(p), arguments).value),
        beta(tw::bind(beta_argument(p), arguments).value) {}

  alignas(16) std::array<std::byte, 16> alpha;
  alignas(16) std::array<std::byte, 16> beta;
};

/// Batched routines take tables of pointers only. Those for a strided batch are made at the first call on
/// each operand, which a Trial never records or times.
class PointerTables {
 public:
  PointerTables(Device& device, const Problem& problem) : device_(device), problem_(problem) {}
  const void* of(const Arguments& arguments, Slot slot);

 private:
  Device& device_;
  Problem problem_;
  std::map<void*, Buffer> tables_;
};

/// A handle with its workspace. The device's context must be current for every use.
class Cublas {
 public:
  explicit Cublas(Device& device);

  Device& device() const { return device_; }
  const Buffer& workspace() const { return workspace_; }
  void* symbol(const std::string& name) const { return library_.get<void>(name.c_str()); }

  /// Passes the handle first.
  template <class... Args>
  void call(void* routine, Args... args) const {
    check_cublas(call_c<int>(routine, handle_.get(), args...));
  }

  /// Runs `body` with the handle on the contestant's stream.
  Contestant on_stream(std::function<void(const Arguments&)> body) const;

 private:
  Device& device_;
  SharedLibrary library_;
  Buffer workspace_;
  std::shared_ptr<void> handle_;
};

/// Runs `work` with the device's CUDA context current.
void in_context(Device& device, const std::function<void()>& work);
/// The fastest of the routes that `list` gives, with the context made current around each of its calls.
std::optional<Contestant> fastest_in_context(Device& device, Trial& trial,
                                             const std::function<std::vector<Contestant>()>& list);

}  // namespace tw::peers
