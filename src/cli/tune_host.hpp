#pragma once

#include <nlohmann/json_fwd.hpp>

#include "blas/core/host_times.hpp"
#include "store/store.hpp"
#include "tune/tuner.hpp"

// The last part of `tune -- PROGRAM`: its calls on host memory are timed as `run` would make them, through
// the helper, and kept in the store beside the times that the program's own BLAS took.
namespace tw::cli {

struct HostResult {
  dropin::HostTime host;
  std::string device;                ///< Its kind.
  std::optional<double> us;          ///< Copies included.
  double start_us = 0;               ///< Each call's share of starting the helper.
  std::optional<std::string> error;  ///< With neither this nor `us`, the time ran out.
  dropin::Api api = dropin::Api::blas;
  std::optional<double> alone_us;  ///< PyTorch's on a GPU, with no drop-in behind it.

  bool is_taken() const;
};

/// Those that an earlier run had no time for.
void put_unmeasured_first(std::span<HostResult> results, const Store& store);
/// Stores those that were measured. If any is faster, they share `start_us`: what a process pays once.
/// The others get the store's earlier measurement, if it has one.
void keep_results(std::span<HostResult> results, const Store& store, const std::function<double()>& start_us);

/// Uses the first of the options' devices. It starts on no further problem once their budget is spent.
std::vector<HostResult> measure_host_calls(const std::vector<dropin::HostTime>& times,
                                           const TunerOptions& options);

std::string host_table(const std::vector<HostResult>& results);
nlohmann::ordered_json host_json(const std::vector<HostResult>& results);

}  // namespace tw::cli
