#include "device/launch.hpp"

#include <cstring>

namespace tw {

BoundScalar bind(const ScalarArgument& scalar, const Arguments& arguments) {
  Scalar given{scalar.constant};
  if (scalar.source == ScalarArgument::Source::alpha) given = arguments.alpha;
  if (scalar.source == ScalarArgument::Source::beta) given = arguments.beta;
  if (scalar.source == ScalarArgument::Source::reports_nan) given = {arguments.reports_nan ? 1.0 : 0.0};

  BoundScalar bound{.device = given.device};
  if (scalar.conjugate) bound.flags |= BoundScalar::kConjugate;
  if (scalar.real) bound.flags |= BoundScalar::kReal;
  if (scalar.nonzero) bound.flags |= BoundScalar::kNonzero;

  std::complex<double> value = scalar.conjugate ? std::conj(given.value) : given.value;
  if (scalar.real) value.imag(0);
  if (scalar.nonzero && value != 0.0) value = 1;
  const auto put = [&](const auto& typed) { std::memcpy(bound.value.data(), &typed, sizeof typed); };
  if (scalar.type == Type::i32) {
    put(static_cast<std::int32_t>(value.real()));
  } else if (is_double(scalar.type)) {
    put(value);
  } else {
    put(std::complex<float>(value));
  }
  return bound;
}

}  // namespace tw
