#pragma once

#include "cli/tune_host.hpp"

// The part of `tune -- PROGRAM` for PyTorch's operators. The program's own Python times whole calls with the
// plug-in and without, and the store keeps both times.
namespace tw::cli {

/// Names a file, to which the plug-in appends a JSON line for each kind of call: how to make one again.
constexpr const char* kTorchNotesVariable = "TILEWRIGHT_TORCH_NOTES";

struct TorchCalls {
  dropin::HostTime time;  ///< On a GPU, `threads` and `us` are 0.
  std::string note;
};

/// Removes PyTorch's calls from `times`, and returns at most `most` of them, the costliest first.
std::vector<TorchCalls> take_torch_calls(std::vector<dropin::HostTime>& times, const std::string& notes_file,
                                         std::size_t most);

/// Within the options' budget. Calls on the host go to the first of their devices.
std::vector<HostResult> measure_torch_calls(const std::vector<TorchCalls>& calls,
                                            const TunerOptions& options);

}  // namespace tw::cli
