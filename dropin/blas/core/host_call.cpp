#include "blas/core/host_call.hpp"

#include <algorithm>
#include <cstring>

#include "problem/call.hpp"

namespace tw::dropin {
namespace {

constexpr OptionCodes kFortranCodes{{}, {'N', 'T', 'C'}, {'L', 'R'}, {'L', 'U'}, {'N', 'U'}};
constexpr int kOpenBlasConjNoTrans = 114;

template <class Value>
Value value_at(const void* address) {
  Value value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

/// Walks the arguments in BLAS's order, which is also the order of the reference's checks.
class ArgumentReader {
 public:
  ArgumentReader(const Routine& routine, std::span<const Word> words) : routine_(routine), words_(words) {}

  Reading read() {
    Problem& p = reading_.call.problem;
    p = {.op = routine_.op, .type = routine_.type};
    const Signature has = signature_of(p.op);
    const OptionCodes& codes = routine_.is_cblas ? kCblasCodes : kFortranCodes;
    if (routine_.is_cblas) row_major_ = option<int>(codes.layout) == 1;
    if (has.side) p.side = option<Side>(codes.side);
    if (has.uplo) p.uplo = option<Uplo>(codes.uplo);
    if (has.trans_a) p.trans_a = option<Trans>(codes.trans);
    if (has.k && has.uplo && is_complex(p.type))
      check(p.trans_a != (p.op == Op::herk || p.op == Op::her2k ? Trans::t : Trans::c));
    if (has.trans_b) p.trans_b = option<Trans>(codes.trans);
    if (has.diag) p.diag = option<Diag>(codes.diag);
    if (has.m) p.m = size(0);
    p.n = size(0);
    if (!has.m) p.m = p.n;
    if (has.k) p.k = size(0);

    reading_.call.alpha = scalar(alpha_type(p));
    matrix(Slot::a);
    if (has.b) matrix(Slot::b);
    if (has.c) {
      reading_.call.beta = scalar(beta_type(p));
      matrix(Slot::c);
    }
    if (reading_.illegal == 0 && !reading_.unsupported) make_column_major();
    return reading_;
  }

 private:
  const Word& next() { return words_[position_++]; }

  void check(bool is_legal) {
    if (!is_legal && reading_.illegal == 0) reading_.illegal = position_;
  }

  template <class Enum>
  Enum option(std::span<const int> codes) {
    constexpr int kLowerCaseBit = 0x20;
    const Word& word = next();
    const Index code = routine_.is_cblas ? word.integer : value_at<char>(word.pointer) & ~kLowerCaseBit;
    reading_.unsupported |= code == kOpenBlasConjNoTrans;
    const auto found = std::ranges::find(codes, code);
    check(found != codes.end());
    return static_cast<Enum>(found == codes.end() ? 0 : found - codes.begin());
  }

  Index size(Index least) {
    const Word& word = next();
    const bool is_wide = routine_.naming == Naming::suffixed || routine_.naming == Naming::scipy_64;
    Index value = is_wide ? word.integer : static_cast<std::int32_t>(word.integer);
    if (!routine_.is_cblas)
      value = is_wide ? value_at<Index>(word.pointer) : value_at<std::int32_t>(word.pointer);
    check(value >= least);
    reading_.unsupported |= value > kMaxSize;
    return value;
  }

  std::complex<double> scalar(Type type) {
    const Word& word = next();
    if (word.pointer == nullptr) return word.number;
    if (type == Type::f32) return value_at<float>(word.pointer);
    if (type == Type::f64) return value_at<double>(word.pointer);
    if (type == Type::c32) return value_at<std::complex<float>>(word.pointer);
    return value_at<std::complex<double>>(word.pointer);
  }

  void matrix(Slot slot) {
    Problem& p = reading_.call.problem;
    reading_.call.matrices[static_cast<int>(slot)] = static_cast<std::byte*>(next().pointer);
    const Extent extent = extent_of(p, slot);
    p.layout(slot).ld = size(std::max<Index>(row_major_ ? extent.columns : extent.rows, 1));
    reading_.unsupported |= 1.0 * p.layout(slot).ld * (row_major_ ? extent.rows : extent.columns) >= 0x1p56;
  }

  void make_column_major() {
    HostCall& call = reading_.call;
    if (row_major_ && transpose_problem(call.problem)) {
      std::swap(call.problem.a, call.problem.b);
      std::swap(call.matrices[0], call.matrices[1]);
    }
    call.problem = normalized(call.problem);
  }

  const Routine& routine_;
  std::span<const Word> words_;
  int position_ = 0;
  bool row_major_ = false;
  Reading reading_;
};

}  // namespace

Reading read_host_call(const Routine& routine, std::span<const Word> words) {
  return ArgumentReader(routine, words).read();
}

}  // namespace tw::dropin
