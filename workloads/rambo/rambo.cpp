#include <cmath>
#include <numbers>

#include "common/accelerator.hpp"

namespace tw::workloads {
namespace {

template <class Real>
struct Rambo {
  static constexpr Index kParticles = 4;

  template <class Work>
  static void generate(const Numbers<Real>& polar, const Numbers<Real>& azimuth, const Numbers<Real>& energy,
                       Numbers<Real>& momenta) {
    const Index count = std::ssize(polar);
#pragma omp parallel for
    for (Index i = 0; i < count; ++i) {
      const Work cosine = 2 * Work{polar[i]} - 1;
      const Work angle = 2 * std::numbers::pi_v<Work> * azimuth[i];
      const Work size = -std::log(Work{energy[i]});
      const Work across = size * std::sqrt(1 - cosine * cosine);
      momenta[4 * i] = size;
      momenta[4 * i + 1] = across * std::sin(angle);
      momenta[4 * i + 2] = across * std::cos(angle);
      momenta[4 * i + 3] = size * cosine;
    }
  }

  static void reference(Job& job) {
    const Index count = kParticles * job["events"];
    // On this grid 1 - cosine^2 is exact, where it would cancel.
    const auto polar = job.make_input<Real>("polar", count, 0, 1, 0x1p-12);
    const auto azimuth = job.make_input<Real>("azimuth", count, 0, 1);
    const auto energy = job.make_input<Real>("energy", count, 0x1p-20, 1);
    Numbers<Real> momenta(4 * count);
    generate<double>(polar, azimuth, energy, momenta);
    job.write_output("momenta", momenta);
    job.write_work(14.0 * count, 7.0 * count);
  }

  static void openmp(Job& job) {
    const auto polar = job.input<Real>("polar");
    const auto azimuth = job.input<Real>("azimuth");
    const auto energy = job.input<Real>("energy");
    Numbers<Real> momenta(4 * polar.size());
    job.time([&] { generate<Real>(polar, azimuth, energy, momenta); });
    job.write_output("momenta", momenta);
  }

  static void device(Job& job) {
    const Index count = kParticles * job["events"];
    Accelerator device(job, {{"PARTICLES", kParticles}});
    const Array momenta = device.array(4 * count);
    device.time(
        device.kernel("generate_momenta", count,
                      {device.input("polar"), device.input("azimuth"), device.input("energy"), momenta}));
    device.write_output("momenta", momenta);
  }
};

}  // namespace

Versions rambo(bool is_double) { return versions_of<Rambo>(is_double); }

}  // namespace tw::workloads
