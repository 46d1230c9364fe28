// LAPACK's entry points: `dgesv_` and the rest of Cholesky and LU, under each of their names.

#include <cerrno>
#include <cstring>

#include "blas/core/lapack_call.hpp"
#include "blas/core/routing.hpp"
#include "blas/dispatch.hpp"
#include "common/call_size.hpp"
#include "common/dropin.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::dropin {
namespace {

/// One call of a LAPACK routine, from its entry to its return.
class LapackEntry {
 public:
  LapackEntry(Op op, Type type, Naming naming, LapackWords words, std::size_t count)
      : host_{naming, current_target()}, routine_{op, type, naming, false, false}, words_(words) {
    words_[count] = reinterpret_cast<void*>(1);  // NOLINT(performance-no-int-to-ptr): an option's length
  }

  void serve() {
    if (has_original() && InsideHostBlas::now()) return call_original(words_);
    routine_.is_wide = host_.has_wide_integers();
    reading_ = read_lapack_call(routine_, words_);
    const Problem& p = reading_.call.problem;
    const bool is_refused = reading_.illegal != 0 || reading_.unsupported;
    if (is_refused) count_call(Api::blas, Verdict::unsupported);
    if (!is_refused && !reading_.is_query && !parts_of(p).empty()) {
      compute();
    } else if (has_original()) {
      const InsideHostBlas inside;
      call_original(words_);
    } else {
      answer_alone();
    }
    errno = programs_errno_;
  }

 private:
  bool has_original() const { return host_.target.function != nullptr; }

  /// Spare arguments do no harm.
  void call_original(const LapackWords& words) {
    errno = programs_errno_;
    std::apply([&](auto... word) { host_.target.as<void(decltype(word)...)>()(word...); }, words);
    programs_errno_ = errno;
  }

  void set_info(Index info) const { std::memcpy(reading_.info, &info, routine_.is_wide ? 8 : 4); }

  /// The host's LAPACK may get the next call, so its wish counts.
  void set_best_workspace() {
    if (!reading_.lwork_place) return;
    if (has_original()) {
      Index query = -1;
      LapackWords words = words_;
      words[*reading_.lwork_place] = &query;
      const InsideHostBlas inside;
      return call_original(words);
    }
    const auto elements = static_cast<double>(std::max<Index>(reading_.call.problem.n, 1));
    std::memcpy(reading_.work, FortranScalar(elements, routine_.type).address(), size_of(routine_.type));
  }

  /// A call with nothing to compute, in a program that has no LAPACK.
  void answer_alone() {
    if (reading_.illegal == 0 && reading_.unsupported) give_up("a size is 2^31 or more");
    set_info(-reading_.illegal);
    if (reading_.illegal != 0) return host_.report_illegal(routine_, reading_.illegal);
    set_best_workspace();
  }

  void compute() {
    const LapackCall& call = reading_.call;
    const ProfiledCall profiled(call.problem, /*on_host=*/true);
    note_problem(Api::blas, call.problem);
    LapackOutcome done;
    const auto offload = [&](Offloader& offloader, int threads) {
      done = run_lapack(offloader, call, threads, has_original() ? NonFinite::held_back : NonFinite::written);
    };
    std::optional<Refusal> refusal =
        call.has_usual_pivots() ? route_host_call(call.problem, host_.target.function, offload)
                                : Refusal{Verdict::unsupported, "its pivots are not a factorization's"};
    if (!refusal && !done.is_written) refusal = {Verdict::not_finite};
    if (refusal && !has_original()) give_up(refusal->detail);

    const std::vector<Problem> parts = parts_of(call.problem);
    if (refusal) {
      for (const Problem& part : parts) note_forwarded(Api::blas, part, refusal->verdict, refusal->detail);
      return forward(
          call.problem, host_, [this] { call_original(words_); }, refusal->verdict == Verdict::told_to);
    }
    for (std::size_t i = 0; i < parts.size(); ++i)
      note_taken(Api::blas, parts[i], done.receipts[i].kernel, done.receipts[i].reason,
                 done.receipts[i].compiled);
    set_best_workspace();
    set_info(done.info);
  }

  int programs_errno_ = errno;
  HostBlas host_;
  Routine routine_;
  LapackWords words_;
  LapackReading reading_;
};

/// Returns 0, as the routines of f2c and OpenBLAS do.
template <class... Words>
int enter_lapack(Op op, Type type, Naming naming, Words... words) {
  LapackEntry(op, type, naming, {words...}, sizeof...(words)).serve();
  return 0;
}

}  // namespace

// clang-format off
#define TW_LAPACK_WORD(argument) void* argument  // NOLINT(bugprone-macro-parentheses): a parameter
#define TW_LAPACK_ENTRY(symbol, naming, op, form, type) \
  TW_EXPORT int symbol(form(TW_LAPACK_WORD)) { return enter_lapack(Op::op, Type::type, Naming::naming, form(TW_PASS)); }
#define TW_LAPACK_NAMES(letter, op, ...)                                \
  TW_LAPACK_ENTRY(letter##op##_,            plain,    op, __VA_ARGS__)  \
  TW_LAPACK_ENTRY(letter##op##_64_,         suffixed, op, __VA_ARGS__)  \
  TW_LAPACK_ENTRY(scipy_##letter##op##_,    scipy,    op, __VA_ARGS__)  \
  TW_LAPACK_ENTRY(scipy_##letter##op##_64_, scipy_64, op, __VA_ARGS__)
#define TW_LAPACK_TYPES(op, form)                                       \
  TW_LAPACK_NAMES(s, op, form, f32) TW_LAPACK_NAMES(d, op, form, f64)   \
  TW_LAPACK_NAMES(c, op, form, c32) TW_LAPACK_NAMES(z, op, form, c64)
// clang-format on

TW_LAPACK_ROUTINES(TW_LAPACK_TYPES)

}  // namespace tw::dropin
