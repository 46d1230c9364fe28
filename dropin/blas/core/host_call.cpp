#include "blas/core/host_call.hpp"

#include <algorithm>
#include <cstring>

#include "problem/call.hpp"
#include "problem/gram.hpp"
#include "problem/invariance.hpp"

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
    if (routine_.is_cblas) row_major_ = option<int>(kCblasCodes.layout) == 1;
    for (const Argument argument : arguments_of(p.op)) read(argument);
    if (reading_.illegal == 0 && !reading_.unsupported) make_column_major();
    return reading_;
  }

 private:
  void read(Argument argument) {
    Problem& p = reading_.call.problem;
    const OptionCodes& codes = routine_.is_cblas ? kCblasCodes : kFortranCodes;
    const auto is_rank_update = [&] { return !has_argument(p.op, Argument::m); };
    if (argument == Argument::side) p.side = option<Side>(codes.side);
    if (argument == Argument::uplo) p.uplo = option<Uplo>(codes.uplo);
    if (argument == Argument::trans_a) p.trans_a = option<Trans>(codes.trans);
    if (argument == Argument::trans_a && is_complex(p.type) && is_rank_update())
      check(p.trans_a != (p.op == Op::herk || p.op == Op::her2k ? Trans::t : Trans::c));
    if (argument == Argument::trans_b) p.trans_b = option<Trans>(codes.trans);
    if (argument == Argument::diag) p.diag = option<Diag>(codes.diag);
    if (argument == Argument::m) p.m = size(0);
    if (argument == Argument::n) p.n = size(0);
    if (argument == Argument::n && is_rank_update()) p.m = p.n;
    if (argument == Argument::k) p.k = size(0);
    if (argument == Argument::alpha) reading_.call.alpha = scalar(alpha_type(p));
    if (argument == Argument::beta) reading_.call.beta = scalar(beta_type(p));
    if (argument == Argument::a) matrix(Slot::a);
    if (argument == Argument::b) matrix(Slot::b);
    if (argument == Argument::c) matrix(Slot::c);
  }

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
    Index value = routine_.is_wide ? word.integer : static_cast<std::int32_t>(word.integer);
    if (!routine_.is_cblas) value = integer_at(word.pointer, routine_.is_wide);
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
    call.problem.reads_c = call.beta != 0.0;
    call.problem.batch_invariant = is_process_batch_invariant();
    call.problem.gram = call.matrices[0] == call.matrices[1] && has_gram_form(call.problem);
    call.problem = normalized(call.problem);
  }

  const Routine& routine_;
  std::span<const Word> words_;
  int position_ = 0;
  bool row_major_ = false;
  Reading reading_;
};

}  // namespace

HostArray HostCall::array(const Block& block, const Problem& piece, Slot slot) const {
  HostArray part{address(block), piece.type, extent_of(piece, slot), ld(block.matrix)};
  if (has_argument(piece.op, Argument::uplo) &&
      slot == (has_argument(piece.op, Argument::k) ? Slot::d : Slot::a))
    part.triangle = piece.uplo;
  return part;
}

Index integer_at(const void* address, bool is_wide) {
  return is_wide ? value_at<Index>(address) : value_at<std::int32_t>(address);
}

Reading read_host_call(const Routine& routine, std::span<const Word> words) {
  return ArgumentReader(routine, words).read();
}

}  // namespace tw::dropin
