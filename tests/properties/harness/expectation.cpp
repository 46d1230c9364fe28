#include "properties/harness/expectation.hpp"

#include <algorithm>
#include <cmath>

#include "measure/bounds.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"

namespace tw::test {
namespace {

bool solves(const Problem& p) { return p.op == Op::trsm || p.op == Op::trtri; }
bool is_hermitian(const Problem& p) { return p.op == Op::hemm || p.op == Op::herk || p.op == Op::her2k; }

bool is_triangle(const Problem& p, Slot slot) {
  const Operation& operation = operation_of(p.op);
  return operation.has(Field::uplo) && (operation.has(Field::k) ? slot == Slot::c : slot == Slot::a);
}

bool is_referenced(const Problem& p, Slot slot, Index row, Index column) {
  if (!is_triangle(p, slot)) return true;
  return row == column ? p.diag == Diag::non_unit : (row > column) == (p.uplo == Uplo::lower);
}

/// Only a GEMM promises this for an alpha that the host cannot see.
bool ignores_factors(const Case& c) {
  return c.alpha.value == 0.0 && (!c.alpha.on_device || c.named.op == Op::gemm);
}

bool is_read(const Case& c, Slot slot) {
  if (slot == Slot::a || slot == Slot::b) return !ignores_factors(c);
  return slot == Slot::c ? c.beta.value != 0.0 : slot != Slot::d;
}

Exact draw_element(const Case& c, Slot slot, Type type, bool on_diagonal, Random& random) {
  const auto part = [&]() -> double {
    if (c.integers) return std::array{-2, -1, 1, 2}[random() % 4];
    if (type == Type::i8 || type == Type::i32) return static_cast<double>(random() % 256) - 128;
    return static_cast<double>(static_cast<std::int64_t>(random())) * 0x1p-63;
  };
  if (slot == Slot::scale_a || slot == Slot::scale_b) return random() % 2 == 0 ? 0.5 : 2;
  const double real = part();
  const Exact value(real, is_complex(type) ? part() : 0);
  if (slot != Slot::a || !solves(c.named)) return value;
  if (on_diagonal) return value + Exact(real < 0 ? -1 : 1);
  return value / (2 * std::sqrt(static_cast<long double>(extent_of(c.named, slot).rows)));
}

/// One matrix of a batch as the operation sees it, by rows.
struct Dense {
  Index rows = 0;
  Index columns = 0;
  std::vector<double> real;
  std::vector<double> imag;
};

Dense dense(const Problem& p, const HostOperands& operands, Slot slot, Index entry, bool transposed,
            bool conjugated) {
  const HostMatrix& matrix = operands.at(slot);
  const auto element = [&](Index i, Index j) -> Exact {
    if (is_referenced(p, slot, i, j))
      return p.op == Op::hemm && slot == Slot::a && i == j ? matrix.get(entry, i, j).real()
                                                           : matrix.get(entry, i, j);
    if (p.op == Op::symm) return matrix.get(entry, j, i);
    if (p.op == Op::hemm) return std::conj(matrix.get(entry, j, i));
    return i == j ? 1 : 0;
  };
  Dense out{matrix.extent.rows, matrix.extent.columns};
  if (transposed) std::swap(out.rows, out.columns);
  for (Index i = 0; i < out.rows; ++i) {
    for (Index j = 0; j < out.columns; ++j) {
      const Exact value = transposed ? element(j, i) : element(i, j);
      out.real.push_back(static_cast<double>(value.real()));
      if (is_complex(p.type))
        out.imag.push_back(static_cast<double>(conjugated ? -value.imag() : value.imag()));
    }
  }
  return out;
}

/// A product of two matrices, the second of them kept transposed.
struct DenseProduct {
  Dense left;
  Dense right;

