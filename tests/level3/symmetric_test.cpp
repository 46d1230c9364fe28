#include "fixture.hpp"

#include "problem/operation.hpp"

namespace tw::test {
namespace {

constexpr double kMostSymmetricResidual = 16;

Matrix side_by_side(Matrix left, const Matrix& right) {
  left.columns += right.columns;
  left.values.insert(left.values.end(), right.values.begin(), right.values.end());
  return left;
}

Matrix stacked(const Matrix& top, const Matrix& bottom) {
  return transposed(side_by_side(transposed(top), transposed(bottom)));
}

Matrix times(Number factor, Matrix matrix) {
  for (Number& x : matrix.values) x *= factor;
  return matrix;
}

bool is_in(Uplo uplo, Index row, Index column) { return uplo == Uplo::lower ? row >= column : row <= column; }

/// The whole matrix that one triangle stands for.
Matrix mirrored(Matrix matrix, Uplo uplo, bool hermitian) {
  for (Index j = 0; j < matrix.rows; ++j) {
    if (hermitian) matrix(j, j).imag(0);
    for (Index i = 0; i < matrix.rows; ++i) {
      if (!is_in(uplo, i, j)) matrix(i, j) = hermitian ? std::conj(matrix(j, i)) : matrix(j, i);
    }
  }
  return matrix;
}

/// With NaN in all that must not be read.
Matrix poisoned(Matrix matrix, Uplo uplo, bool hermitian) {
  for (Index j = 0; j < matrix.rows; ++j) {
    if (hermitian) matrix(j, j).imag(kNaN);
    for (Index i = 0; i < matrix.rows; ++i) {
      if (!is_in(uplo, i, j)) matrix(i, j) = {kNaN, kNaN};
    }
  }
  return matrix;
}

class Symmetric : public Level3Test {
 protected:
  HostCall random_call(Problem p) {
    p = normalized(p);
    const auto random_operand = [&](Slot slot) {
      const Extent extent = extent_of(p, slot);
      p.layout(slot).ld = extent.rows + pick(1, 4);
      return random_matrix(extent.rows, extent.columns, p.type, random_);
    };
    HostCall call{.a = random_operand(Slot::a), .b = random_operand(Slot::b), .c = random_operand(Slot::c)};
    call.problem = p;
    call.alpha = random_matrix(1, 1, alpha_type(p), random_)(0, 0);
    call.beta = random_matrix(1, 1, beta_type(p), random_)(0, 0);
    call.alpha_on_device = pick(0, 1) == 0;
    return call;
  }

  /// Expects `left` times `right`, plus beta times `c`.
  static void expect_sum(const HostCall& call, const Matrix& result, const Matrix& left, const Matrix& right,
                         const Matrix& c) {
    EXPECT_LT(scaled_residual(side_by_side(left, times(call.beta, identity(c.rows))), stacked(right, c),
                              result, call.problem.type),
              kMostSymmetricResidual);
  }

  void check_product(const Problem& p) {
    HostCall call = random_call(p);
    const Matrix whole = times(call.alpha, mirrored(call.a, p.uplo, p.op == Op::hemm));
    const bool left = p.side == Side::left;
    call.a = poisoned(call.a, p.uplo, p.op == Op::hemm);
    for (const Candidate& candidate : family_favourites(call.problem)) {
      call.candidate = candidate;
      run_later(call, [=](const Matrix& result) {
        expect_sum(call, result, left ? whole : call.b, left ? call.b : whole, call.c);
      });
    }
  }

  void check_update(const Problem& p) {
    const bool hermitian = p.op == Op::herk || p.op == Op::her2k;
    HostCall call = random_call(p);
    const Matrix c = mirrored(call.c, p.uplo, hermitian);
    const auto op = [&](const Matrix& matrix) {
      return p.trans_a == Trans::n ? matrix : transposed(matrix, hermitian);
    };
    Matrix left = times(call.alpha, op(call.a));
    Matrix right = op(call.a);
    if (operation_of(p.op).has(Slot::b)) {
      left = side_by_side(left, times(hermitian ? std::conj(call.alpha) : call.alpha, op(call.b)));
      right = side_by_side(op(call.b), right);
    }
    call.c = poisoned(call.c, p.uplo, hermitian);
    run_later(call, [=](const Matrix& result) {
      for (Index j = 0; j < p.n; ++j) {
        ASSERT_TRUE(!hermitian || result(j, j).imag() == 0);
        for (Index i = 0; i < p.n; ++i) ASSERT_EQ(std::isnan(result(i, j).real()), !is_in(p.uplo, i, j));
      }
      expect_sum(call, mirrored(result, p.uplo, hermitian), left, transposed(right, hermitian), c);
    });
  }
};

TEST_P(Symmetric, ThoroughProductsWithEveryOption) {
  for (const Type type : kBlasTypes) {
    for (int options = 0; options < (is_complex(type) ? 8 : 4); ++options) {
      check_product({.op = options < 4 ? Op::symm : Op::hemm,
                     .type = type,
                     .side = static_cast<Side>(options % 2),
                     .uplo = static_cast<Uplo>(options / 2 % 2),
                     .m = pick(17, 50),
                     .n = pick(17, 50)});
    }
  }
}

TEST_P(Symmetric, ThoroughUpdatesWithEveryOption) {
  for (const Type type : kBlasTypes) {
    for (const Op op : {Op::syrk, Op::syr2k, Op::herk, Op::her2k}) {
      const bool hermitian = op == Op::herk || op == Op::her2k;
      for (int options = 0; options < 4 && (is_complex(type) || !hermitian); ++options) {
        if (is_double(type) && device_->info().is_cpu && options != 1) continue;  // each is a slow build
        const Trans trans = options % 2 == 0 ? Trans::n : hermitian ? Trans::c : Trans::t;
        check_update({.op = op,
                      .type = type,
                      .trans_a = trans,
                      .uplo = static_cast<Uplo>(options / 2),
                      .n = pick(1, 45),
                      .k = pick(1, 30)});
      }
    }
  }
}

TEST_P(Symmetric, HermitianUpdateWithoutAProductClearsTheDiagonalUnlessBetaIsOne) {
  for (const Op op : {Op::herk, Op::her2k}) {
    for (const bool on_device : {false, true}) {
      HostCall call{.problem = {.op = op, .type = Type::c32, .n = 2, .k = 3},
                    .a = {2, 3, kNaN},
                    .b = {2, 3, kNaN},
                    .c = {2, 2, {3, 5}},
                    .alpha = 0,
                    .beta = 1,
                    .alpha_on_device = on_device};
      EXPECT_EQ(run(call).values, call.c.values);
      call.beta = 2;
      EXPECT_EQ(run(call).values, (std::vector<Number>{{6, 0}, {6, 10}, {3, 5}, {6, 0}}));
    }
  }
}

TW_ON_EVERY_DEVICE(Symmetric);

}  // namespace
}  // namespace tw::test
