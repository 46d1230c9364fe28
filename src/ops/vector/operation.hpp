#pragma once

#include "problem/operation.hpp"

// BLAS levels 1 and 2. A routine is an action on vectors and, at level 2, on a matrix that has a structure
// and a storage. Kernels go by those, and not by the routine.
namespace tw::vector {

/// x and y change element by element.
inline constexpr Set<Op> kMaps = {Op::swap, Op::scal, Op::copy, Op::axpy, Op::rot, Op::rotm};
/// A rotation is made from a few numbers.
inline constexpr Set<Op> kRotations = {Op::rotg, Op::rotmg};
inline constexpr Set<Op> kDots = {Op::dot, Op::dotu, Op::dotc};
inline constexpr Set<Op> kReductions = kDots | Set{Op::nrm2, Op::asum, Op::iamax};
/// y = alpha op(A) x + beta y.
inline constexpr Set<Op> kProducts = {Op::gemv, Op::gbmv, Op::symv, Op::sbmv,
                                      Op::spmv, Op::hemv, Op::hbmv, Op::hpmv};
/// x = op(A) x.
inline constexpr Set<Op> kTriangularProducts = {Op::trmv, Op::tbmv, Op::tpmv};
/// x = inverse(op(A)) x.
inline constexpr Set<Op> kSolves = {Op::trsv, Op::tbsv, Op::tpsv};
/// A += alpha x y'.
inline constexpr Set<Op> kGeneralUpdates = {Op::ger, Op::geru, Op::gerc};
/// A += alpha x x'.
inline constexpr Set<Op> kRank1Updates = {Op::syr, Op::spr, Op::her, Op::hpr};
/// A += alpha x y' + its transpose.
inline constexpr Set<Op> kRank2Updates = {Op::syr2, Op::spr2, Op::her2, Op::hpr2};

inline constexpr Set<Op> kTriangular = kTriangularProducts | kSolves;
inline constexpr Set<Op> kUpdates = kGeneralUpdates | kRank1Updates | kRank2Updates;

enum class Storage : std::uint8_t { full, band, packed };

constexpr Storage storage_of(Op op) {
  using enum Op;
  if (Set{gbmv, sbmv, hbmv, tbmv, tbsv}.contains(op)) return Storage::band;
  return Set{spmv, hpmv, tpmv, tpsv, spr, hpr, spr2, hpr2}.contains(op) ? Storage::packed : Storage::full;
}

/// Of A as a matrix. As an Operand, a band or a packed triangle is a general array.
constexpr Structure structure_of(Op op) {
  using enum Op;
  if (Set{symv, sbmv, spmv, syr, spr, syr2, spr2}.contains(op)) return Structure::symmetric;
  if (Set{hemv, hbmv, hpmv, her, hpr, her2, hpr2}.contains(op)) return Structure::hermitian;
  return kTriangular.contains(op) ? Structure::triangular : Structure::general;
}

constexpr bool is_mirrored(Op op) {
  return structure_of(op) == Structure::symmetric || structure_of(op) == Structure::hermitian;
}

/// How many diagonals A stores below the main one, and above it.
struct Diagonals {
  Index below = 0;
  Index above = 0;
};

inline Diagonals diagonals_of(const Problem& p) {
  const bool is_band = storage_of(p.op) == Storage::band;
  if (structure_of(p.op) == Structure::general) return is_band ? Diagonals{p.kl, p.ku} : Diagonals{p.m, p.n};
  const Index count = is_band ? p.k : p.n;
  return p.uplo == Uplo::lower ? Diagonals{count, 0} : Diagonals{0, count};
}

inline Index length_of(const Problem& p, Slot slot) { return extent_of(p, slot).columns; }

}  // namespace tw::vector
