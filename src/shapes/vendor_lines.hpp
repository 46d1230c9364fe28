#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shapes/source.hpp"

// The syntax of one-line records from rocBLAS, hipBLASLt and PyTorch's TunableOp.
namespace tw::formats {

/// A call's arguments under rocBLAS's names, reduced to letters and digits: `function`, `transa`,
/// `batchcount`.
using Fields = std::map<std::string, std::string, std::less<>>;

struct VendorRecord {
  Fields fields;
  Record::Layer layer = Record::Layer::trace;
};

/// None for a line that is some other output, and one for each product of a grouped GEMM.
std::vector<VendorRecord> vendor_records(std::string_view line);

/// What a name such as `rocblas_sgemm_strided_batched_64` or `gemm_ex` says.
struct Routine {
  Op op = Op::gemm;
  std::string precision;  ///< The type letter, if there is one.
  bool batched = false;
  bool strided = false;
  bool mixed_types = false;
};
/// Nothing for a routine outside BLAS level 3.
std::optional<Routine> routine_named(std::string_view function);

}  // namespace tw::formats
