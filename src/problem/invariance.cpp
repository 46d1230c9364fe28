#include "problem/invariance.hpp"

#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw {
namespace {

/// y is the one column of D, and x that of op(B).
Call product_of_one_column(const Call& gemv) {
  const Problem& p = gemv.problem;
  if (p.x.inc < 0 || p.y.inc != 1 || p.conjugated) {
    fail(TW_UNSUPPORTED,
         "a batch-invariant GEMV needs a positive incx and an incy of 1, and cannot conjugate a row-major A");
  }
  const Index rows = extent_of(p, Slot::y).columns;
  const Index depth = extent_of(p, Slot::x).columns;
  const bool is_contiguous = p.x.inc == 1;
  Call call = gemv;
  call.problem = {.type = p.type,
                  .trans_a = p.trans_a,
                  .trans_b = is_contiguous ? Trans::n : Trans::t,
                  .m = rows,
                  .n = 1,
                  .k = depth,
                  .batch = p.batch,
                  .a = p.a,
                  .b = {is_contiguous ? depth : p.x.inc, p.x.stride, p.x.alignment},
                  .c = {rows, p.y.stride, p.y.alignment},
                  .indirect = p.indirect,
                  .reads_c = p.reads_c};
  call.arguments[Slot::b] = gemv.arguments[Slot::x];
  call.arguments[Slot::c] = call.arguments[Slot::d] = gemv.arguments[Slot::y];
  call.arguments[Slot::x] = call.arguments[Slot::y] = {};
  return call;
}

}  // namespace

bool is_process_batch_invariant() {
  static const bool is_set = [] {
    const std::string word = lowercase(environment(kInvarianceVariable).value_or("0"));
    return word != "0" && word != "false" && word != "no" && word != "off";
  }();
  return is_set;
}

Call batch_invariant_call(Call call) {
  if (call.problem.op == Op::gemv) {
    if (extent_of(call.problem, Slot::a).empty()) return call;  // unlike GEMM, it then leaves y alone
    call = product_of_one_column(call);
  }
  call.problem.batch_invariant = true;
  call.problem = normalized(call.problem);
  return call;
}

}  // namespace tw
