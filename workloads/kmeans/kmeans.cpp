#include <limits>

#include "common/accelerator.hpp"

namespace tw::workloads {
namespace {

template <class Real>
struct Kmeans {
  static constexpr int kCentroids = 10;

  /// Distances and centroids are kept in `Work`.
  template <class Work>
  static std::vector<Real> lloyd(const Numbers<Real>& points, Index iterations) {
    const Index count = std::ssize(points) / 2;
    std::vector<Work> centroids(points.begin(), points.begin() + 2 * kCentroids);
    for (Index iteration = 0; iteration < iterations; ++iteration) {
      double sums[kCentroids][3] = {};
#pragma omp parallel for reduction(+ : sums)
      for (Index i = 0; i < count; ++i) {
        const Work point[] = {points[2 * i], points[2 * i + 1]};
        Work least = std::numeric_limits<Work>::infinity();
        int nearest = 0;
        for (int c = 0; c < kCentroids; ++c) {
          const auto square = squared_distance<Work, 2>(point, &centroids[2 * c]);
          nearest = square < least ? c : nearest;
          least = square < least ? square : least;
        }
        sums[nearest][0] += point[0];
        sums[nearest][1] += point[1];
        sums[nearest][2] += 1;
      }
      for (int i = 0; i < 2 * kCentroids; ++i) {
        if (sums[i / 2][2] > 0) centroids[i] = sums[i / 2][i % 2] / sums[i / 2][2];
      }
    }
    return {centroids.begin(), centroids.end()};
  }

  static void reference(Job& job) {
    const auto points = job.make_input<Real>("points", 2 * job["points"], 0, 1);
    job.write_output("centroids", lloyd<double>(points, job["iterations"]));
    const double visits = 1.0 * job["points"] * job["iterations"];
    job.write_work((5 * kCentroids + 3) * visits, 2 * visits);
  }

  static void openmp(Job& job) {
    const auto points = job.input<Real>("points");
    std::vector<Real> centroids;
    job.time([&] { centroids = lloyd<Real>(points, job["iterations"]); });
    job.write_output("centroids", centroids);
  }

  static void device(Job& job) {
    constexpr Index kPointsOfALane = 32;
    Accelerator device(job, {{"CENTROIDS", kCentroids}});
    const Index lanes = device.lanes_for(job["points"] / kPointsOfALane);
    const Array points = device.input("points");
    const Array centroids = device.array(2 * kCentroids);
    const Array sums = device.array(3 * kCentroids);
    const Array by_lane = device.array(sums.size * lanes);
    const Task assign = device.kernel("assign_points", lanes, {points, centroids, by_lane});
    const Task add_lanes = device.sum_columns(by_lane, sums);
    const Task move = device.kernel("move_centroids", 1, {sums, centroids});
    device.time([&] {
      device.copy(centroids, points);
      for (Index left = job["iterations"]; left > 0; --left) {
        assign();
        add_lanes();
        move();
      }
    });
    device.write_output("centroids", centroids);
  }
};

}  // namespace

Versions kmeans(bool is_double) { return versions_of<Kmeans>(is_double); }

}  // namespace tw::workloads
