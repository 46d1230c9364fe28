// LAPACK's entry points: `dgesv_` and the rest, under each of their names.

#include <cerrno>
#include <cmath>
#include <cstring>

#include "blas/cancellation.hpp"
#include "blas/core/lapack_reading.hpp"
#include "blas/core/routing.hpp"
#include "blas/core/small_calls.hpp"
#include "blas/core/tiny_calls.hpp"
#include "blas/dispatch.hpp"
#include "common/call_size.hpp"
#include "common/dropin.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::dropin {
namespace {

/// A size of workspace, as the first element of an array of `type`. An f32 must not round it down.
void write_size(void* array, Type type, double elements) {
  const auto narrow = static_cast<float>(elements);
  if (!is_double(type) && narrow < elements) elements = std::nextafter(narrow, INFINITY);
  std::memcpy(array, FortranScalar(elements, type).address(), size_of(type));
}

/// One call of a LAPACK routine, from its entry to its return.
class LapackEntry {
 public:
  LapackEntry(DeferredCancellation deferred, LapackRoutine routine, Type type, Naming naming,
              std::span<void* const> arguments)
      : deferred_(deferred),
        host_{naming, current_target()},
        routine_(routine),
        type_(type),
        words_(routine, type, arguments) {}

  void serve() {
    if (is_shortcut_due(host_.target)) open_shortcut(host_.target, tiny_calls_of(routine_, words_.form()));
    if (has_original() && InsideHostBlas::now()) return call_original(words_);
    is_wide_ = host_.has_wide_integers();
    if (has_original() && forward_as_before()) return;
    reading_ = read_lapack_call(routine_, type_, is_wide_, words_);
    if (is_valid() && reading_.has_scant_work && !may_do_with_its_work())
      reading_.illegal = words_.position_of(lwork);
    if (!is_valid()) count_call(Api::blas, Verdict::unsupported);
    if (is_valid() && !reading_.is_query && !parts_of(reading_.call.problem).empty()) {
      compute();
    } else if (has_original()) {
      call_original(words_);  // like any routine that we lack, it may gain by the calls that it makes
    } else {
      answer_alone();
    }
    errno = programs_errno_;
  }

 private:
  using enum LapackArgument;

  bool has_original() const { return host_.target.function != nullptr; }
  bool is_valid() const { return reading_.illegal == 0 && reading_.unsupported.empty(); }

  /// Spare arguments do no harm.
  void call_original(const LapackWords& words) {
    errno = programs_errno_;
    std::apply([&](auto... word) { deferred_.call(host_.target.function, word...); }, words.all());
    programs_errno_ = errno;
  }

  /// Returns whether this repeats a small call. It is then counted and logged as that was.
  bool forward_as_before() {
    const SmallCall& last = last_small_call(routine_);
    if (last.type != type_ || last.is_wide != is_wide_ || last.scalars != words_.scalars(is_wide_))
      return false;
    {
      const ProfiledCall profiled(last.problem, /*on_host=*/true);
      note_problem(Api::blas, last.problem);
      note_forwarded(Api::blas, last.problem, last.verdict);  // this logs every part, but counts one
      for (std::size_t part = 1; part < last.parts; ++part) count_call(Api::blas, last.verdict);
      const InsideHostBlas inside;
      call_original(words_);
    }
    errno = programs_errno_;
    return true;
  }

  void remember_if_small(Verdict verdict, std::size_t parts) const {
    const Problem& problem = reading_.call.problem;
    const bool is_small =
        verdict == Verdict::too_small || (verdict == Verdict::told_to && is_too_small(problem));
    if (is_small && problem.n > 0)  // a driver with no right side has an empty part, which is not logged
      last_small_call(routine_) = {type_, is_wide_, words_.scalars(is_wide_), problem, parts, verdict};
  }

  /// Has the host's LAPACK write its best sizes of workspace, and compute nothing.
  void query_original(LapackWords words) {
    Index query = -1;
    words[lwork] = &query;
    const InsideHostBlas inside;
    call_original(words);
  }

  /// Whether WORK has the size that a query gives. A call that is forwarded for its size is spared the query.
  bool may_do_with_its_work() {
    if (!has_original()) return false;
    if (forwarding() == Forwarding::automatic && is_too_small(reading_.call.problem)) return true;
    std::complex<double> wide;
    std::complex<float> narrow;
    LapackWords words = words_;
    words[work] = is_double(type_) ? static_cast<void*>(&wide) : &narrow;
    query_original(words);
    const double best = is_double(type_) ? wide.real() : narrow.real();
    return static_cast<double>(integer_at(words_[lwork], is_wide_)) >= best;
  }

  void set_integer(LapackArgument array, Index value, Index place = 0) const {
    const std::size_t bytes = is_wide_ ? 8 : 4;
    std::memcpy(static_cast<std::byte*>(words_[array]) + place * bytes, &value, bytes);
  }

  /// The host's LAPACK may get the next call, so its wish counts.
  void set_best_workspace() {
    if (!words_.has(lwork)) return;
    if (has_original()) return query_original(words_);
    const LapackWorkspace& least = reading_.least_workspace;
    write_size(words_[work], type_, least.work);
    if (words_.has(lrwork)) write_size(words_[rwork], real_of(type_), least.rwork);
    if (words_.has(liwork)) set_integer(iwork, static_cast<Index>(least.iwork));
  }

