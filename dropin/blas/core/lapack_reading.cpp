#include "blas/core/lapack_reading.hpp"

namespace tw::dropin {
namespace {

#define TW_LAPACK_OPERATION(routine, complex_name, op, ...) Op::op,
constexpr std::array kOperations = {TW_LAPACK_ROUTINES(TW_LAPACK_OPERATION)};

std::span<const LapackArgument> form_of(LapackRoutine routine, Type type) {
#define TW_LAPACK_NAMED(name) LapackArgument::name
#define TW_LAPACK_FORM_OF(real_name, complex_name, op, real_form, complex_form)   \
  case LapackRoutine::real_name: {                                                \
    static constexpr LapackArgument kReal[] = {real_form(TW_LAPACK_NAMED)};       \
    static constexpr LapackArgument kComplex[] = {complex_form(TW_LAPACK_NAMED)}; \
    return is_complex(type) ? std::span<const LapackArgument>(kComplex) : kReal;  \
  }
  switch (routine) { TW_LAPACK_ROUTINES(TW_LAPACK_FORM_OF) }
  return {};
}

/// Walks the arguments in order, which is also the order of LAPACK's checks.
class LapackReader {
 public:
  LapackReader(LapackRoutine routine, Type type, bool is_wide, const LapackWords& words)
      : routine_(routine), is_wide_(is_wide), words_(words) {
    p_ = {.op = kOperations[static_cast<int>(routine)], .type = type, .wide_pivots = is_wide};
  }

  LapackReading read() {
    for (const LapackArgument argument : words_.form()) {
      ++position_;
      void* const word = words_.all()[position_ - 1];
      read_option(argument, word);
      read_size(argument, word);
      read_array(argument, word);
    }
    if (p_.op == Op::getri) std::tie(call_.b, p_.b) = std::pair(call_.a, p_.a);
    if (p_.op == Op::syev) reading_.driver = lapack_name(routine_, p_.type);
    if (p_.op == Op::gesvd) place_singular_vectors();
    check_workspace();
    if (1.0 * std::max({p_.a.ld, p_.b.ld, p_.d.ld, call_.ldz}) * std::max(p_.m, p_.n) >= 0x1p56)
      reading_.unsupported = kTooLarge;
    if (reading_.illegal == 0 && reading_.unsupported.empty()) p_ = normalized(p_);
    return std::move(reading_);
  }

 private:
  using enum LapackArgument;
  static constexpr std::string_view kTooLarge = "a size is 2^31 or more";

  void read_option(LapackArgument argument, const void* word) {
    if (argument == uplo) p_.uplo = letter(word, "LU") == 'L' ? Uplo::lower : Uplo::upper;
    if (argument == trans) p_.trans_a = static_cast<Trans>(std::string_view("NTC").find(letter(word, "NTC")));
    if (argument == jobz) p_.vectors = letter(word, "NV") == 'V' ? Vectors::economy : Vectors::none;
    if (argument == range && letter(word, "AVI") != 'A')
      reading_.unsupported = "it wants only some eigenvalues";
    if (argument == jobu) left_job_ = letter(word, "NSAO");
    if (argument == jobvt) right_job_ = letter(word, left_job_ == 'O' ? "NSA" : "NSAO");
    if (argument == jobuvt) left_job_ = right_job_ = letter(word, "NSAO");
  }

  void read_size(LapackArgument argument, const void* word) {
    if (argument == m) p_.m = size(word, 0);
    if (argument == nrhs) p_.n = size(word, 0);
    if (argument == n) {
      p_.n = size(word, 0);
      if (!words_.has(m)) p_.m = p_.n;
      check(p_.op != Op::orgqr || p_.n <= p_.m);
      // GESDD's O overwrites A with the vectors that fill it, and puts the others in their own array.
      if (left_job_ == 'O' && right_job_ == 'O') (p_.m >= p_.n ? right_job_ : left_job_) = 'S';
    }
    if (argument == k) {
      p_.k = size(word, 0);
      check(p_.k <= p_.n);
    }
    if (argument == lda) p_.a.ld = leading_dimension(word, p_.m);
    if (argument == ldb) p_.b.ld = leading_dimension(word, p_.m);
    if (argument == ldz) call_.ldz = leading_dimension(word, p_.vectors == Vectors::none ? 0 : p_.n);
    if (argument == ldu) p_.b.ld = leading_dimension(word, left_job_ == 'A' || left_job_ == 'S' ? p_.m : 0);
    if (argument == ldvt)
      p_.d.ld = leading_dimension(word, right_job_ == 'A'   ? p_.n
                                        : right_job_ == 'S' ? std::min(p_.m, p_.n)
                                                            : 0);
  }

