#include "blas/core/lapack_call.hpp"

#include "common/call_size.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"

namespace tw::dropin {
namespace {

enum class LapackArgument : std::uint8_t { uplo, trans, m, n, nrhs, a, lda, ipiv, b, ldb, work, lwork, info };

std::span<const LapackArgument> lapack_arguments_of(Op op) {
#define TW_LAPACK_NAMED(name) LapackArgument::name
#define TW_LAPACK_ARGUMENTS_OF(routine, form)                    \
  if (op == Op::routine) {                                       \
    static constexpr std::array kList = {form(TW_LAPACK_NAMED)}; \
    return kList;                                                \
  }
  TW_LAPACK_ROUTINES(TW_LAPACK_ARGUMENTS_OF)
  return {};
}

/// Walks the arguments in order, which is also the order of LAPACK's checks.
class LapackReader {
 public:
  LapackReader(const Routine& routine, const LapackWords& words) : routine_(routine), words_(words) {}

  LapackReading read() {
    LapackCall& call = reading_.call;
    Problem& p = call.problem;
    p = {.op = routine_.op, .type = routine_.type, .m = kUnread, .wide_pivots = routine_.is_wide};
    for (const LapackArgument argument : lapack_arguments_of(p.op)) {
      read(argument, words_[place_]);
      ++place_;
    }
    if (p.op == Op::getri) std::tie(call.b, p.b) = std::pair(call.a, p.a);
    reading_.unsupported |= 1.0 * std::max(p.a.ld, p.b.ld) * std::max(p.m, p.n) >= 0x1p56;
    if (reading_.illegal == 0 && !reading_.unsupported) p = normalized(p);
    return reading_;
  }

 private:
  static constexpr Index kUnread = -1;

  void read(LapackArgument argument, void* word) {
    using enum LapackArgument;
    LapackCall& call = reading_.call;
    Problem& p = call.problem;
    if (argument == uplo) p.uplo = option<Uplo>(word, "LU");
    if (argument == trans) p.trans_a = option<Trans>(word, "NTC");
    if (argument == m) p.m = size(word, 0);
    if (argument == n || argument == nrhs) p.n = size(word, 0);
    if (argument == n && p.m == kUnread) p.m = p.n;
    if (argument == a) call.a = static_cast<std::byte*>(word);
    if (argument == lda) p.a.ld = size(word, std::max<Index>(p.m, 1));
    if (argument == ipiv) call.pivots = static_cast<std::byte*>(word);
    if (argument == b) call.b = static_cast<std::byte*>(word);
    if (argument == ldb) p.b.ld = size(word, std::max<Index>(p.m, 1));
    if (argument == work) reading_.work = word;
    if (argument == info) reading_.info = word;
    if (argument == lwork) {
      const Index elements = integer_at(word, routine_.is_wide);
      reading_.lwork_place = place_;
      reading_.is_query = elements == -1;
      check(reading_.is_query || elements >= std::max<Index>(p.n, 1));
    }
  }

  void check(bool is_legal) {
    if (!is_legal && reading_.illegal == 0) reading_.illegal = place_ + 1;
  }

  template <class Enum>
  Enum option(const void* word, std::string_view letters) {
    constexpr char kLowerCaseBit = 0x20;
    const std::size_t found =
        letters.find(static_cast<char>(*static_cast<const char*>(word) & ~kLowerCaseBit));
    check(found < letters.size());
    return static_cast<Enum>(found < letters.size() ? found : 0);
  }

  Index size(const void* word, Index least) {
    const Index value = integer_at(word, routine_.is_wide);
    check(value >= least);
    reading_.unsupported |= value > kMaxSize;
    return value;
  }

  const Routine& routine_;
  const LapackWords& words_;
  int place_ = 0;
  LapackReading reading_;
};

/// What LAPACK writes of an output once column `info` has failed.
std::optional<HostArray> after_failure(Slot slot, HostArray output, Index info) {
  if (slot == Slot::b) return std::nullopt;
  if (output.triangle == Uplo::lower) output.corner = {info, info - 1};
  if (output.triangle == Uplo::upper) output.corner = {info - 1, info};
  return output;
}

}  // namespace

bool is_lapack(Op op) { return !lapack_arguments_of(op).empty(); }

bool LapackCall::has_usual_pivots() const {
  const Operand* const operand = operation_of(problem.op).operand(Slot::pivots);
  if (operand == nullptr || !operand->is_read()) return true;
  for (Index row = 0; row < problem.m; ++row) {
    const Index partner = integer_at(pivots + row * size_of(operand->type(problem)), problem.wide_pivots);
    if (partner <= row || partner > problem.m) return false;
  }
  return true;
}

LapackReading read_lapack_call(const Routine& routine, const LapackWords& words) {
  return LapackReader(routine, words).read();
}

LapackOutcome run_lapack(Offloader& offloader, const LapackCall& call, int threads, NonFinite non_finite) {
  const Problem& p = call.problem;
  LapackOutcome outcome;
  const std::map<Slot, std::byte*> places = {{Slot::a, call.a},
                                             {Slot::b, call.b},
                                             {Slot::pivots, call.pivots},
                                             {Slot::info, reinterpret_cast<std::byte*>(&outcome.info)}};
  std::vector<WholeOperand> operands;
  Index bytes = 0;
  for (const Operand& operand : operation_of(p.op).operands) {
    HostArray array{places.at(operand.slot), operand.type(p), operand.extent(p),
                    layout_of(p, operand.slot).ld};
    if (operand.structure != Structure::general) array.triangle = p.uplo;
    bytes += array.bytes();
    operands.push_back({{operand.slot},
                        operand.is_read() ? std::optional(array) : std::nullopt,
                        operand.is_written() ? std::optional(array) : std::nullopt});
  }
  if (bytes > offloader.memory())
    fail(TW_OUT_OF_MEMORY, "it needs more than the {} MiB that we may use there", offloader.memory() / kMiB);

  const auto deliver = [&](const Arrivals& arrivals) {
    std::vector<WholeOperand> wanted = operands;
    for (WholeOperand& operand : wanted) {
      if (operand.slots.front() != Slot::info) operand.to.reset();
    }
    arrivals.unpack(wanted);
    wanted = operands;
    for (WholeOperand& operand : wanted) {
      if (outcome.info != 0 && operand.to)
        operand.to = after_failure(operand.slots.front(), *operand.to, outcome.info);
    }
    outcome.is_written = non_finite == NonFinite::written || arrivals.are_finite(wanted);
    if (outcome.is_written) arrivals.unpack(wanted);
  };
  std::vector<RemoteCall> steps;
  for (const Problem& part : parts_of(densely_laid_out(p))) steps.push_back({part});
  outcome.receipts = offloader.run_whole(steps, operands, threads, deliver);
  return outcome;
}

}  // namespace tw::dropin
