#include <cmath>

#include "common/accelerator.hpp"

namespace tw::workloads {
namespace {

template <class Real>
struct L2Norm {
  static void reference(Job& job) {
    const Index count = job["points"];
    const auto points = job.make_input<Real>("points", 3 * count, -1, 1);
    const Real origin[3] = {};
    Numbers<Real> lengths(count);
#pragma omp parallel for
    for (Index i = 0; i < count; ++i)
      lengths[i] = std::sqrt(squared_distance<double, 3>(&points[3 * i], origin));
    job.write_output("lengths", lengths);
    job.write_work(6.0 * count, 4.0 * count);
  }

  static void openmp(Job& job) {
    const Index count = job["points"];
    const auto points = job.input<Real>("points");
    Numbers<Real> lengths(count);
    job.time([&] {
#pragma omp parallel for simd
      for (Index i = 0; i < count; ++i) {
        const Real* p = &points[3 * i];
        lengths[i] = std::sqrt(p[0] * p[0] + p[1] * p[1] + p[2] * p[2]);
      }
    });
    job.write_output("lengths", lengths);
  }

  static void device(Job& job) {
    Accelerator device(job);
    const Array lengths = device.array(job["points"]);
    device.time(device.kernel("measure_lengths", lengths.size, {device.input("points"), lengths}));
    device.write_output("lengths", lengths);
  }
};

}  // namespace

Versions l2_norm(bool is_double) { return versions_of<L2Norm>(is_double); }

}  // namespace tw::workloads
