#pragma once

#include <memory>

#include "common/job.hpp"
#include "problem/types.hpp"

namespace tw::workloads {

/// Numbers of the run's type in device memory, from some element on.
struct Array {
  std::shared_ptr<void> memory;
  Index size = 0;
  Index first = 0;

  Array from(Index element) const { return {memory, size - element, first + element}; }
};

/// A column-major view of an Array, for GEMM.
struct Factor {
  Array array;
  Index ld = 0;
  Trans trans = Trans::n;
};

/// Enqueues some work.
using Task = std::function<void()>;

/// The chosen device, with a workload's own kernels and the library's GEMM.
class Accelerator {
 public:
  /// `constants` are defined for the kernels, besides the job's parameters.
  explicit Accelerator(const Job& job, const std::map<std::string, Index>& constants = {});
  ~Accelerator();

  Array array(Index size);
  Array input(const std::string& name);
  void write_output(const std::string& name, const Array& array);
  /// `values` is contiguous, and of the run's type.
  void upload(const Array& to, const auto& values) { upload_bytes(to, values.data()); }
  template <class Values>
  Values download(const Array& from) {
    Values values(from.size);
    download_bytes(values.data(), from);
    return values;
  }
  void copy(const Array& to, const Array& from);
  void clear(const Array& array);

  bool is_cpu() const;
  /// How many lanes `kernel` starts for so many items.
  Index lanes_for(Index items) const;
  Task kernel(const std::string& entry, Index items, const std::vector<Array>& arrays);
  /// C = alpha op(A) op(B).
  Task gemm(Index m, Index n, Index k, double alpha, const Factor& a, const Factor& b, const Factor& c);
  /// Adds up the columns of a matrix with as many rows as `sum` has elements, and scales the result.
  Task sum_columns(const Array& matrix, const Array& sum, double factor = 1);

  /// As Job::time, waiting for the device after each run.
  void time(const Task& body);

 private:
  void upload_bytes(const Array& to, const void* from);
  void download_bytes(void* to, const Array& from);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tw::workloads
