#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ops/registry.hpp"
#include "problem/set.hpp"

namespace tw {

// These enumerations count as the C API's do.
#define TW_ENUMERATE(folder, ...) __VA_ARGS__,
enum class Op : std::uint8_t { TW_OPERATIONS(TW_ENUMERATE) };
#undef TW_ENUMERATE
enum class Type : std::uint8_t { none, f16, bf16, tf32, f32, f64, c32, c64, i8, e4m3, i32, i64 };
enum class Trans : std::uint8_t { n, t, c };
enum class Side : std::uint8_t { left, right };
enum class Uplo : std::uint8_t { lower, upper };
enum class Diag : std::uint8_t { non_unit, unit };
enum class Activation : std::uint8_t { none, relu, gelu };
enum class Math : std::uint8_t { full, split, three_m, pedantic };
/// Which eigenvectors or singular vectors are computed.
enum class Vectors : std::uint8_t { economy, none, full };

/// The position of the operation's folder in `ops/registry.hpp`.
constexpr std::size_t folder_of(Op op) {
  using enum Op;
#define TW_GROUP(folder, ...) Set<Op>{__VA_ARGS__},
  constexpr Set<Op> kFolders[] = {TW_OPERATIONS(TW_GROUP)};
#undef TW_GROUP
  std::size_t folder = 0;
  while (!kFolders[folder].contains(op)) ++folder;
  return folder;
}

/// The spellings of an enumeration in files and reports, in the order of its values.
template <class Enum>
std::span<const std::string_view> names();

template <class Enum>
std::string_view name(Enum value) {
  return names<Enum>()[static_cast<std::size_t>(value)];
}

constexpr int size_of(Type type) {
  constexpr int kBytes[] = {0, 2, 2, 4, 4, 8, 8, 16, 1, 1, 4, 8};
  return kBytes[static_cast<int>(type)];
}

inline constexpr Set<Type> kBlasTypes = {Type::f32, Type::f64, Type::c32, Type::c64};
/// All that a problem's `type` may be. The rest are for results and pivots.
inline constexpr Set<Type> kInputTypes =
    kBlasTypes | Set{Type::f16, Type::bf16, Type::tf32, Type::i8, Type::e4m3};

constexpr bool is_complex(Type type) { return type == Type::c32 || type == Type::c64; }
constexpr bool is_double(Type type) { return type == Type::f64 || type == Type::c64; }
constexpr bool is_16_bit(Type type) { return type == Type::f16 || type == Type::bf16; }
constexpr bool is_blas_type(Type type) { return kBlasTypes.contains(type); }

/// The type of sums, partial sums, alpha and beta.
constexpr Type accumulator_of(Type type) {
  if (type == Type::i8 || type == Type::i32) return Type::i32;
  return is_blas_type(type) ? type : Type::f32;
}

constexpr Type real_of(Type type) {
  if (!is_complex(type)) return type;
  return type == Type::c32 ? Type::f32 : Type::f64;
}

constexpr Type default_output_of(Type type) {
  if (type == Type::e4m3) return Type::bf16;
  return is_16_bit(type) ? type : accumulator_of(type);
}

constexpr bool is_output_of(Type type, Type out_type) {
  return out_type == default_output_of(type) || out_type == accumulator_of(type) ||
         (type == Type::e4m3 && out_type == Type::f16);
}

constexpr Side flipped(Side side) { return side == Side::left ? Side::right : Side::left; }
constexpr Uplo flipped(Uplo uplo) { return uplo == Uplo::lower ? Uplo::upper : Uplo::lower; }

}  // namespace tw
