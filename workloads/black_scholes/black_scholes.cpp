#include <cmath>
#include <numbers>

#include "common/accelerator.hpp"

namespace tw::workloads {
namespace {

template <class Real>
struct BlackScholes {
  static constexpr double kRate = 0.1;
  static constexpr double kVolatility = 0.2;

  static void reference(Job& job) {
    const Index count = job["options"];
    const auto price = job.make_input<Real>("price", count, 10, 50);
    const auto strike = job.make_input<Real>("strike", count, 10, 50);
    const auto years = job.make_input<Real>("years", count, 1, 2);
    const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    Numbers<Real> call(count);
    Numbers<Real> put(count);
#pragma omp parallel for
    for (Index i = 0; i < count; ++i) {
      const double deviation = kVolatility * std::sqrt(double{years[i]});
      const double discounted = strike[i] * std::exp(-kRate * years[i]);
      const double d1 = std::log(price[i] / discounted) / deviation + deviation / 2;
      const double d2 = d1 - deviation;
      call[i] = price[i] * normal(d1) - discounted * normal(d2);
      put[i] = discounted * normal(-d2) - price[i] * normal(-d1);
    }
    job.write_output("call", call);
    job.write_output("put", put);
    job.write_work(25.0 * count, 5.0 * count);
  }

  static void openmp(Job& job) {
    const Index count = job["options"];
    const auto price = job.input<Real>("price");
    const auto strike = job.input<Real>("strike");
    const auto years = job.input<Real>("years");
    const auto normal = [](Real x) { return (1 + std::erf(x * (1 / std::numbers::sqrt2_v<Real>))) / 2; };
    Numbers<Real> call(count);
    Numbers<Real> put(count);
    job.time([&] {
#pragma omp parallel for
      for (Index i = 0; i < count; ++i) {
        const Real deviation = Real(kVolatility) * std::sqrt(years[i]);
        const Real discounted = strike[i] * std::exp(-Real(kRate) * years[i]);
        const Real d1 = std::log(price[i] / discounted) / deviation + deviation / 2;
        call[i] = price[i] * normal(d1) - discounted * normal(d1 - deviation);
        put[i] = call[i] - price[i] + discounted;
      }
    });
    job.write_output("call", call);
    job.write_output("put", put);
  }

  static void device(Job& job) {
    const Index count = job["options"];
    Accelerator device(job);
    const Array call = device.array(count);
    const Array put = device.array(count);
    device.time(
        device.kernel("price_options", count,
                      {device.input("price"), device.input("strike"), device.input("years"), call, put}));
    device.write_output("call", call);
    device.write_output("put", put);
  }
};

}  // namespace

Versions black_scholes(bool is_double) { return versions_of<BlackScholes>(is_double); }

}  // namespace tw::workloads
