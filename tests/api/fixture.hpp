#pragma once

#include <algorithm>
#include <functional>
#include <tilewright/tilewright.hpp>

#include "runtime/handle.hpp"
#include "support/support.hpp"

namespace tw::test {

using Floats = std::vector<float>;

/// A handle of the shared library for the device's context.
tilewright::Handle public_handle(Device& device, const tw_options* options = nullptr);

/// Column-major values, or with Trans::t their transpose.
Floats matrix_of(Index rows, Index columns, const std::function<float(Index, Index)>& value,
                 Trans trans = Trans::n);
/// Operands whose every row and column differs, and their exact product.
Floats ramp_a(Index m, Index k, Trans trans = Trans::n);
Floats ramp_b(Index k, Index n, Trans trans = Trans::n);
Floats ramp_product(Index m, Index n, Index k);

/// A stream with device memory that lives as long as it does.
class Bench {
 public:
  explicit Bench(Device& device) : device_(device), stream_(device.create_stream()) {}
  ~Bench() { stream_->finish(); }

  Stream& stream() const { return *stream_; }
  void* allocate(Index bytes) { return buffers_.emplace_back(device_.allocate(bytes)).get(); }

  template <class T>
  void write(void* buffer, const std::vector<T>& values) {
    stream_->upload({buffer}, values.data(), values.size() * sizeof(T));
  }

  /// A buffer of exactly these values.
  template <class T>
  void* upload(const std::vector<T>& values) {
    void* const buffer = allocate(values.size() * sizeof(T));
    write(buffer, values);
    return buffer;
  }

  template <class T = float>
  std::vector<T> read(void* buffer, Index count) {
    std::vector<T> values(count);
    stream_->download(values.data(), {buffer}, count * sizeof(T));
    return values;
  }

  /// C = A B on this stream, for dense f32 operands with these values.
  tw_call gemm(Index m, Index n, Index k, const Floats& a, const Floats& b);

 private:
  Device& device_;
  std::unique_ptr<Stream> stream_;
  std::vector<Buffer> buffers_;
};

/// One way to carry out a call.
struct Route {
  std::string name;
  std::function<void(const tw_call&)> run;
};

class ApiTest : public DeviceTest {
 protected:
  void SetUp() override;

  bool is_cuda() const { return device_->info().backend == Backend::cuda; }

  /// The C API, then one forced candidate of each family that serves the call.
  std::vector<Route> routes(const tw_call& call);
  /// Nothing if the candidate does not fit the call.
  std::optional<Route> forced(const tw_call& call, const Candidate& candidate);

  /// On every route, a C that holds `before` must come to hold `after`.
  template <class T>
  void expect_on(const std::vector<Route>& all, const tw_call& call, const std::vector<T>& before,
                 const std::vector<T>& after) {
    for (const Route& route : all) {
      bench_->write(call.c.data, before);
      route.run(call);
      const std::vector<T> result = bench_->read<T>(call.c.data, after.size());
      const auto [wrong, right] = std::ranges::mismatch(result, after);
      EXPECT_TRUE(wrong == result.end())
          << route.name << " on " << call.m << "x" << call.n << "x" << call.k << ": element "
          << wrong - result.begin() << " is " << *wrong << ", not " << *right;
    }
  }

  std::optional<tilewright::Handle> api_;
  std::optional<Handle> internal_;
  std::optional<Bench> bench_;

 private:
  /// A family keeps its candidate while that fits, which spares compilations.
  std::map<const Family*, Candidate> chosen_;
};

}  // namespace tw::test
