#include "request.hpp"

#include <algorithm>

#include "problem/error.hpp"

namespace tw::python {
namespace {

tw_matrix blas_matrix(const Matrices& matrices, tw_layout layout, std::string_view argument) {
  const std::optional<Index> ld = matrices.ld(layout);
  require(ld && matrices.batch_stride >= 0,
          "{} has the strides ({}, {}, {}), but on a GPU its rows or its columns must be contiguous, and no "
          "stride negative; pass a contiguous copy",
          argument, matrices.batch_stride, matrices.row_stride, matrices.column_stride);
  return {.data = matrices.data, .ld = ld.value_or(0), .stride = matrices.batch_stride};
}

}  // namespace

// A row is the column of the transposed product.
Call with_vectors(const Call& given) {
  const Problem& p = given.problem;
  if (p.op != Op::gemm || p.batch_invariant || !is_blas_type(p.type) || is_empty(p) || p.k == 0 ||
      (p.m > 1 && p.n > 1))
    return given;
  const bool is_column = p.n == 1;
  const Slot matrix = is_column ? Slot::a : Slot::b;
  const Slot factor = is_column ? Slot::b : Slot::a;
  const auto as_vector = [&](Slot slot) {
    const Layout& layout = p.layout(slot);
    return VectorLayout{extent_of(p, slot).columns > 1 ? layout.ld : 1, layout.stride, layout.alignment};
  };
  const bool is_transposed = is_column ? p.trans_a != Trans::n : p.trans_b == Trans::n;
  Call call{.problem = normalized({.op = Op::gemv,
                                   .type = p.type,
                                   .trans_a = is_transposed ? Trans::t : Trans::n,
                                   .m = extent_of(p, matrix).rows,
                                   .n = extent_of(p, matrix).columns,
                                   .batch = p.batch,
                                   .a = p.layout(matrix),
                                   .x = as_vector(factor),
                                   .y = as_vector(Slot::d)}),
            .submission = given.submission};
  call.arguments[Slot::a] = given.arguments[matrix];
  call.arguments[Slot::x] = given.arguments[factor];
  call.arguments[Slot::y] = given.arguments[Slot::d];
  return call;
}

std::optional<Index> Matrices::ld(tw_layout layout) const {
  const bool by_rows = layout == TW_ROW_MAJOR;
  const auto [lines, line_stride] = by_rows ? std::pair(rows, row_stride) : std::pair(columns, column_stride);
  const auto [length, step] = by_rows ? std::pair(columns, column_stride) : std::pair(rows, row_stride);
  if (lines == 0 || length == 0) return std::max<Index>(length, 1);
  if ((length > 1 && step != 1) || (lines > 1 && line_stride < length)) return std::nullopt;
  return lines > 1 ? line_stride : length;
}

tw_layout Matrices::layout() const {
  return !ld(TW_ROW_MAJOR) && ld(TW_COLUMN_MAJOR) ? TW_COLUMN_MAJOR : TW_ROW_MAJOR;
}

tw_call call_for(const Request& request) {
  const tw_layout layout = request.out.layout();
  const auto bind = [layout](const Matrices& input, std::string_view argument, std::int32_t& trans) {
    trans = input.ld(layout) ? TW_NO_TRANS : TW_TRANS;
    return blas_matrix(input, trans == TW_NO_TRANS ? layout : input.layout(), argument);
  };
  tw_call call = TW_CALL_INIT;
  call.op = request.op;
  call.type = request.a.type;
  call.out_type = request.out.type;
  call.layout = layout;
  call.m = request.out.rows;
  call.n = request.out.columns;
  call.batch = request.out.batch;
  call.stream = request.stream;
  call.a = bind(request.a, "a", call.trans_a);
  if (request.op == TW_GEMM) {
    call.k = request.a.columns;
    call.b = bind(request.b, "b", call.trans_b);
    call.c = blas_matrix(request.out, layout, "out");
  } else {
    call.side = request.side;
    call.uplo = (request.uplo == TW_LOWER) == (call.trans_a == TW_NO_TRANS) ? TW_LOWER : TW_UPPER;
    call.diag = request.diag;
    call.b = blas_matrix(request.out, layout, "out");
  }
  return call;
}

std::vector<tw_call> calls_for(const LapackRequest& request) {
  const auto dense = [](const Matrices& matrices) {
    return tw_matrix{.data = matrices.data, .ld = matrices.rows, .stride = matrices.rows * matrices.columns};
  };
  std::vector<tw_call> calls;
  for (const std::int32_t op : {request.factor, request.solve}) {
    if (op == kNoStep) continue;
    tw_call& call = calls.emplace_back(TW_CALL_INIT);
    call.op = op;
    call.type = request.a.type;
    call.uplo = request.uplo;
    call.trans_a = request.trans;
    call.m = request.a.rows;
    call.n = (op == request.factor ? request.a : request.b).columns;
    call.batch = request.a.batch;
    call.a = dense(request.a);
    call.b = dense(request.b);
    call.pivots.data = request.pivots;
    call.info.data = request.info;
    call.stream = request.stream;
  }
  return calls;
}

}  // namespace tw::python
