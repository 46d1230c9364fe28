#pragma once

#include "problem/call.hpp"

// How a call comes to be batch-invariant. `ops/gemm/families/sum_order.hpp` says what its kernels then keep
// to.
namespace tw {

/// Set to 1, it makes every product of a process batch-invariant.
constexpr const char* kInvarianceVariable = "TILEWRIGHT_BATCH_INVARIANT";
bool is_process_batch_invariant();

/// GEMM, and GEMV, which programs call in its place for one column.
inline bool can_be_batch_invariant(Op op) { return op == Op::gemm || op == Op::gemv; }

/// A checked call of such an operation as a batch-invariant GEMM. Throws TW_UNSUPPORTED for a GEMV whose
/// operands no GEMM has.
Call batch_invariant_call(Call call);

}  // namespace tw
