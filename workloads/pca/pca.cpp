#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/accelerator.hpp"

namespace tw::workloads {
namespace {

template <class Real>
struct Pca {
  static constexpr int kFeatures = 128;
  static constexpr int kComponents = 2;

  struct Components {
    std::vector<Real> variances;
    std::vector<Real> loadings;  ///< One component after the other.
  };

  /// Power iteration, with each component taken out of the matrix in turn.
  static Components leading_components(std::vector<double> covariance) {
    constexpr int kMostSteps = 1000;
    Components found;
    for (int component = 0; component < kComponents; ++component) {
      std::array<double, kFeatures> vector{1};
      double variance = 0;
      double change = 1;
      for (int step = 0; step < kMostSteps && change > 1e-13; ++step) {
        std::array<double, kFeatures> next{};
        for (int i = 0; i < kFeatures; ++i) {
          for (int j = 0; j < kFeatures; ++j) next[j] += covariance[i * kFeatures + j] * vector[i];
        }
        variance = std::sqrt(std::inner_product(next.begin(), next.end(), next.begin(), 0.0));
        for (double& loading : next) loading /= variance;
        change = std::sqrt(squared_distance<double, kFeatures>(next.data(), vector.data()));
        vector = next;
      }
      found.variances.push_back(variance);
      for (const double loading : vector) found.loadings.push_back(vector[0] < 0 ? -loading : loading);
      for (int i = 0; i < kFeatures * kFeatures; ++i)
        covariance[i] -= variance * vector[i / kFeatures] * vector[i % kFeatures];
    }
    return found;
  }

  /// Adds the outer product of `x` with itself to the lower triangle, and to a little more so that whole
  /// vectors serve.
  template <class Work>
  TW_VECTORISED static void add_outer_product(const std::array<Work, kFeatures>& x,
                                              std::array<std::array<Work, kFeatures>, kFeatures>& lower) {
    for (int i = 0; i < kFeatures; ++i) {
      const Work factor = x[i];
#pragma omp simd
      for (int j = 0; j < (i / 8 + 1) * 8; ++j) lower[i][j] += factor * x[j];
    }
  }

  /// Sums over a block of rows are kept in `Work`. Returns the variances.
  template <class Work>
  static std::vector<Real> analyse(const Numbers<Real>& data, Numbers<Real>& scores) {
    constexpr Index kBlock = 256;
    const Index rows = std::ssize(data) / kFeatures;
    double sums[kFeatures] = {};
#pragma omp parallel for reduction(+ : sums)
    for (Index row = 0; row < rows; ++row) {
      for (int i = 0; i < kFeatures; ++i) sums[i] += data[row * kFeatures + i];
    }
    std::array<Work, kFeatures> mean{};
    for (int i = 0; i < kFeatures; ++i) mean[i] = sums[i] / rows;
    const auto centred = [&](Index row) {
      std::array<Work, kFeatures> values{};
      for (int i = 0; i < kFeatures; ++i) values[i] = data[row * kFeatures + i] - mean[i];
      return values;
    };

    double covariance[kFeatures * kFeatures] = {};
#pragma omp parallel for reduction(+ : covariance)
    for (Index first = 0; first < rows; first += kBlock) {
      std::array<std::array<Work, kFeatures>, kFeatures> lower{};
      for (Index row = first; row < std::min(first + kBlock, rows); ++row)
        add_outer_product(centred(row), lower);
      for (int i = 0; i < kFeatures; ++i) {
        for (int j = 0; j < kFeatures; ++j)
          covariance[i * kFeatures + j] += lower[std::max(i, j)][std::min(i, j)] / (rows - 1.0);
      }
    }

    const Components components = leading_components({std::begin(covariance), std::end(covariance)});
#pragma omp parallel for
    for (Index row = 0; row < rows; ++row) {
      const std::array<Work, kFeatures> x = centred(row);
      for (int c = 0; c < kComponents; ++c)
        scores[row * kComponents + c] =
            std::transform_reduce(x.begin(), x.end(), &components.loadings[c * kFeatures], Work{0});
    }
    return components.variances;
  }

  static void reference(Job& job) {
    const Index rows = job["rows"];
    // A mean, two strong directions, and noise.
    std::array<std::array<double, kFeatures>, 3> basis{};
    for (auto& vector : basis) {
      const Uniform draws = job.uniform(-0.15, 0.15);
      for (int i = 0; i < kFeatures; ++i) vector[i] = draws[i];
    }
    basis[1][0] = basis[2][0] = 0.3;
    const Uniform first = job.uniform(-6, 6);
    const Uniform second = job.uniform(-3, 3);
    const Uniform noise = job.uniform(-0.5, 0.5);
    Numbers<Real> data(rows * kFeatures);
#pragma omp parallel for
    for (Index row = 0; row < rows; ++row) {
      for (int i = 0; i < kFeatures; ++i) {
        data[row * kFeatures + i] = 4 * basis[0][i] + first[row] * basis[1][i] + second[row] * basis[2][i] +
                                    noise[row * kFeatures + i];
      }
    }
    job.write_input("data", data);
    Numbers<Real> scores(rows * kComponents);
    job.write_output("variances", analyse<double>(data, scores));
    job.write_output("scores", scores);
    job.write_work((kFeatures + 3.0 + 2 * kComponents) * kFeatures * rows,
                   (kFeatures + 1.0 * kComponents) * rows);
  }

  static void openmp(Job& job) {
    const auto data = job.input<Real>("data");
    Numbers<Real> scores(job["rows"] * kComponents);
    std::vector<Real> variances;
    job.time([&] { variances = analyse<Real>(data, scores); });
    job.write_output("variances", variances);
    job.write_output("scores", scores);
  }

  static void device(Job& job) {
    const Index rows = job["rows"];
    Accelerator device(job, {{"FEATURES", kFeatures}});
    const Array data = device.input("data");
    const Array mean = device.array(kFeatures);
    const Array centred = device.array(data.size);
    const Array covariance = device.array(kFeatures * kFeatures);
    const Array loadings = device.array(kFeatures * kComponents);
    const Array scores = device.array(rows * kComponents);
    const Task average = device.sum_columns(data, mean, 1.0 / rows);
    const Task centre = device.kernel("centre_rows", data.size, {data, mean, centred});
    const Task covary = device.gemm(kFeatures, kFeatures, rows, 1 / (rows - 1.0), {centred, kFeatures},
                                    {centred, kFeatures, Trans::t}, {covariance, kFeatures});
    const Task project = device.gemm(kComponents, rows, kFeatures, 1, {loadings, kFeatures, Trans::t},
                                     {centred, kFeatures}, {scores, kComponents});
    Components components;
    device.time([&] {
      average();
      centre();
      covary();
      const std::vector<Real> small = device.download<std::vector<Real>>(covariance);
      components = leading_components({small.begin(), small.end()});
      device.upload(loadings, components.loadings);
      project();
    });
    job.write_output("variances", components.variances);
    device.write_output("scores", scores);
  }
};

}  // namespace

Versions pca(bool is_double) { return versions_of<Pca>(is_double); }

}  // namespace tw::workloads
