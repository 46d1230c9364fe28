#include <array>

#include "common/accelerator.hpp"

namespace tw::workloads {
namespace {

template <class Real>
struct Gpairs {
  static constexpr int kRadii = 20;

  static void reference(Job& job) {
    const Index count = job["points"];
    const auto first = job.make_input<Real>("first", 3 * count, 0, 1, 0x1p-10);
    const auto second = job.make_input<Real>("second", 3 * count, 0, 1, 0x1p-10);
    const auto first_weights = job.make_input<Real>("first_weights", count, 0, 1);
    const auto second_weights = job.make_input<Real>("second_weights", count, 0, 1);
    std::vector<Real> squared_radii;
    for (int r = 1; r <= kRadii; ++r) squared_radii.push_back(r * r / Real{256});
    job.write_input("squared_radii", squared_radii);

    std::vector<std::array<double, kRadii>> by_point(count);
#pragma omp parallel for
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < count; ++j) {
        const auto square = squared_distance<double, 3>(&first[3 * i], &second[3 * j]);
        for (int r = 0; r < kRadii; ++r) by_point[i][r] += square <= squared_radii[r] ? second_weights[j] : 0;
      }
    }
    std::vector<Real> counts;
    for (int r = 0; r < kRadii; ++r) {
      double sum = 0;
      for (Index i = 0; i < count; ++i) sum += first_weights[i] * by_point[i][r];
      counts.push_back(sum);
    }
    job.write_output("counts", counts);
    job.write_work((8.0 + kRadii) * count * count, 8.0 * count);
  }

  TW_VECTORISED static std::array<Real, kRadii> weights_around(const Real* point, const Numbers<Real>& others,
                                                               const Numbers<Real>& weights,
                                                               const Numbers<Real>& squared_radii) {
    std::array<Real, kRadii> within{};
    for (std::size_t j = 0; j < weights.size(); ++j) {
      const auto square = squared_distance<Real, 3>(point, &others[3 * j]);
      const Real weight = weights[j];
#pragma omp simd
      for (int r = 0; r < kRadii; ++r) within[r] += square <= squared_radii[r] ? weight : 0;
    }
    return within;
  }

  static void openmp(Job& job) {
    const Index count = job["points"];
    const auto first = job.input<Real>("first");
    const auto second = job.input<Real>("second");
    const auto first_weights = job.input<Real>("first_weights");
    const auto second_weights = job.input<Real>("second_weights");
    const auto squared_radii = job.input<Real>("squared_radii");
    std::vector<Real> counts;
    job.time([&] {
      double totals[kRadii] = {};
#pragma omp parallel for reduction(+ : totals)
      for (Index i = 0; i < count; ++i) {
        const auto within = weights_around(&first[3 * i], second, second_weights, squared_radii);
        for (int r = 0; r < kRadii; ++r) totals[r] += first_weights[i] * within[r];
      }
      counts.assign(totals, totals + kRadii);
    });
    job.write_output("counts", counts);
  }

  static void device(Job& job) {
    constexpr Index kStretch = 256;
    Accelerator device(job, {{"RADII", kRadii}, {"STRETCH", kStretch}});
    const Index items = job["points"] * ceil_div(job["points"], kStretch);
    const Array by_lane = device.array(kRadii * device.lanes_for(items));
    const Array counts = device.array(kRadii);
    const Task count_pairs =
        device.kernel("count_pairs", items,
                      {device.input("first"), device.input("second"), device.input("first_weights"),
                       device.input("second_weights"), device.input("squared_radii"), by_lane});
    const Task add_lanes = device.sum_columns(by_lane, counts);
    device.time([&] {
      count_pairs();
      add_lanes();
    });
    device.write_output("counts", counts);
  }
};

}  // namespace

Versions gpairs(bool is_double) { return versions_of<Gpairs>(is_double); }

}  // namespace tw::workloads
