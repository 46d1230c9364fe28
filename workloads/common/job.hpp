#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "common/numbers.hpp"

namespace tw::workloads {

/// The exit status that makes the harness skip an implementation.
constexpr int kSkipped = 77;

/// What the harness asks of one implementation. Every array is a file of numbers of the run's type.
class Job {
 public:
  Job(std::string workload, std::string folder);

  const std::string& workload() const { return workload_; }
  const std::string& folder() const { return folder_; }
  bool is_double() const { return is_double_; }
  const std::map<std::string, Index>& parameters() const { return parameters_; }
  Index operator[](const std::string& parameter) const { return parameters_.at(parameter); }

  template <class Real>
  Numbers<Real> input(const std::string& name) const;
  void write_output(const std::string& name, const auto& values) const {
    write("WORKLOAD_OUTPUTS", name + ".bin", std::as_bytes(std::span(values)));
  }
  /// Runs `body` once to warm up, and then as often as asked, with a clock.
  void time(const std::function<void()>& body) const;

  // For the reference.
  /// Each call gives a sequence of its own.
  Uniform uniform(double least, double most, double grid = 0) { return {seeds_++, least, most, grid}; }
  void write_input(const std::string& name, const auto& values) const {
    write("WORKLOAD_INPUTS", name + ".bin", std::as_bytes(std::span(values)));
  }
  /// Draws and writes an input.
  template <class Real>
  Numbers<Real> make_input(const std::string& name, Index count, double least, double most, double grid = 0);
  /// For the roofline: the operations, and the numbers that must be read or written.
  void write_work(double flops, double elements) const;

 private:
  static void write(const char* folder_variable, const std::string& name, std::span<const std::byte> bytes);

  std::string workload_;
  std::string folder_;
  bool is_double_;
  std::map<std::string, Index> parameters_;
  std::uint64_t seeds_ = 0;
};

/// A workload's versions by name: `reference`, `openmp` and `device`.
using Versions = std::map<std::string, void (*)(Job&)>;

template <template <class> class Workload>
Versions versions_of(bool is_double) {
  const auto of = []<class Typed>(Typed) -> Versions {
    return {{"reference", Typed::reference}, {"openmp", Typed::openmp}, {"device", Typed::device}};
  };
  return is_double ? of(Workload<double>{}) : of(Workload<float>{});
}

}  // namespace tw::workloads
