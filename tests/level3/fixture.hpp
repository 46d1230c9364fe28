#pragma once

#include <limits>
#include <optional>

#include "matrices.hpp"
#include "runtime/handle.hpp"
#include "support/support.hpp"

namespace tw::test {

constexpr long double kNaN = std::numeric_limits<long double>::quiet_NaN();
inline constexpr std::array kBlasTypes = {Type::f32, Type::f64, Type::c32, Type::c64};

/// One call on host matrices, each padded with NaN to the problem's leading dimension.
struct HostCall {
  Problem problem;
  Matrix a{0, 0};
  Matrix b{0, 0};
  Matrix c{0, 0};
  Number alpha = 1;
  Number beta = 0;
  bool alpha_on_device = false;
  std::optional<Candidate> candidate;  ///< Else the library's own choice.
};

class Level3Test : public DeviceTest {
 protected:
  void SetUp() override;
  void TearDown() override;
  /// Runs the call and hands over its output when the test ends, so that all kernels can be built at once.
  void run_later(HostCall call, std::function<void(Matrix)> check);
  /// Returns the output, and expects its padding to be untouched.
  Matrix run(const HostCall& call);
  /// The best candidate of each family that serves a problem.
  std::vector<Candidate> family_favourites(const Problem& problem);
  Index pick(Index least, Index most) { return std::uniform_int_distribution<Index>(least, most)(random_); }

  std::shared_ptr<Catalog> catalog_;
  std::unique_ptr<Handle> handle_;
  std::unique_ptr<Stream> stream_;
  std::mt19937 random_{2024};

 private:
  std::vector<std::pair<HostCall, std::function<void(Matrix)>>> pending_;

  Buffer upload(const Matrix& matrix, Index ld, Type type);
  Matrix download(const Buffer& buffer, Extent extent, Index ld, Type type);
};

}  // namespace tw::test
