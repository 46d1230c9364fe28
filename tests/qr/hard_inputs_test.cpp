// What LAPACK does with zeros, NaN and the ends of the range, on each kernel that makes reflectors.
#include <limits>

#include "ops/qr/example.hpp"
#include "problem/host_matrix.hpp"
#include "runtime/handle.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

using Elements = std::function<double(Index row, Index column)>;

struct Setting {
  const char* candidate;
  Index m, n;
};

double random_element(Index row, Index column) {
  return static_cast<std::int16_t>(noise(column, row)) * 0x1p-15;
}

class QrHardInputs : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (device_) handle_.emplace(device_, std::make_shared<Catalog>());
  }

  /// Factors `matrix` as the second of a batch. Its neighbours must come out right whatever it holds.
  void factor(const Elements& matrix) {
    constexpr Index kBatch = 32;
    const Problem& p = problem_ =
        normalized({.op = Op::geqrf, .type = type_, .m = setting_.m, .n = setting_.n, .batch = kBatch});
    a_.resize(span_of(p, Slot::a) * size_of(type_));
    tau_.resize(span_of(p, Slot::x) * size_of(type_));
    for (Index i = 0; i < p.m; ++i) {
      for (Index j = 0; j < p.n * kBatch; ++j)
        whole(a_, p.m).set(i, j, (j / p.n == 1 ? matrix : random_element)(i, j % p.n));
    }
    before_ = a_;
    const std::unique_ptr<Stream> stream = device_->create_stream();
    const Buffer a = device_->allocate(std::ssize(a_));
    const Buffer tau = device_->allocate(std::ssize(tau_));
    Arguments arguments;
    arguments[Slot::a] = {a.get()};
    arguments[Slot::x] = {tau.get()};
    stream->upload({a.get()}, a_.data(), std::ssize(a_));
    handle_->load(handle_->schedule(p, Candidate::parse(setting_.candidate)))
        ->run(arguments, {stream->native()});
    stream->download(a_.data(), {a.get()}, std::ssize(a_));
    stream->download(tau_.data(), {tau.get()}, std::ssize(tau_));
    EXPECT_EQ(fault(0), std::nullopt);
    EXPECT_EQ(fault(2), std::nullopt);
  }

  double a(Index row, Index column) { return values(a_, 1)(Slot::a, row, column).real(); }
  double tau(Index column) { return values(a_, 1)(Slot::x, 0, column).real(); }
  std::optional<std::string> fault(Index entry = 1) {
    return qr::fault_of(problem_, values(before_, entry), values(a_, entry));
  }

  void expect_lapacks_results(Type type, const Setting& setting) {
    SCOPED_TRACE(std::string(name(type)) + " " + setting.candidate);
    type_ = type;
    setting_ = setting;
    expect_known_reflector();
    expect_triangle_left_alone();
    expect_whole_range();
    for (const double poison : {std::numeric_limits<double>::quiet_NaN(), HUGE_VAL}) {
      factor([&](Index i, Index j) { return i == setting.m - 1 && j == 1 ? poison : random_element(i, j); });
      EXPECT_TRUE(std::isfinite(a(0, 0)));
      EXPECT_FALSE(std::isfinite(a(1, 1)));
    }
  }

 private:
  /// (3, 0, ..., 4) goes to -5, with tau 8 / 5 and a tail of 1 / 2.
  void expect_known_reflector() {
    const Index last = setting_.m - 1;
    factor([&](Index i, Index j) { return j > 0 ? 0 : i == 0 ? 3 : i == last ? 4 : 0; });
    EXPECT_FLOAT_EQ(a(0, 0), -5);
    EXPECT_FLOAT_EQ(a(last, 0), 0.5);
    EXPECT_FLOAT_EQ(tau(0), 1.6);
    EXPECT_EQ(tau(1), 0);
  }

  void expect_triangle_left_alone() {
    const Elements triangle = [](Index i, Index j) { return i <= j ? random_element(i, j) : 0; };
    factor(triangle);
    for (Index j = 0; j < setting_.n; ++j) {
      EXPECT_EQ(tau(j), 0);
      for (Index i = 0; i < setting_.m; ++i) ASSERT_EQ(a(i, j), triangle(i, j));
    }
  }

  void expect_whole_range() {
    const bool wide = is_double(type_);
    const double huge = (wide ? 0x1p1021 : 0x1p125) / std::sqrt(static_cast<double>(setting_.m));
    const double subnormal = wide ? 0x1p-1064 : 0x1p-140;
    const double tiny = wide ? 0x1p-600 : 0x1p-80;  // its square underflows
    for (const Elements& size :
         std::vector<Elements>{[&](Index, Index) { return huge; }, [&](Index, Index) { return subnormal; },
                               [&](Index, Index j) { return j % 2 == 0 ? subnormal : huge; },
                               [&](Index i, Index) { return i % 2 == 0 ? subnormal : huge; },
                               [&](Index i, Index) { return i == 0 ? 1 : tiny; }}) {
      factor([&](Index i, Index j) { return size(i, j) * random_element(i, j); });
      EXPECT_EQ(fault(), std::nullopt);
    }
    // Under a row of ordinary size, tiny rows still get a reflector of their own.
    EXPECT_GE(tau(1), 1);
    factor([](Index, Index) { return 1; });
    EXPECT_EQ(fault(), std::nullopt);
  }

  HostMatrix whole(std::vector<std::byte>& bytes, Index rows) const {
    return {bytes.data(), type_, {}, rows};
  }
  Example::Values values(std::vector<std::byte>& a, Index entry) {
    return [this, &a, entry](Slot slot, Index row, Index column) {
      return (slot == Slot::a ? whole(a, setting_.m) : whole(tau_, 1)).get(row, column + entry * setting_.n);
    };
  }

  std::optional<Handle> handle_;
  Type type_ = Type::f32;
  Setting setting_{};
  Problem problem_;
  std::vector<std::byte> before_, a_, tau_;
};
TW_ON_DEVICES(QrHardInputs, "opencl_cpu", "cuda");

constexpr Setting kUnblocked{"qr_unblocked", 40, 9};
constexpr Setting kThread{"qr_thread:threads=32", 4, 2};
constexpr Setting kTile{"qr_tile:tile_m=32,tile_n=16,lanes=8,groups=4", 29, 13};
constexpr Setting kTsqr{"qr_tsqr:tile_m=32,tile_n=8,lanes=8,groups=2", 100, 7};

TEST_P(QrHardInputs, SlowFollowLapack) {
  expect_lapacks_results(Type::f64, kUnblocked);
  expect_lapacks_results(Type::f32, kTile);
}

TEST_P(QrHardInputs, ThoroughFollowLapackInEveryFamilyAndType) {
  for (const Type type : {Type::f32, Type::f64, Type::c32, Type::c64}) {
    for (const Setting& setting : {kUnblocked, kThread, kTile, kTsqr, {"qr_panels:block=4", 20, 11}})
      expect_lapacks_results(type, setting);
  }
}

}  // namespace
}  // namespace tw::test