  Exact at(Index i, Index j) const {
    const Index depth = left.columns;
    const auto dot = [&](const std::vector<double>& x, const std::vector<double>& y) {
      long double sum = 0;
      for (Index q = 0; q < depth; ++q) sum += static_cast<long double>(x[i * depth + q]) * y[j * depth + q];
      return sum;
    };
    if (left.imag.empty()) return dot(left.real, right.real);
    return {dot(left.real, right.real) - dot(left.imag, right.imag),
            dot(left.real, right.imag) + dot(left.imag, right.real)};
  }
};

/// For a solve, the product of A and the result.
DenseProduct product_of(const Problem& p, const HostOperands& before, const HostOperands& after,
                        Index entry) {
  const Operation& operation = operation_of(p.op);
  const bool a_transposed = p.trans_a != Trans::n;
  const bool a_on_right = p.side == Side::right;
  Dense a = dense(p, before, Slot::a, entry, a_transposed != a_on_right, p.trans_a == Trans::c);
  const Slot other = operation.has(Slot::b) ? Slot::b : Slot::a;
  if (operation.has(Field::trans_b))
    return {a, dense(p, before, other, entry, p.trans_b == Trans::n, p.trans_b == Trans::c)};
  if (operation.has(Field::k))
    return {a, dense(p, before, other, entry, a_transposed, is_hermitian(p) && !a_transposed)};
  Dense b = dense(p, solves(p) ? after : before, other, entry, !a_on_right, false);
  return a_on_right ? DenseProduct{b, a} : DenseProduct{a, b};
}

long double taxicab(Exact z) { return std::abs(z.real()) + std::abs(z.imag()); }

long double activated(Activation activation, long double v) {
  if (activation == Activation::relu) return std::max(v, 0.0L);
  if (activation == Activation::none) return v;
  return v / 2 * (1 + std::tanh(std::sqrt(2 / std::acos(-1.0L)) * (v + 0.044715L * v * v * v)));
}

struct Comparison {
  Exact got;
  Exact expected;
  long double allowed = 0;
};

class Judge {
 public:
  Judge(const Case& c, const HostOperands& before, const HostOperands& after)
      : c_(c),
        p_(c.named),
        before_(before),
        after_(after),
        result_(after.at(c.output())),
        alpha_(c.alpha.value) {
    for (const Slot slot : {Slot::scale_a, Slot::scale_b}) {
      if (before.contains(slot)) alpha_ *= before.at(slot).get(0, 0, 0);
    }
    using check::Rule;
    const bool two_sided = p_.op == Op::syr2k || p_.op == Op::her2k;
    const Rule rule = solves(p_) ? Rule::solution : two_sided ? Rule::two_sided : Rule::product;
    bound_ = c.integers ? exact_bound(p_) : random_bound(p_, rule, static_cast<double>(taxicab(alpha_)));
  }

  void start(Index entry) {
    entry_ = entry;
    if (alpha_ != 0.0L) product_ = product_of(p_, before_, after_, entry);
  }

  Comparison compare(Index i, Index j) const {
    const Exact sum = alpha_ == 0.0L ? 0 : product_.at(i, j);
    if (solves(p_) && alpha_ != 0.0L) {
      const Exact wanted =
          p_.op == Op::trsm ? alpha_ * before_.at(Slot::b).get(entry_, i, j) : Exact(i == j ? 1 : 0);
      return {sum, wanted, bound_.absolute};
    }
    Exact product = alpha_ * sum;
    if ((p_.op == Op::syr2k || p_.op == Op::her2k) && alpha_ != 0.0L) {
      const Exact mirrored = alpha_ * product_.at(j, i);
      product += p_.op == Op::her2k ? std::conj(mirrored) : mirrored;
    }
    const Exact addend =
        c_.beta.value == 0.0 ? 0 : Exact(c_.beta.value) * before_.at(Slot::c).get(entry_, i, j);
    const Exact bias = p_.bias ? before_.at(Slot::bias).get(0, c_.row_major ? j : i, 0) : 0;
    Exact expected = product + addend + bias;
    expected.real(activated(p_.activation, expected.real()));
    const bool leaves_c_alone = (alpha_ == 0.0L || p_.k == 0) && c_.beta.value == 1.0;
    if (is_hermitian(p_) && p_.op != Op::hemm && i == j && !leaves_c_alone) expected.imag(0);
    const Bound bound = p_.gram && i == j ? sum_of_squares_bound(p_, bound_, c_.integers) : bound_;
    const long double allowed =
        bound.absolute + bound.relative * (taxicab(product) + taxicab(addend) + taxicab(bias));
    return {result_.get(entry_, i, j), allowed == 0 ? rounded_to(result_.type, expected) : expected, allowed};
  }

