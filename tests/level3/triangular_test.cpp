#include <algorithm>

#include "fixture.hpp"

namespace tw::test {
namespace {

constexpr double kMostResidual = 16;
constexpr int kOptionCount = 24;

bool is_stored(const Problem& p, Index row, Index column) {
  return row == column ? p.diag == Diag::non_unit : (row > column) == (p.uplo == Uplo::lower);
}

/// Between the columns of the normal form and B.
Matrix on_its_side(const Problem& p, const Matrix& matrix) {
  return p.side == Side::left ? matrix : transposed(matrix);
}

/// The A that stands for `triangle` under the problem's options, with NaN in all that must not be read.
Matrix stored_triangle(const Problem& p, const Matrix& triangle) {
  Matrix a = on_its_side(p, triangle);
  if (p.trans_a != Trans::n) a = transposed(a, p.trans_a == Trans::c);
  for (Index j = 0; j < a.rows; ++j) {
    for (Index i = 0; i < a.rows; ++i) a(i, j) = is_stored(p, i, j) ? a(i, j) : Number(kNaN, kNaN);
  }
  return a;
}

void expect_inverse(const Problem& p, const Matrix& triangle, Matrix inverse) {
  for (Index j = 0; j < p.n; ++j) {
    for (Index i = 0; i < p.n; ++i) {
      if (is_stored(p, i, j)) continue;
      ASSERT_TRUE(std::isnan(inverse(i, j).real())) << "wrote to " << i << ", " << j;
      inverse(i, j) = i == j ? 1 : 0;
    }
  }
  EXPECT_LT(scaled_residual(triangle, inverse, identity(p.n), p.type), kMostResidual);
}

class Triangular : public Level3Test {
 protected:
  /// `options` counts through sides, triangles, diagonals and transposes.
  Problem make_problem(Op op, Type type, int options, Index order, Index count) {
    Problem p = normalized({.op = op,
                            .type = type,
                            .trans_a = static_cast<Trans>(options / 8),
                            .side = static_cast<Side>(options % 2),
                            .uplo = static_cast<Uplo>(options / 2 % 2),
                            .diag = static_cast<Diag>(options / 4 % 2)});
    p.m = p.side == Side::left ? order : count;
    p.n = p.side == Side::left && op != Op::trtri ? count : order;
    const auto padded = [&](Index rows) { return pick(0, 1) == 0 ? round_up(rows, 4) : rows + pick(0, 3); };
    p.a = {padded(order)};
    p.b = {padded(p.m)};
    return normalized(p);
  }

  /// Poses `system` with the problem's options, to each of the candidates.
  void check(const Problem& p, System system, const std::vector<Candidate>& candidates) {
    Matrix& triangle = system.lower;
    for (Index i = 0; i < triangle.rows && p.diag == Diag::unit; ++i) triangle(i, i) = 1;
    const bool flips = (p.trans_a != Trans::n) == (p.side == Side::left);
    if ((p.uplo == Uplo::upper) != flips) {
      std::ranges::reverse(triangle.values);
      std::ranges::reverse(system.solution.values);
    }
    const Number alpha = is_complex(p.type) ? Number(0.75, -0.5) : -0.75L;
    const Matrix given = p.op == Op::trsm ? rounded(product(triangle, system.solution, 1.0L / alpha), p.type)
                                          : system.solution;
    const Matrix scaled = product(identity(given.rows), given, alpha);
    const auto expect_right = [p, triangle, scaled](const Matrix& output) {
      if (p.op == Op::trtri) return expect_inverse(p, triangle, output);
      const Matrix result = on_its_side(p, output);
      EXPECT_LT(p.op == Op::trsm ? scaled_residual(triangle, result, scaled, p.type)
                                 : scaled_residual(triangle, scaled, result, p.type),
                kMostResidual);
    };
    for (const Candidate& candidate : candidates) {
      run_later({.problem = p,
                 .a = stored_triangle(p, triangle),
                 .b = on_its_side(p, given),
                 .alpha = alpha,
                 .alpha_on_device = pick(0, 1) == 0,
                 .candidate = candidate},
                expect_right);
    }
  }

