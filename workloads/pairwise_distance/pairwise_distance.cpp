#include <cmath>

#include "common/accelerator.hpp"

namespace tw::workloads {
namespace {

template <class Real>
struct PairwiseDistance {
  static void reference(Job& job) {
    const Index count = job["points"];
    const auto first = job.make_input<Real>("first", 3 * count, 0, 1, 0x1p-10);
    const auto second = job.make_input<Real>("second", 3 * count, 0, 1, 0x1p-10);
    Numbers<Real> distances(count * count);
#pragma omp parallel for
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < count; ++j)
        distances[i * count + j] = std::sqrt(squared_distance<double, 3>(&first[3 * i], &second[3 * j]));
    }
    job.write_output("distances", distances);
    job.write_work(9.0 * count * count, 1.0 * count * (count + 6));
  }

  TW_VECTORISED static void measure_row(const Real* point, const Numbers<Real>& others, Real* row) {
    const Index count = std::ssize(others) / 3;
#pragma omp simd
    for (Index j = 0; j < count; ++j) row[j] = std::sqrt(squared_distance<Real, 3>(point, &others[3 * j]));
  }

  static void openmp(Job& job) {
    const Index count = job["points"];
    const auto first = job.input<Real>("first");
    const auto second = job.input<Real>("second");
    Numbers<Real> distances(count * count);
    job.time([&] {
#pragma omp parallel for
      for (Index i = 0; i < count; ++i) measure_row(&first[3 * i], second, &distances[i * count]);
    });
    job.write_output("distances", distances);
  }

  static void device(Job& job) {
    constexpr Index kExtended = 8;
    const Index count = job["points"];
    Accelerator device(job, {{"EXTENDED", kExtended}});
    const Array rows = device.array(kExtended * count);
    const Array columns = device.array(kExtended * count);
    const Array distances = device.array(count * count);
    const Task extend =
        device.kernel("extend_points", count, {device.input("first"), device.input("second"), rows, columns});
    const Task multiply = device.gemm(count, count, kExtended, 1, {columns, kExtended, Trans::t},
                                      {rows, kExtended}, {distances, count});
    const Task take_roots = device.kernel("take_roots", distances.size, {distances});
    device.time([&] {
      extend();
      multiply();
      take_roots();
    });
    device.write_output("distances", distances);
  }
};

}  // namespace

Versions pairwise_distance(bool is_double) { return versions_of<PairwiseDistance>(is_double); }

}  // namespace tw::workloads