 private:
  const Case& c_;
  const Problem& p_;
  const HostOperands& before_;
  const HostOperands& after_;
  const HostMatrix& result_;
  Exact alpha_;
  Bound bound_;
  Index entry_ = 0;
  DenseProduct product_;
};

std::string exact_text(Exact z) {
  const std::complex<double> value(z);
  return value.imag() == 0 ? fmt::format("{}", value.real())
                           : fmt::format("({}, {})", value.real(), value.imag());
}

}  // namespace

HostOperands make_operands(const Case& c) {
  const Problem& p = c.named;
  Random random(c.seed);
  HostOperands operands;
  for (const auto& [slot, storage] : c.storage) {
    const bool is_matrix = slot <= Slot::d;
    const Extent extent = slot == Slot::bias && c.row_major ? Extent{p.n, 1} : extent_of(p, slot);
    const Index batch = is_matrix ? p.batch : 1;
    // A stray write of NaN would not show among NaNs.
    HostMatrix matrix(type_of(p, slot), extent, batch, is_matrix && c.row_major, storage,
                      std::byte(slot == c.output() ? 0x5a : 0xff));
    const bool read = is_read(c, slot);
    for (Index entry = 0; entry < batch; ++entry) {
      for (Index j = 0; j < extent.columns; ++j) {
        for (Index i = 0; i < extent.rows; ++i) {
          const bool defined = read && is_referenced(p, slot, i, j);
          matrix.set(entry, i, j,
                     defined ? draw_element(c, slot, matrix.type, i == j, random) : Exact(NAN, NAN));
        }
      }
    }
    operands.emplace(slot, slot == Slot::b && p.gram ? HostMatrix(operands.at(Slot::a)) : std::move(matrix));
  }
  return operands;
}

std::string faults_of(const Case& c, const HostOperands& before, const HostOperands& after) {
  constexpr Index kShown = 6;
  const Slot output = c.output();
  const HostMatrix& result = after.at(output);
  std::vector<std::byte> rest = result.bytes;  // with the result's elements as they were
  Judge judge(c, before, after);
  std::string faults;
  Index wrong = 0;
  for (Index entry = 0; entry < c.named.batch && !result.extent.empty(); ++entry) {
    judge.start(entry);
    for (Index j = 0; j < result.extent.columns; ++j) {
      for (Index i = 0; i < result.extent.rows; ++i) {
        if (!is_referenced(c.named, output, i, j)) continue;
        const std::size_t position = result.position(entry, i, j);
        std::copy_n(&before.at(output).bytes[position], size_of(result.type), &rest[position]);
        const auto [got, expected, allowed] = judge.compare(i, j);
        const Exact error = got - expected;
        if ((std::abs(error.real()) <= allowed && std::abs(error.imag()) <= allowed) || ++wrong > kShown)
          continue;
        faults += fmt::format("{} ({}, {}) of matrix {} is {}, but should be {} within {:.3g}\n",
                              solves(c.named) ? "A times the result at" : "element", i, j, entry,
                              exact_text(got), exact_text(expected), static_cast<double>(allowed));
      }
    }
  }
  if (wrong > kShown) faults += fmt::format("{} elements are wrong in all\n", wrong);

  for (const auto& [slot, matrix] : before) {
    const std::vector<std::byte>& now = slot == output ? rest : after.at(slot).bytes;
    const auto changed = std::ranges::mismatch(matrix.bytes, now).in1;
    if (changed == matrix.bytes.end()) continue;
    faults += fmt::format("a stray write at byte {} of the buffer of {}\n", changed - matrix.bytes.begin(),
                          slot <= Slot::d ? std::string(1, "abcd"[static_cast<int>(slot)]) : "a vector");
  }
  return faults;
}

}  // namespace tw::test
