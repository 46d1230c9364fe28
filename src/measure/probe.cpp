#include "measure/probe.hpp"

#include <fmt/core.h>

#include "measure/bounds.hpp"
#include "measure/preload.hpp"
#include "problem/example.hpp"

namespace tw::check {
namespace {

/// The lines that one core takes at a time. A smaller matrix is left to one, since batches use the others.
constexpr Index kBand = 256;

void in_bands(Index lines, const std::function<void(Index first, Index end)>& work) {
  if (lines <= 2 * kBand) return work(0, lines);
  on_all_cores(ceil_div(lines, kBand),
               [&](std::size_t band) { work(band * kBand, std::min<Index>((band + 1) * kBand, lines)); });
}

/// Calls `visit(row, column, value)` for the part's elements within the given rows and columns.
void for_part(const HostMatrix& matrix, Part part, std::pair<Index, Index> rows,
              std::pair<Index, Index> columns, const auto& visit) {
  for (Index column = columns.first; column < columns.second; ++column) {
    const Index first = part.uplo == Uplo::lower ? std::max(rows.first, column) : rows.first;
    const Index end = part.uplo == Uplo::upper ? std::min(rows.second, column + 1) : rows.second;
    for (Index row = first; row < end; ++row) {
      if (row != column || part.diagonal == Diagonal::stored) {
        visit(row, column, matrix.get(row, column));
      } else if (part.diagonal == Diagonal::unit) {
        visit(row, column, std::complex<double>(1));
      }
    }
  }
}

}  // namespace

Probe Probe::drawn(Index length) {
  Probe x(length);
  for (Index i = 0; i < length; ++i) {
    const std::uint64_t bits = noise(length, i);
    x[i].size = 0.5 + (bits >> 1) % 512 / 1024.0;  // NOLINT(bugprone-integer-division)
    x[i].re = bits % 2 == 0 ? x[i].size : -x[i].size;
  }
  return x;
}

Probe operator+(Probe one, const Probe& other) {
  for (std::size_t i = 0; i < one.size(); ++i)
    one[i] = {one[i].re + other[i].re, one[i].im + other[i].im, one[i].size + other[i].size};
  return one;
}

Probe times(const HostMatrix& matrix, Part part, Trans trans, const Probe& x) {
  const bool plain = trans == Trans::n;
  const bool is_real = !is_complex(matrix.type);
  const std::pair<Index, Index> inner(0, plain ? matrix.extent.columns : matrix.extent.rows);
  Probe y(plain ? matrix.extent.rows : matrix.extent.columns);
  const auto add = [&](Index row, Index column, std::complex<double> value) {
    ProbeElement& sum = y[plain ? row : column];
    const ProbeElement& term = x[plain ? column : row];
    const long double re = value.real();
    const long double im = trans == Trans::c ? -value.imag() : value.imag();
    sum.size += (std::abs(value.real()) + std::abs(value.imag())) * term.size;
    sum.re += re * term.re;
    if (is_real) return;
    sum.re -= im * term.im;
    sum.im += re * term.im + im * term.re;
  };
  in_bands(std::ssize(y), [&](Index first, Index end) {
    for_part(matrix, part, plain ? std::pair(first, end) : inner, plain ? inner : std::pair(first, end), add);
  });
  return y;
}

double largest_element(const HostMatrix& matrix, Part part) {
  std::vector<double> squares(matrix.extent.columns + 1);
  in_bands(matrix.extent.columns, [&](Index first, Index end) {
    for_part(matrix, part, {0, matrix.extent.rows}, {first, end},
             [&](Index, Index column, std::complex<double> z) {
               squares[column] = std::max(squares[column], z.real() * z.real() + z.imag() * z.imag());
             });
  });
  return std::sqrt(std::ranges::max(squares));
}

std::optional<std::string> mismatch(Type type, const Probe& got, const Probe& expected,
                                    std::string_view what) {
  constexpr double kRoundings = 16;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const long double error = std::abs(got[i].re - expected[i].re) + std::abs(got[i].im - expected[i].im);
    const auto roundings = static_cast<double>(error / (unit_roundoff(type) * got[i].size));
    if (error != 0 && !(roundings <= kRoundings))
      return fmt::format("row {} of {} is off by {:.3g} roundings", i, what, roundings);
  }
  return std::nullopt;
}

}  // namespace tw::check
