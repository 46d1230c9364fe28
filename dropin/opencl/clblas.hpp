#pragma once

#include <clBLAS.h>

#include "opencl/buffer_call.hpp"
#include "opencl/routing.hpp"
#include "runtime/profiled_call.hpp"

// What clBLAS's routines of all three levels share.
namespace tw::dropin {

inline constexpr OptionCodes kClblasCodes{{clblasColumnMajor, clblasRowMajor},
                                          {clblasNoTrans, clblasTrans, clblasConjTrans},
                                          {clblasLeft, clblasRight},
                                          {clblasLower, clblasUpper},
                                          {clblasNonUnit, clblasUnit}};

/// How every routine's arguments end.
struct Queues {
  cl_uint count;
  cl_command_queue* queues;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* events;
};

/// The elements in a buffer; nothing for what is no buffer.
std::optional<Index> elements_in(void* buffer, int element);
/// `extent` is the matrix's as it lies in memory.
clblasStatus check_matrix(const tw_matrix& matrix, Slot slot, Extent extent, int element);

/// Judges a call whose options are known, as clBLAS would. It may restate the call in the C API's terms.
using OperandCheck = std::function<clblasStatus(tw_call&)>;

/// Empty where the real clBLAS should do the call, which `accepted` then holds if it was valid.
std::optional<clblasStatus> try_clblas_call(const Target& target, tw_call call, const OperandCheck& check,
                                            const Queues& queues, std::optional<Call>& accepted);

/// `args` are those before the queues.
template <class... Args>
clblasStatus enter_clblas(const tw_call& call, const OperandCheck& check, const Queues& queues,
                          Args... args) {
  const Target& target = current_target();
  std::optional<Call> accepted;
  if (const auto status = try_clblas_call(target, call, check, queues, accepted)) return *status;
  std::optional<ProfiledCall> profiled;
  if (accepted) profiled.emplace(accepted->problem);
  return target.as<clblasStatus(Args..., cl_uint, cl_command_queue*, cl_uint, const cl_event*, cl_event*)>()(
      args..., queues.count, queues.queues, queues.wait_count, queues.wait_list, queues.events);
}

}  // namespace tw::dropin

#define TW_CLBLAS_OPTION(argument) TW_CLBLAS_##argument argument
#define TW_CLBLAS_layout clblasOrder
#define TW_CLBLAS_trans_a clblasTranspose
#define TW_CLBLAS_trans_b clblasTranspose
#define TW_CLBLAS_side clblasSide
#define TW_CLBLAS_uplo clblasUplo
#define TW_CLBLAS_diag clblasDiag
