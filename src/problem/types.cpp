#include "problem/types.hpp"

namespace tw {

#define TW_NAMES(Enum, ...)                                     \
  template <>                                                   \
  std::span<const std::string_view> names<Enum>() {             \
    static constexpr std::string_view kNames[] = {__VA_ARGS__}; \
    return kNames;                                              \
  }

TW_NAMES(Type, "", "f16", "bf16", "tf32", "f32", "f64", "c32", "c64", "i8", "e4m3", "i32", "i64")
TW_NAMES(Trans, "N", "T", "C")
TW_NAMES(Side, "L", "R")
TW_NAMES(Uplo, "L", "U")
TW_NAMES(Diag, "N", "U")
TW_NAMES(Activation, "none", "relu", "gelu")
TW_NAMES(Math, "full", "split", "3m", "pedantic")
TW_NAMES(Vectors, "economy", "none", "full")

#undef TW_NAMES

}  // namespace tw
