#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tw {

// These enumerations count as the C API's do.
enum class Op : std::uint8_t { gemm, gemmt, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm, trtri };
enum class Type : std::uint8_t { none, f16, bf16, tf32, f32, f64, c32, c64, i8, e4m3, i32 };
enum class Trans : std::uint8_t { n, t, c };
enum class Side : std::uint8_t { left, right };
enum class Uplo : std::uint8_t { lower, upper };
enum class Diag : std::uint8_t { non_unit, unit };
enum class Activation : std::uint8_t { none, relu, gelu };
enum class Math : std::uint8_t { full, split };

/// The spellings of an enumeration in files and reports, in the order of its values.
template <class Enum>
std::span<const std::string_view> names();

template <class Enum>
std::string_view name(Enum value) {
  return names<Enum>()[static_cast<std::size_t>(value)];
}

constexpr int size_of(Type type) {
  constexpr int kBytes[] = {0, 2, 2, 4, 4, 8, 8, 16, 1, 1, 4};
  return kBytes[static_cast<int>(type)];
}

constexpr bool is_complex(Type type) { return type == Type::c32 || type == Type::c64; }
constexpr bool is_double(Type type) { return type == Type::f64 || type == Type::c64; }
constexpr bool is_16_bit(Type type) { return type == Type::f16 || type == Type::bf16; }
constexpr bool is_blas_type(Type type) { return type >= Type::f32 && type <= Type::c64; }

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

/// Whether a bias and an activation are allowed.
constexpr bool can_fuse(Op op, Type type) { return op == Op::gemm && !is_complex(type) && type != Type::i8; }

constexpr Side flipped(Side side) { return side == Side::left ? Side::right : Side::left; }
constexpr Uplo flipped(Uplo uplo) { return uplo == Uplo::lower ? Uplo::upper : Uplo::lower; }

}  // namespace tw