  /// SYEVR also tells how many eigenvalues it has found, and which rows of each vector may not be 0.
  void set_eigenvalue_count() const {
    if (!words_.has(found)) return;
    const Problem& p = reading_.call.problem;
    set_integer(found, p.n);
    for (Index vector = 0; vector < p.n && p.vectors != Vectors::none; ++vector) {
      set_integer(isuppz, 1, 2 * vector);
      set_integer(isuppz, p.n, 2 * vector + 1);
    }
  }

  /// A call with nothing to compute, in a program that has no LAPACK.
  void answer_alone() {
    if (reading_.illegal == 0 && !is_valid()) give_up(reading_.unsupported);
    set_integer(info, -reading_.illegal);
    if (reading_.illegal != 0)
      return host_.report_illegal(lapack_name(routine_, type_), type_, /*is_cblas=*/false, reading_.illegal);
    set_best_workspace();
    if (!reading_.is_query) set_eigenvalue_count();
  }

  std::optional<Refusal> offload(LapackOutcome& done) const {
    const LapackCall& call = reading_.call;
    if (!call.has_usual_pivots())
      return Refusal{Verdict::unsupported, "its pivots are not a factorization's"};
    const auto run = [&](Offloader& offloader, int threads) {
      done = run_lapack(offloader, call, threads, has_original() ? NonFinite::held_back : NonFinite::written);
    };
    if (auto refusal = route_host_call(call.problem, host_.target.function, run, reading_.driver))
      return refusal;
    if (done.end == LapackOutcome::End::not_finite) return Refusal{Verdict::not_finite};
    if (done.end == LapackOutcome::End::not_converged) return Refusal{Verdict::failed, "it did not converge"};
    return std::nullopt;
  }

  void compute() {
    const Problem& problem = reading_.call.problem;
    const ProfiledCall profiled(problem, /*on_host=*/true);
    note_problem(Api::blas, problem);
    LapackOutcome done;
    const std::optional<Refusal> refusal = offload(done);
    if (refusal && !has_original()) give_up(refusal->detail);

    const std::vector<Problem> parts = parts_of(problem);
    if (refusal) {
      for (const Problem& part : parts) note_forwarded(Api::blas, part, refusal->verdict, refusal->detail);
      remember_if_small(refusal->verdict, parts.size());
      return forward(
          problem, host_, [this] { call_original(words_); }, refusal->verdict == Verdict::told_to,
          reading_.driver);
    }
    for (std::size_t i = 0; i < parts.size(); ++i)
      note_taken(Api::blas, parts[i], done.receipts[i].kernel, done.receipts[i].reason,
                 done.receipts[i].compiled);
    set_best_workspace();
    set_eigenvalue_count();
    set_integer(info, done.info);
  }

  int programs_errno_ = errno;
  DeferredCancellation deferred_;
  HostBlas host_;
  LapackRoutine routine_;
  Type type_;
  bool is_wide_ = false;
  LapackWords words_;
  LapackReading reading_;
};

[[gnu::noinline]] void serve_lapack(DeferredCancellation deferred, LapackRoutine routine, Type type,
                                    Naming naming, std::initializer_list<void*> arguments) {
  LapackEntry(deferred, routine, type, naming, arguments).serve();
}

/// Returns 0, as the routines of f2c and OpenBLAS do.
int enter_lapack(LapackRoutine routine, Type type, Naming naming, auto*... words) {
  const DeferredCancellation deferred;
  serve_lapack(deferred, routine, type, naming, {words...});
  deferred.end();
  return 0;
}

}  // namespace

// clang-format off
#define TW_LAPACK_WORD(argument) void* argument  // NOLINT(bugprone-macro-parentheses): a parameter
#define TW_LAPACK_ENTRY(symbol, naming, routine, form, type)                                \
  TW_EXPORT int symbol(form(TW_LAPACK_WORD)) {                                              \
    return enter_lapack(LapackRoutine::routine, Type::type, Naming::naming, form(TW_PASS)); \
  }
#define TW_LAPACK_NAMES(name, ...)                           \
  TW_LAPACK_ENTRY(name##_,            plain,    __VA_ARGS__) \
  TW_LAPACK_ENTRY(name##_64_,         suffixed, __VA_ARGS__) \
  TW_LAPACK_ENTRY(scipy_##name##_,    scipy,    __VA_ARGS__) \
  TW_LAPACK_ENTRY(scipy_##name##_64_, scipy_64, __VA_ARGS__)
#define TW_LAPACK_TYPES(routine, complex_name, op, real_form, complex_form) \
  TW_LAPACK_NAMES(s##routine,      routine, real_form,    f32)              \
  TW_LAPACK_NAMES(d##routine,      routine, real_form,    f64)              \
  TW_LAPACK_NAMES(c##complex_name, routine, complex_form, c32)              \
  TW_LAPACK_NAMES(z##complex_name, routine, complex_form, c64)
// clang-format on

TW_LAPACK_ROUTINES(TW_LAPACK_TYPES)

}  // namespace tw::dropin
