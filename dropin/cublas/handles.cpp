#include "cublas/handles.hpp"

#include "common/dropin.hpp"
#include "common/real_symbol.hpp"

namespace tw::cublas {
namespace {

using dropin::RealSymbol;

/// cuBLAS has no getter for a handle's workspace, so we watch the calls that set and drop it.
class Workspaces {
 public:
  static Workspaces& instance() {
    static auto* const workspaces = new Workspaces;
    return *workspaces;
  }

  void set(cublasHandle_t handle, Workspace workspace) {
    const std::lock_guard lock(mutex_);
    by_handle_[handle] = workspace;
  }
  void forget(cublasHandle_t handle) {
    const std::lock_guard lock(mutex_);
    by_handle_.erase(handle);
  }
  Workspace of(cublasHandle_t handle) {
    const std::lock_guard lock(mutex_);
    const auto found = by_handle_.find(handle);
    return found != by_handle_.end() ? found->second : Workspace{};
  }

 private:
  std::mutex mutex_;
  std::map<cublasHandle_t, Workspace> by_handle_;
};

template <class... Args>
cublasStatus_t call_real(RealSymbol& symbol, const void* caller, Args... arguments) {
  auto* const function = symbol.find<cublasStatus_t(Args...)>(caller);
  return function != nullptr ? function(arguments...) : CUBLAS_STATUS_NOT_INITIALIZED;
}

}  // namespace

std::optional<Modes> modes_of(cublasHandle_t handle, const void* caller) {
  static constinit RealSymbol get_pointer_mode("cublasGetPointerMode_v2");
  static constinit RealSymbol get_math_mode("cublasGetMathMode");
  Modes modes;
  if (handle == nullptr ||
      call_real(get_pointer_mode, caller, handle, &modes.pointers) != CUBLAS_STATUS_SUCCESS ||
      call_real(get_math_mode, caller, handle, &modes.math) != CUBLAS_STATUS_SUCCESS)
    return std::nullopt;
  return modes;
}

Placement placement_of(cublasHandle_t handle, const void* caller) {
  static constinit RealSymbol get_stream("cublasGetStream_v2");
  static constinit RealSymbol get_sm_target("cublasGetSmCountTarget");
  cudaStream_t stream = nullptr;
  int sm_target = 0;
  if (call_real(get_stream, caller, handle, &stream) != CUBLAS_STATUS_SUCCESS)
    return {.refusal = "the handle has no stream"};
  call_real(get_sm_target, caller, handle, &sm_target);
  if (sm_target != 0) return {.refusal = "the handle keeps to a part of the GPU"};
  return {stream, Workspaces::instance().of(handle)};
}

TW_EXPORT cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  static constinit RealSymbol real(__func__);
  const cublasStatus_t status = call_real(real, __builtin_return_address(0), handle, workspace, bytes);
  Workspaces::instance().set(handle,
                             status == CUBLAS_STATUS_SUCCESS ? Workspace{workspace, bytes} : Workspace{});
  return status;
}

TW_EXPORT cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  static constinit RealSymbol real(__func__);
  Workspaces::instance().set(handle, {});
  return call_real(real, __builtin_return_address(0), handle, stream);
}

TW_EXPORT cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  static constinit RealSymbol real(__func__);
  Workspaces::instance().forget(handle);
  return call_real(real, __builtin_return_address(0), handle);
}

}  // namespace tw::cublas