  void check_every_option(Op op) {
    for (const Type type : kBlasTypes) {
      for (int options = 0; options < (is_complex(type) ? kOptionCount : 16); ++options) {
        if (op == Op::trtri && (options % 2 == 1 || options >= 8)) continue;
        const Index order =
            options % 3 == 0 ? pick(1, options % 2 == 0 ? 8 : 32) : pick(33, op == Op::trtri ? 80 : 150);
        const Index count = pick(1, 20);
        const Problem p = make_problem(op, type, options, order, count);
        std::vector<Candidate> candidates = family_favourites(p);
        // It is built anew for each option, and `tests/opencl` has the time for that.
        std::erase_if(candidates, [](const Candidate& one) { return one.family->name() == "cpu_trsm"; });
        check(p, make_system(Recipe::dominant, order, count, type, random_), candidates);
      }
    }
  }
};

TEST_P(Triangular, SlowSolvesWithEveryOption) { check_every_option(Op::trsm); }
TEST_P(Triangular, ThoroughMultipliesWithEveryOption) { check_every_option(Op::trmm); }
TEST_P(Triangular, SlowInvertsWithEveryOption) { check_every_option(Op::trtri); }

TEST_P(Triangular, SlowHardTrianglesAreAsAccurateAsBySubstitution) {
  for (const Type type : kBlasTypes) {
    for (int number = 0; number < kRecipeCount; ++number) {
      const auto recipe = static_cast<Recipe>(number);
      for (const Index order : {pick(25, 32), device_->info().is_cpu ? pick(66, 90) : pick(130, 200)}) {
        const Index count = 9;
        const System system = make_system(recipe, order, count, type, random_);
        for (const Op op : {Op::trsm, Op::trmm, Op::trtri}) {
          if (op == Op::trtri && recipe >= Recipe::near_underflow) continue;  // the inverse is out of range
          Problem p = make_problem(op, type, 7 * static_cast<int>(type) % kOptionCount, order, count);
          p.diag = recipe == Recipe::lu_lower ? Diag::unit : Diag::non_unit;
          check(p, system, family_favourites(p));
        }
      }
    }
  }
}

// A CPU is offered only a few of the GPUs' kernels, but can run the others.
TEST_P(Triangular, ThoroughLargestSmallKernelIsRight) {
  for (int options = 0; options < 16; ++options) {
    for (const Op op : {Op::trsm, Op::trmm, Op::trtri}) {
      if (!device_->info().is_cpu && options % 5 != 0) continue;
      const Index order = pick(17, 32);
      const Index count = pick(1, 150);
      check(make_problem(op, Type::f32, options, order, count),
            make_system(Recipe::lu_lower, order, count, Type::f32, random_),
            {Candidate::parse("triangle_small:order=32,team=64,teams=2")});
    }
  }
}

TEST_P(Triangular, AlphaOfZeroOnTheDeviceGivesZerosWhateverTheOperandsHold) {
  for (const Op op : {Op::trsm, Op::trmm}) {
    for (const Index order : {7, 300}) {
      HostCall call{.problem = {.op = op, .m = order, .n = 5},
                    .a = {order, order, kNaN},
                    .b = {order, 5, kNaN},
                    .alpha = 0,
                    .alpha_on_device = true};
      for (const Candidate& candidate : family_favourites(call.problem)) {
        call.candidate = candidate;
        EXPECT_EQ(run(call).values, Matrix(order, 5).values) << name(op) << " on " << candidate.text();
      }
    }
  }
}

// As in the reference BLAS, it reaches only the rows that the triangle joins it to.
TEST_P(Triangular, InfinityInOneRowOfBLeavesEarlierRowsAlone) {
  for (const Op op : {Op::trsm, Op::trmm}) {
    for (const Index order : {8, 30, 150}) {
      for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
        HostCall call{.problem = {.op = op, .uplo = uplo, .m = order, .n = 2},
                      .a = identity(order),
                      .b = {order, 2, 3}};
        const Index row = uplo == Uplo::lower ? order - 2 : 1;
        call.b(row, 0) = std::numeric_limits<long double>::infinity();
        for (const Candidate& candidate : family_favourites(call.problem)) {
          call.candidate = candidate;
          const Matrix result = run(call);
          EXPECT_EQ(std::ranges::count(result.values, Number(3)), 2 * order - 2)
              << name(op) << candidate.text();
          EXPECT_EQ(result(row, 0), call.b(row, 0)) << name(op) << candidate.text();
        }
      }
    }
  }
}

TW_ON_EVERY_DEVICE(Triangular);

class TriangleChain : public Triangular {};

TEST_P(TriangleChain, SlowEverySettingIsRight) {
  const System system = make_system(Recipe::lu_lower, 461, 70, Type::f32, random_);
  for (const Op op : {Op::trsm, Op::trmm}) {
    const Problem plain = make_problem(op, Type::f32, 0, 461, 70);
    std::array<std::vector<Candidate>, 16> by_options;
    for (const Estimate& estimate : handle_->rank(plain)) {
      if (estimate.candidate.family->name() == "triangle_chain")
        by_options[pick(0, 15)].push_back(estimate.candidate);
    }
    for (int options = 0; options < 16; ++options)
      check(make_problem(op, Type::f32, options, 461, 70), system, by_options[options]);
  }
}

// Together they have many more blocks than the GPU holds, so each runs with only some of its blocks started.
TEST_P(TriangleChain, SolvesOnManyStreamsAllFinish) {
  constexpr Index kOrder = 4096;
  constexpr Index kCount = 256;
  // A lower triangle of ones turns a column of 1, 2, 3... into ones.
  const std::vector<float> ones(kOrder * kOrder, 1);
  std::vector<float> ramps(kOrder * kCount);
  for (std::size_t i = 0; i < ramps.size(); ++i) ramps[i] = static_cast<float>(i % kOrder + 1);
  const Buffer a = device_->allocate(std::ssize(ones) * 4);
  stream_->upload({a.get()}, ones.data(), std::ssize(ones) * 4);

  const Problem problem = normalized({.op = Op::trsm, .m = kOrder, .n = kCount});
  const auto solve = handle_->load(handle_->schedule(problem, Candidate::parse("triangle_chain:mail=2")));
  std::vector<std::pair<std::unique_ptr<Stream>, Buffer>> lanes;
  for (int i = 0; i < 8; ++i) {
    const auto& [stream, b] =
        lanes.emplace_back(device_->create_stream(), device_->allocate(std::ssize(ramps) * 4));
    stream->upload({b.get()}, ramps.data(), std::ssize(ramps) * 4);
  }
  for (const auto& [stream, b] : lanes) {
    Arguments arguments;
    arguments[Slot::a] = {a.get()};
    arguments[Slot::b] = {b.get()};
    solve->run(arguments, {stream->native()});
  }
  for (const auto& [stream, b] : lanes) {
    stream->download(ramps.data(), {b.get()}, std::ssize(ramps) * 4);
    EXPECT_EQ(std::ranges::count(ramps, 1.0F), std::ssize(ramps));
  }
}

TW_ON_DEVICES(TriangleChain, "cuda");

}  // namespace
}  // namespace tw::test
