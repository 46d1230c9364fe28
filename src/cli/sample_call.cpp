#include "cli/sample_call.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "blas/core/lapack_reading.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"

namespace tw::cli {

SampleCall::SampleCall(const Problem& problem) : problem_(problem) {
  const Operation& operation = operation_of(problem.op);
  for (const Operand& operand : operation.operands) {
    if (operand.slot == Slot::d && operation.has(Slot::c)) continue;  // BLAS updates C in place
    const auto [rows, columns] = operand.extent(problem);
    memory_[operand.slot] = std::make_unique<std::byte[]>(rows * columns * size_of(operand.type(problem)));
    if (has_layout(operand.slot) && operand.is_read()) fill(operand.slot);
  }
  if (operation.has(Slot::pivots)) draw_pivots();
}

double SampleCall::run_us(dropin::Offloader& offloader, int threads) {
  constexpr auto kHeldBack = dropin::NonFinite::held_back;
  bool is_written = false;
  double us = 0;
  if (dropin::is_lapack(problem_.op)) {
    const dropin::LapackCall call{problem_,      data(Slot::a), data(Slot::b),
                                  data(Slot::d), data(Slot::x), data(Slot::pivots)};
    us = microseconds_of([&] {
      is_written = run_lapack(offloader, call, threads, kHeldBack).end == dropin::LapackOutcome::End::written;
    });
    fill(Slot::a);  // what has replaced it would be an easier matrix
  } else {
    const dropin::HostCall call{
        problem_, {data(Slot::a), data(Slot::b), data(Slot::c)}, 1, problem_.reads_c ? 1 : 0};
    us = microseconds_of([&] {
      const dropin::Offloaded done = offloader.run(call, threads, kHeldBack);
      if (done.failure) std::rethrow_exception(done.failure);
      is_written = done.is_finite;
    });
  }
  if (!is_written) fail(TW_DEVICE_ERROR, "the device's result is not finite, or has not converged");
  return us;
}

void SampleCall::fill(Slot slot) {
  // Reflectors and values are found sooner for a matrix that is nearly the identity, or has a low rank.
  const Operand* const x = operation_of(problem_.op).operand(Slot::x);
  if (x != nullptr && x->is_written())
    return is_double(problem_.type) ? fill_at_random<double>(slot) : fill_at_random<float>(slot);
  is_double(problem_.type) ? fill_to_stay_finite<double>(slot) : fill_to_stay_finite<float>(slot);
}

template <class Real>
void SampleCall::fill_at_random(Slot slot) {
  const auto [rows, columns] = extent_of(problem_, slot);
  std::minstd_rand random(1);
  std::generate_n(reinterpret_cast<Real*>(data(slot)), rows * columns * (is_complex(problem_.type) ? 2 : 1),
                  [&] { return static_cast<Real>(random()) * static_cast<Real>(0x1p-30) - 1; });
}

/// The numbers are small beside A's ones, so that solving or multiplying in place again and again stays
/// finite. The ones lie on the diagonal, or where the call is to find pivots, in random rows.
template <class Real>
void SampleCall::fill_to_stay_finite(Slot slot) {
  constexpr Index kShifts = 1021;  // each column is another stretch of one random sequence
  const auto [rows, columns] = extent_of(problem_, slot);
  const Index element = size_of(problem_.type);
  std::minstd_rand random(static_cast<unsigned>(slot) + 1);
  std::uniform_real_distribution<Real> uniform(-1, 1);
  std::vector<Real> numbers(2 * rows + kShifts);
  for (Real& number : numbers) number = uniform(random) / static_cast<Real>(4 * rows);

  std::vector<Index> row_of_one(rows);
  std::iota(row_of_one.begin(), row_of_one.end(), 0);
  const Operand* const pivots = operation_of(problem_.op).operand(Slot::pivots);
  if (pivots != nullptr && pivots->is_written()) std::ranges::shuffle(row_of_one, random);
  const std::array<Real, 2> one = {1, 0};
  for (Index column = 0; column < columns; ++column) {
    std::byte* const top = data(slot) + column * rows * element;
    std::memcpy(top, &numbers[column % kShifts], rows * element);
    if (slot == Slot::a && column < rows) std::memcpy(top + row_of_one[column] * element, &one, element);
  }
}

void SampleCall::draw_pivots() {
  const Index element = size_of(type_of(problem_, Slot::pivots));
  std::minstd_rand random(1);
  for (Index row = 0; row < extent_of(problem_, Slot::pivots).rows; ++row) {
    const Index partner = std::uniform_int_distribution<Index>(row + 1, problem_.m)(random);
    std::memcpy(data(Slot::pivots) + row * element, &partner, element);
  }
}

}  // namespace tw::cli
