#include <algorithm>

#include "fixture.hpp"
#include "problem/columns.hpp"

namespace tw::test {
namespace {

constexpr double kMostResidual = 16;
constexpr int kOptionCount = 24;

bool has_unit_diagonal(const Matrix& triangle) {
  for (Index i = 0; i < triangle.rows; ++i) {
    if (triangle(i, i) != Number(1)) return false;
  }
  return true;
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

  /// Poses `system` with the problem's options and NaN in all that must not be read, and checks the result.
  void check(const Problem& p, System system, const std::optional<Candidate>& candidate) {
    SCOPED_TRACE(describe(p) + " on " + (candidate ? *candidate : handle_->select(p).candidate).text());
    const bool left = p.side == Side::left;
    const bool flips = (p.trans_a != Trans::n) == left;
    const Index order = system.lower.rows;
    Matrix& triangle = system.lower;
    for (Index i = 0; i < order && p.diag == Diag::unit; ++i) triangle(i, i) = 1;
    if ((p.uplo == Uplo::upper) != flips) {
      std::ranges::reverse(triangle.values);
      std::ranges::reverse(system.solution.values);
    }
    const auto on_its_side = [&](const Matrix& matrix) { return left ? matrix : transposed(matrix); };
    const auto is_stored = [&](Index i, Index j) {
      return i == j ? p.diag == Diag::non_unit : (i > j) == (p.uplo == Uplo::lower);
    };

    HostCall call{.problem = p, .a = on_its_side(triangle), .candidate = candidate};
    if (p.trans_a != Trans::n) call.a = transposed(call.a, p.trans_a == Trans::c);
    for (Index j = 0; j < order; ++j) {
      for (Index i = 0; i < order; ++i) call.a(i, j) = is_stored(i, j) ? call.a(i, j) : Number(kNaN, kNaN);
    }
    if (p.op == Op::trtri) {
      Matrix inverse = run(call);
      for (Index j = 0; j < order; ++j) {
        for (Index i = 0; i < order; ++i) {
          if (is_stored(i, j)) continue;
          ASSERT_TRUE(std::isnan(inverse(i, j).real())) << "wrote to " << i << ", " << j;
          inverse(i, j) = i == j ? 1 : 0;
        }
      }
      EXPECT_LT(scaled_residual(triangle, inverse, identity(order), p.type), kMostResidual);
      return;
    }

    call.alpha = is_complex(p.type) ? Number(0.75, -0.5) : -0.75L;
    call.alpha_on_device = pick(0, 1) == 0;
    const Matrix given = p.op == Op::trsm
                             ? rounded(product(triangle, system.solution, 1.0L / call.alpha), p.type)
                             : system.solution;
    call.b = on_its_side(given);
    const Matrix result = on_its_side(run(call));
    const Matrix scaled = product(identity(order), given, call.alpha);
    EXPECT_LT(p.op == Op::trsm ? scaled_residual(triangle, result, scaled, p.type)
                               : scaled_residual(triangle, scaled, result, p.type),
              kMostResidual);
  }

  void check_every_family(const Problem& p, const System& system) {
    for (const Candidate& candidate : family_favourites(p)) check(p, system, candidate);
  }

  void check_every_option(Op op) {
    for (const Type type : kBlasTypes) {
      for (int options = 0; options < (is_complex(type) ? kOptionCount : 16); ++options) {
        if (op == Op::trtri && (options % 2 == 1 || options >= 8)) continue;
        const Index order = options % 3 == 0 ? pick(1, 32) : pick(33, op == Op::trtri ? 80 : 150);
        const Index count = pick(1, 20);
        check_every_family(make_problem(op, type, options, order, count),
                           make_system(Recipe::dominant, order, count, type, random_));
      }
    }
  }
};

TEST_P(Triangular, SlowSolvesWithEveryOption) { check_every_option(Op::trsm); }
TEST_P(Triangular, SlowMultipliesWithEveryOption) { check_every_option(Op::trmm); }
TEST_P(Triangular, SlowInvertsWithEveryOption) { check_every_option(Op::trtri); }

TEST_P(Triangular, SlowHardTrianglesAreAsAccurateAsBySubstitution) {
  for (const Type type : kBlasTypes) {
    for (int number = 0; number < kRecipeCount; ++number) {
      SCOPED_TRACE("recipe " + std::to_string(number));
      const auto recipe = static_cast<Recipe>(number);
      for (const Index order : {pick(25, 32), device_->info().is_cpu ? pick(66, 90) : pick(130, 200)}) {
        const Index count = pick(1, 9);
        const System system = make_system(recipe, order, count, type, random_);
        for (const Op op : {Op::trsm, Op::trmm, Op::trtri}) {
          if (op == Op::trtri && recipe >= Recipe::near_underflow) continue;  // the inverse is out of range
          Problem p = make_problem(op, type, static_cast<int>(pick(0, kOptionCount - 1)), order, count);
          if (!has_unit_diagonal(system.lower)) p.diag = Diag::non_unit;
          check_every_family(p, system);
        }
      }
    }
  }
}

// A CPU is offered only a few of the GPUs' kernels, but can run the others.
TEST_P(Triangular, SlowLargestSmallKernelIsRight) {
  for (int options = 0; options < 16; ++options) {
    for (const Op op : {Op::trsm, Op::trmm, Op::trtri}) {
      if (!device_->info().is_cpu && options % 5 != 0) continue;
      const Index order = pick(17, 32);
      const Index count = pick(1, 150);
      check(make_problem(op, Type::f32, options, order, count),
            make_system(Recipe::lu_lower, order, count, Type::f32, random_),
            Candidate::parse("triangle_small:order=32,team=64,teams=2"));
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

TEST_P(Triangular, InfinityInOneRowLeavesEarlierRowsOfASolveAlone) {
  for (const Index order : {8, 30, 150}) {
    HostCall call{.problem = {.op = Op::trsm, .m = order, .n = 1}, .a = identity(order), .b = {order, 1, 3}};
    call.b(order - 2, 0) = std::numeric_limits<long double>::infinity();
    for (const Candidate& candidate : family_favourites(call.problem)) {
      call.candidate = candidate;
      EXPECT_EQ(std::ranges::count(run(call).values, Number(3)), order - 2) << candidate.text();
    }
  }
}

TW_ON_EVERY_DEVICE(Triangular);

}  // namespace
}  // namespace tw::test
