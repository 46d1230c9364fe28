#include "cublas/handles.hpp"

#include "common/dropin.hpp"

namespace tw::cublas {
namespace {

using dropin::Target;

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

}  // namespace

std::optional<Modes> modes_of(cublasHandle_t handle, const Target& target) {
  Modes modes;
  if (handle == nullptr ||
      call(TW_SIBLING(target, cublasGetPointerMode_v2), handle, &modes.pointers) != CUBLAS_STATUS_SUCCESS ||
      call(TW_SIBLING(target, cublasGetMathMode), handle, &modes.math) != CUBLAS_STATUS_SUCCESS)
    return std::nullopt;
  return modes;
}

Placement placement_of(cublasHandle_t handle, const Target& target) {
  cudaStream_t stream = nullptr;
  int sm_target = 0;
  if (call(TW_SIBLING(target, cublasGetStream_v2), handle, &stream) != CUBLAS_STATUS_SUCCESS)
    return {.refusal = "the handle has no stream"};
  call(TW_SIBLING(target, cublasGetSmCountTarget), handle, &sm_target);
  if (sm_target != 0) return {.refusal = "the handle keeps to a part of the GPU"};
  return {stream, Workspaces::instance().of(handle)};
}

TW_EXPORT cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  const cublasStatus_t status = pass_on(handle, workspace, bytes);
  Workspaces::instance().set(handle,
                             status == CUBLAS_STATUS_SUCCESS ? Workspace{workspace, bytes} : Workspace{});
  return status;
}

TW_EXPORT cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  Workspaces::instance().set(handle, {});
  return pass_on(handle, stream);
}

TW_EXPORT cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  Workspaces::instance().forget(handle);
  return pass_on(handle);
}

}  // namespace tw::cublas
