// The state of the program's cuSOLVER handles and parameters.
#include <mutex>
#include <set>

#include "cublas/cusolver/entry.hpp"

namespace tw::cublas {
namespace {

/// cuSOLVER has no getter for these, so we watch the calls that set and drop them.
struct ChosenAlgorithms {
  static ChosenAlgorithms& instance() {
    static auto* const algorithms = new ChosenAlgorithms;
    return *algorithms;
  }

  std::mutex mutex;
  std::set<std::pair<cusolverDnParams_t, int>> choices;
};

}  // namespace

std::optional<SolverModes> modes_of(cusolverDnHandle_t handle, const dropin::Target& target) {
  if (handle == nullptr) return std::nullopt;
  // Math modes came with CUDA 13, so older headers and libraries lack them.
  constexpr int kDefaultMath = 1;
  int math = kDefaultMath;
  auto* const get_math = target.sibling<cusolverStatus_t(cusolverDnHandle_t, int*)>("cusolverDnGetMathMode");
  if (get_math != nullptr && get_math(handle, &math) != CUSOLVER_STATUS_SUCCESS) return std::nullopt;
  return SolverModes{math == kDefaultMath};
}

Placement placement_of(cusolverDnHandle_t handle, const dropin::Target& target, Placement allowed) {
  cudaStream_t stream = nullptr;
  if (call(TW_SIBLING(target, cusolverDnGetStream), handle, &stream) != CUSOLVER_STATUS_SUCCESS)
    return {.refusal = "the handle has no stream"};
  allowed.stream = stream;
  return allowed;
}

bool has_chosen_algorithm(cusolverDnParams_t params, int function) {
  auto& [mutex, choices] = ChosenAlgorithms::instance();
  const std::lock_guard lock(mutex);
  return choices.contains({params, function});
}

TW_EXPORT cusolverStatus_t cusolverDnSetAdvOptions(cusolverDnParams_t params, cusolverDnFunction_t function,
                                                   cusolverAlgMode_t algorithm) {
  const auto status = pass_on<cusolverStatus_t>(params, function, algorithm);
  if (status != CUSOLVER_STATUS_SUCCESS) return status;
  auto& [mutex, choices] = ChosenAlgorithms::instance();
  const std::lock_guard lock(mutex);
  choices.erase({params, function});
  if (algorithm != CUSOLVER_ALG_0) choices.emplace(params, function);
  return status;
}

TW_EXPORT cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params) {
  const auto real = dropin::current_target().as<decltype(::cusolverDnDestroyParams)>();
  auto& [mutex, choices] = ChosenAlgorithms::instance();
  const std::lock_guard lock(mutex);
  std::erase_if(choices, [params](const auto& choice) { return choice.first == params; });
  return call(real, params);
}

}  // namespace tw::cublas
