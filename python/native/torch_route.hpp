#pragma once

#include "blas/core/host_times.hpp"
#include "common/tally.hpp"
#include "request.hpp"
#include "runtime/handle.hpp"
#include "step.hpp"

// The PyTorch plug-in's native half. `tilewright_torch/_native.py` has the same structs.
namespace tw::python {

/// PyTorch's calls of one operator, with the same options and sizes.
struct TorchRequest {
  const char* variant;  ///< PyTorch's build, the operator and its options: `BUILD/OPERATOR OPTIONS`.
  const Step* steps;
  std::int32_t count;
  std::int32_t main;  ///< The step that stands for the whole call in the store.
  std::int32_t gpu;   ///< Or kHost.
  std::int32_t threads;
  bool is_forced;    ///< Take the calls without a win, to measure them.
  bool may_compile;  ///< In this process.
};

struct Decision {
  dropin::Verdict verdict = dropin::Verdict::taken;
  std::string detail;
};

/// Whether some call of a variant that starts so could be taken, or is to be recorded.
bool is_of_interest(std::string_view variant);
/// What an exception of ours means for a call.
Decision decision_after(const std::exception& error);

/// Decides once who computes such calls, and then runs, counts and logs them. It never changes.
class TorchRoute {
 public:
  explicit TorchRoute(const TorchRequest& request);

  const Decision& decision() const { return decision_; }
  /// The WinnerRecord::device of its measurement.
  const std::string& kind() const { return kind_; }
  /// On a GPU, the caller brings this much to each step.
  Index scratch_bytes() const { return scratch_bytes_; }
  bool is_on_host() const { return gpu_ == kHost; }
  bool is_recorded() const;

  /// Runs one step, and keeps what it ran for this thread's `note_taken`. Returns the kind of device.
  /// Throws an Error.
  std::string run(std::size_t step, const Operands& operands, void* stream) const;
  void note_taken() const;
  void note_forwarded(dropin::Verdict verdict, std::string_view detail) const;
  void note_time(double us) const;

 private:
  Decision decide(const TorchRequest& request);
  Decision prepare_kernels(bool may_compile);
  std::string run_on_host(const Problem& step, const Operands& operands) const;
  void note_problems() const;

  std::vector<Problem> steps_;
  std::vector<Problem> parts_;  ///< The steps, with a driver as its parts.
  Problem main_;
  std::int32_t gpu_;
  int threads_ = 0;  ///< On the host.
  dropin::DeviceTag tag_ = dropin::kUsualDevice;
  std::string kind_;
  Decision decision_;
  std::optional<Winner> win_;
  std::vector<std::shared_ptr<const Prepared>> prepared_;  ///< On a GPU, for each step.
  Index scratch_bytes_ = 0;
};

}  // namespace tw::python
