#include "ops/spectral/families/frame.hpp"

#include <algorithm>

#include "plan/parameters.hpp"
#include "plan/roofline.hpp"
#include "problem/operation.hpp"

namespace tw::spectral {

Frame::Frame(const Problem& problem, const DeviceInfo& device, int threads)
    : problem_(problem), device_(device), threads_(std::min(threads, 64)) {
  if (order() == 0) return;
  const Index teams = teams_for({rows(), order()});
  peaks_ = reserve(real_of(problem.type), 1 + teams, 1);
  work_ = reserve(problem.type, rows(), order());
  order_ = reserve(Type::i32, order(), 1);
  const Index triangle = problem.uplo == Uplo::lower ? SEEN_LOWER : SEEN_UPPER;
  const Index plain = problem.m >= problem.n ? SEEN_PLAIN : SEEN_ADJOINT;
  const Index seen = is_hermitian() ? triangle : plain;
  const MatrixArgument a = matrix_argument(problem, Slot::a);
  if (teams > 1)
    add({kernel("frame", "measure", problem.type, threads_), problem.batch * teams, threads_,
         KernelArguments<void(MEASURE_PARAMETERS)>::of(a, peaks_.argument(), rows(), order(), seen, teams)});
  add({kernel("frame", "load", problem.type, threads_), problem.batch * teams, threads_,
       KernelArguments<void(LOAD_PARAMETERS)>::of(a, peaks_.argument(), rows(), order(), seen, teams,
                                                  work_.argument())});
}

Matrices Frame::reserve(Type type, Index rows, Index columns) {
  const Index ld = round_up(std::max<Index>(rows, 1), 4);
  return {plan_.reserve(ld * columns * size_of(type) * problem_.batch), type, ld, ld * columns};
}

KernelSource Frame::kernel(const std::string& file, std::string entry, Type type, int threads) const {
  KernelSource source{"portable/spectral/" + file + ".cl", std::move(entry)};
  source.define("IN_TYPE", type).define("THREADS", threads);
  if (file != "frame") source.define("HERMITIAN", is_hermitian());
  return source;
}

Matrices Frame::operand(Slot slot) const {
  const Layout layout = layout_of(problem_, slot);
  return {{slot}, type_of(problem_, slot), layout.ld, layout.stride};
}

Index Frame::teams_for(Extent extent) const {
  const Index for_device = ceil_div(Index{device_.compute_units} * (device_.is_cpu ? 1 : 20), problem_.batch);
  return std::min(ceil_div(extent.rows * extent.columns, 1024), for_device);
}

void Frame::place(const Matrices& source, Extent known, const Matrices& target, Extent extent, int how) {
  const Index teams = teams_for(extent);
  add({kernel("frame", "place", problem_.type, threads_), problem_.batch * teams, threads_,
       KernelArguments<void(PLACE_PARAMETERS)>::of(source.argument(), target.argument(), order_.argument(),
                                                   peaks_.argument(), known.rows, known.columns, extent.rows,
                                                   extent.columns, how, teams)});
}

Matrices Frame::triangle() {
  const Matrices square = reserve(problem_.type, order(), order());
  place(work_, {order(), order()}, square, {order(), order()}, PLACE_TRIANGLE);
  return square;
}

void Frame::finish_values(const Matrices& found, bool keeps_info) {
  add({kernel("frame", "sort_values", real_of(problem_.type), threads_),
       ceil_div(std::max<Index>(order(), 1) * problem_.batch, threads_), threads_,
       KernelArguments<void(SORT_VALUES_PARAMETERS)>::of(
           found.argument(), matrix_argument(problem_, Slot::x), order_.argument(), peaks_.argument(),
           matrix_argument(problem_, Slot::info), order(), problem_.batch, !is_hermitian(), keeps_info)});
}

void Frame::finish_vectors(Side side, const SmallVectors& small, const Reflectors& reflectors) {
  const Problem& p = problem_;
  const bool is_u = (side == Side::left) == (p.m >= p.n);
  const Matrices result = operand(is_hermitian() ? Slot::a : is_u ? Slot::b : Slot::d);
  const bool is_adjoint = !is_hermitian() && !is_u && p.trans_b == Trans::n;
  const Index length = side == Side::left ? rows() : order();
  const Extent extent{length, p.vectors == Vectors::full ? length : order()};
  const bool has_detour = is_adjoint && reflectors.count > 0;
  const Matrices vectors = has_detour ? reserve(p.type, extent.rows, extent.columns) : result;

  place(small.matrices, {order(), order()}, vectors, extent,
        small.how | PLACE_RESULT | (is_adjoint && !has_detour ? PLACE_ADJOINT : 0));
  if (reflectors.count == 0) return;
  add({.problem = {.op = Op::ormqr,
                   .type = p.type,
                   .m = length - reflectors.skipped,
                   .n = extent.columns,
                   .k = reflectors.count,
                   .batch = p.batch,
                   .a = reflectors.vectors.layout(),
                   .b = vectors.layout(),
                   .x = {1, reflectors.tau.stride}},
       .a = reflectors.vectors.at(reflectors.skipped, 0).view,
       .b = vectors.at(reflectors.skipped, 0).view,
       .x = reflectors.tau.view});
  if (has_detour) place(vectors, extent, result, extent, PLACE_ADJOINT);
}

double Frame::estimate(const Problem& p, const DeviceInfo& device) {
  const double passes = p.vectors == Vectors::none ? 3 : 6;
  return passes * (launch_us(device) + memory_us(device, 2.0 * p.m * p.n * size_of(p.type) * p.batch));
}

}  // namespace tw::spectral
