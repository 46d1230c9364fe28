#include <algorithm>
#include <array>
#include <limits>

#include "common/accelerator.hpp"

namespace tw::workloads {
namespace {

template <class Real>
struct Knn {
  static constexpr int kTraining = 1024;
  static constexpr int kFeatures = 16;
  static constexpr int kNeighbours = 5;
  static constexpr int kClasses = 3;

  /// Squared distances with their labels, nearest first.
  template <class Work>
  using Neighbours = std::array<std::pair<Work, int>, kNeighbours + 1>;

  /// `by_feature` is the training set transposed, so that the distances to all of it vectorise.
  template <class Work>
  TW_VECTORISED static Neighbours<Work> nearest_to(const Real* query, const std::vector<Work>& by_feature,
                                                   const Numbers<Real>& labels) {
    std::array<Work, kTraining> squares;
#pragma omp simd
    for (int t = 0; t < kTraining; ++t) {
      Work square = 0;
      for (int d = 0; d < kFeatures; ++d) {
        const Work apart = Work{query[d]} - by_feature[d * kTraining + t];
        square += apart * apart;
      }
      squares[t] = square;
    }
    Neighbours<Work> nearest;
    nearest.fill({std::numeric_limits<Work>::infinity(), 0});
    for (int t = 0; t < kTraining; ++t) {
      if (squares[t] >= nearest.back().first) continue;
      nearest.back() = {squares[t], static_cast<int>(labels[t])};
      for (int i = kNeighbours; i > 0 && nearest[i].first < nearest[i - 1].first; --i)
        std::swap(nearest[i], nearest[i - 1]);
    }
    return nearest;
  }

  template <class Work>
  static void classify(const Numbers<Real>& training, const Numbers<Real>& labels,
                       const Numbers<Real>& queries, bool marks_ties, Numbers<Real>& classes) {
    std::vector<Work> by_feature(training.size());
    for (int i = 0; i < kTraining * kFeatures; ++i)
      by_feature[i % kFeatures * kTraining + i / kFeatures] = training[i];
    const Index count = std::ssize(classes);
#pragma omp parallel for
    for (Index q = 0; q < count; ++q) {
      const Neighbours<Work> nearest = nearest_to<Work>(&queries[q * kFeatures], by_feature, labels);
      std::array<int, kClasses> votes{};
      for (int i = 0; i < kNeighbours; ++i) ++votes[nearest[i].second];
      classes[q] = std::ranges::max_element(votes) - votes.begin();
      if (marks_ties && nearest[kNeighbours - 1].first == nearest[kNeighbours].first)
        classes[q] = std::numeric_limits<Real>::quiet_NaN();
    }
  }

  static void reference(Job& job) {
    const Index count = job["queries"];
    // On this grid, squared distances are exact however they are worked out.
    const auto training = job.make_input<Real>("training", kTraining * kFeatures, 0, 1, 0x1p-8);
    const auto labels = job.make_input<Real>("labels", kTraining, 0, kClasses, 1);
    const auto queries = job.make_input<Real>("queries", count * kFeatures, 0, 1, 0x1p-8);
    Numbers<Real> classes(count);
    classify<double>(training, labels, queries, true, classes);
    job.write_output("classes", classes);
    job.write_work(2.0 * count * kTraining * kFeatures, (kFeatures + 1.0) * (count + kTraining));
  }

  static void openmp(Job& job) {
    const auto training = job.input<Real>("training");
    const auto labels = job.input<Real>("labels");
    const auto queries = job.input<Real>("queries");
    Numbers<Real> classes(job["queries"]);
    job.time([&] { classify<Real>(training, labels, queries, false, classes); });
    job.write_output("classes", classes);
  }

  static void device(Job& job) {
    const Index count = job["queries"];
    // The last chunk overlaps the one before, so that all are of one size.
    const Index chunk = std::min<Index>(count, 1 << 17);
    Accelerator device(job, {{"TRAINING", kTraining},
                             {"FEATURES", kFeatures},
                             {"NEIGHBOURS", kNeighbours},
                             {"CLASSES", kClasses},
                             {"CHUNK", chunk}});
    const Array training = device.input("training");
    const Array labels = device.input("labels");
    const Array queries = device.input("queries");
    const Array norms = device.array(kTraining);
    const Array products = device.array(chunk * kTraining);
    const Array classes = device.array(count);
    std::vector<Task> tasks = {device.kernel("square_norms", kTraining, {training, norms})};
    for (Index done = 0; done < count; done += chunk) {
      const Index first = std::min(done, count - chunk);
      Factor rows{queries.from(first * kFeatures), kFeatures};
      Factor columns{training, kFeatures};
      // A GPU's lanes read across queries, and a CPU's along the training set.
      if (device.is_cpu()) std::swap(rows, columns);
      rows.trans = Trans::t;
      const Index m = device.is_cpu() ? kTraining : chunk;
      tasks.push_back(device.gemm(m, products.size / m, kFeatures, -2, rows, columns, {products, m}));
      tasks.push_back(device.kernel("vote", chunk, {products, norms, labels, classes.from(first)}));
    }
    device.time([&] {
      for (const Task& task : tasks) task();
    });
    device.write_output("classes", classes);
  }
};

}  // namespace

Versions knn(bool is_double) { return versions_of<Knn>(is_double); }

}  // namespace tw::workloads
