#include "common/accelerator.hpp"

namespace tw::workloads {
namespace {

template <class Real>
struct Dbscan {
  static constexpr int kFeatures = 10;
  static constexpr double kSquaredRadius = 0.36;
  static constexpr Index kLeastNeighbours = 20;

  template <class Work>
  static std::vector<Real> cluster(const Numbers<Real>& points) {
    const Index count = std::ssize(points) / kFeatures;
    std::vector<std::vector<Index>> neighbours(count);
#pragma omp parallel for
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < count; ++j) {
        if (squared_distance<Work, kFeatures>(&points[i * kFeatures], &points[j * kFeatures]) <=
            Work(kSquaredRadius))
          neighbours[i].push_back(j);
      }
    }
    const auto is_core = [&](Index i) { return std::ssize(neighbours[i]) >= kLeastNeighbours; };
    std::vector<Real> clusters(count, -1);
    for (Index seed = 0; seed < count; ++seed) {
      if (clusters[seed] >= 0 || !is_core(seed)) continue;
      for (std::vector<Index> pending = {seed}; !pending.empty();) {
        const Index core = pending.back();
        pending.pop_back();
        for (const Index j : neighbours[core]) {
          if (clusters[j] >= 0) continue;
          clusters[j] = seed;
          if (is_core(j)) pending.push_back(j);
        }
      }
    }
    return clusters;
  }

  static void reference(Job& job) {
    constexpr Index kBlobs = 10;
    const Index count = job["points"];
    // Blobs, and every eleventh point anywhere. On this grid, squared distances are exact.
    const Uniform centres = job.uniform(0, 2, 0x1p-8);
    const Uniform offsets = job.uniform(-0.3, 0.3, 0x1p-8);
    const Uniform strays = job.uniform(0, 2, 0x1p-8);
    Numbers<Real> points(count * kFeatures);
    for (Index i = 0; i < count * kFeatures; ++i) {
      const Index blob = i / kFeatures % (kBlobs + 1);
      points[i] = blob == kBlobs ? strays[i] : centres[blob * kFeatures + i % kFeatures] + offsets[i];
    }
    job.write_input("points", points);
    job.write_output("clusters", cluster<double>(points));
    job.write_work(3.0 * kFeatures * count * count, (kFeatures + 1.0) * count);
  }

  static void openmp(Job& job) {
    const auto points = job.input<Real>("points");
    std::vector<Real> clusters;
    job.time([&] { clusters = cluster<Real>(points); });
    job.write_output("clusters", clusters);
  }

  static void device(Job& job) {
    const Index count = job["points"];
    const Index words = ceil_div(count, 32);
    Accelerator device(job,
                       {{"FEATURES", kFeatures}, {"LEAST_NEIGHBOURS", kLeastNeighbours}, {"WORDS", words}});
    const Array adjacent = device.array(words * count);
    const Array cores = device.array(count);
    const Array clusters = device.array(count);
    const Array changed = device.array(1);
    const Task connect = device.kernel("connect_points", adjacent.size, {device.input("points"), adjacent});
    const Task find_cores = device.kernel("find_cores", count, {adjacent, cores});
    const Task spread = device.kernel("spread_names", count, {adjacent, cores, clusters});
    const Task adopt = device.kernel("adopt_names", count, {clusters, cores, changed});
    device.time([&] {
      connect();
      find_cores();
      do {
        device.clear(changed);
        spread();
        adopt();
      } while (device.download<std::vector<Real>>(changed).front() != 0);
    });
    device.write_output("clusters", clusters);
  }
};

}  // namespace

Versions dbscan(bool is_double) { return versions_of<Dbscan>(is_double); }

}  // namespace tw::workloads