  void read_array(LapackArgument argument, void* word) {
    auto* const array = static_cast<std::byte*>(word);
    if (argument == a) call_.a = array;
    if (argument == b || argument == u) call_.b = array;
    if (argument == vt) call_.d = array;
    if (argument == z) call_.z = array;
    if (argument == ipiv) call_.pivots = array;
    if (argument == tau || argument == values) call_.x = array;
  }

  /// The device computes both sets of vectors or neither. Only the longer ones can be more than the economy
  /// set.
  void place_singular_vectors() {
    p_.vectors = left_job_ == 'N' && right_job_ == 'N' ? Vectors::none : Vectors::economy;
    if ((p_.m > p_.n ? left_job_ : right_job_) == 'A') p_.vectors = Vectors::full;
    const auto place = [&](char job, std::byte*& array, Layout& layout) {
      if (job == 'N') std::tie(array, layout) = std::pair(nullptr, Layout{});
      if (job == 'O') std::tie(array, layout) = std::pair(call_.a, p_.a);
    };
    place(left_job_, call_.b, p_.b);
    place(right_job_, call_.d, p_.d);
    reading_.driver = std::string(lapack_name(routine_, p_.type)) + ' ' + left_job_ + right_job_;
  }

  /// The sizes of workspace come after all else that is checked.
  void check_workspace() {
    if (!words_.has(lwork)) return;
    const LapackWorkspace least = reading_.least_workspace =
        least_workspace(routine_, p_, /*overwrites=*/left_job_ == 'O' || right_job_ == 'O');
    const std::array sizes = {std::pair(lwork, least.work), std::pair(lrwork, least.rwork),
                              std::pair(liwork, least.iwork)};
    reading_.is_query = std::ranges::any_of(sizes, [&](const auto& one) {
      return words_.has(one.first) && integer_at(words_[one.first], is_wide_) == -1;
    });
    for (const auto& [argument, elements] : sizes) {
      if (reading_.is_query || !words_.has(argument)) continue;
      const bool is_enough = static_cast<double>(integer_at(words_[argument], is_wide_)) >= elements;
      position_ = words_.position_of(argument);
      if (p_.op == Op::gesvd) {
        reading_.has_scant_work = !is_enough;
      } else {
        check(is_enough);
      }
    }
  }

  void check(bool is_legal) {
    if (!is_legal && reading_.illegal == 0) reading_.illegal = position_;
  }

  /// In upper case. An illegal one is read as the first of `letters`.
  char letter(const void* word, std::string_view letters) {
    constexpr char kLowerCaseBit = 0x20;
    const std::size_t place =
        letters.find(static_cast<char>(*static_cast<const char*>(word) & ~kLowerCaseBit));
    check(place < letters.size());
    return letters[place < letters.size() ? place : 0];
  }

  Index size(const void* word, Index least) {
    const Index value = integer_at(word, is_wide_);
    check(value >= least);
    if (value > kMaxSize) reading_.unsupported = kTooLarge;
    return value;
  }

  Index leading_dimension(const void* word, Index rows) { return size(word, std::max<Index>(rows, 1)); }

  const LapackRoutine routine_;
  const bool is_wide_;
  const LapackWords& words_;
  int position_ = 0;
  char left_job_ = 'N';
  char right_job_ = 'N';
  LapackReading reading_;
  LapackCall& call_ = reading_.call;
  Problem& p_ = call_.problem;
};

}  // namespace

bool is_lapack(Op op) { return std::ranges::find(kOperations, op) != kOperations.end(); }

std::string_view lapack_name(LapackRoutine routine, Type type) {
#define TW_LAPACK_BOTH_NAMES(real_name, complex_name, ...) {#real_name, #complex_name},
  static constexpr std::string_view kNames[][2] = {TW_LAPACK_ROUTINES(TW_LAPACK_BOTH_NAMES)};
  return kNames[static_cast<int>(routine)][is_complex(type) ? 1 : 0];
}

LapackWords::LapackWords(LapackRoutine routine, Type type, std::span<void* const> arguments)
    : form_(form_of(routine, type)) {
  words_.fill(reinterpret_cast<void*>(1));  // NOLINT(performance-no-int-to-ptr): an option's length
  std::ranges::copy(arguments, words_.begin());
}

LapackWords::Scalars LapackWords::scalars(bool is_wide) const {
  Scalars values{};
  Index* value = values.data();
  void* const* word = words_.data();
  for (const LapackArgument argument : form_) {
    if (is_letter(argument)) *value++ = *static_cast<const unsigned char*>(*word);
    if (is_size(argument)) *value++ = integer_at(*word, is_wide);
    ++word;
  }
  return values;
}

LapackReading read_lapack_call(LapackRoutine routine, Type type, bool is_wide, const LapackWords& words) {
  return LapackReader(routine, type, is_wide, words).read();
}

}  // namespace tw::dropin
