#include "ops/gemm/families/product.hpp"

#include <algorithm>
#include <bit>

#include "ops/gemm/kernels/gemm_layout.h"
#include "plan/parameters.hpp"
#include "plan/roofline.hpp"

namespace tw {
namespace {

/// Many slices of a small output need several threads on each element to keep the device busy.
int reduction_lanes(const DeviceInfo& device, Index elements, Index slices) {
  if (device.is_cpu) return 1;
  const Index idle = Index{device.compute_units} * 1024 / elements;
  return static_cast<int>(
      std::bit_floor<std::uint64_t>(std::clamp<Index>(std::min(idle, slices / 4), 1, 32)));
}

Launch reduction(const Problem& problem, const DeviceInfo& device, const Product& partial) {
  const Index elements = problem.m * problem.n * problem.batch;
  const int threads = std::min(256, device.max_block_threads);
  const int lanes = std::min(reduction_lanes(device, elements, partial.slices), threads);
  Launch launch{.kernel = epilogue_kernel(problem, "portable/reduce.cl", "reduce_slices"),
                .blocks = ceil_div(elements, threads / lanes),
                .threads = threads,
                .arguments = epilogue_arguments(problem)};
  launch.kernel.define("THREADS", threads).define("LANES", lanes);
  launch.arguments.insert(launch.arguments.end(),
                          {problem.m, problem.n, problem.batch, partial.slices, partial.d});
  return launch;
}

}  // namespace

bool is_k_contiguous(const Problem& problem, Slot slot) {
  return slot == Slot::a ? problem.trans_a != Trans::n : problem.trans_b == Trans::n;
}

double tile_count(const Problem& problem, Index tile_m, Index tile_n) {
  if (problem.op != Op::gemmt)
    return 1.0 * ceil_div(problem.m, tile_m) * ceil_div(problem.n, tile_n) * problem.batch;
  const Index side = std::max(tile_m, tile_n);
  const Index tiles_in_square = side / std::min(tile_m, tile_n);
  const double rows = ceil_div(problem.n, side);
  return rows * (rows + 1) / 2 * tiles_in_square * problem.batch;
}

KernelSource epilogue_kernel(const Problem& problem, std::string file, std::string entry) {
  KernelSource kernel{std::move(file), std::move(entry)};
  kernel.define("IN_TYPE", problem.type).define("OUT_TYPE", problem.out_type);
  kernel.define("HAS_BIAS", problem.bias).define("HAS_SCALES", problem.type == Type::e4m3);
  kernel.define("ACTIVATION", static_cast<int>(problem.activation));
  kernel.define("KEEP_LOWER", problem.op == Op::gemmt && problem.uplo == Uplo::lower);
  kernel.define("KEEP_UPPER", problem.op == Op::gemmt && problem.uplo == Uplo::upper);
  return kernel;
}

std::vector<Argument> epilogue_arguments(const Problem& problem) {
  return KernelArguments<void(EPILOGUE_PARAMETERS)>::of(
      alpha_argument(problem), beta_argument(problem), matrix_argument(problem, Slot::c),
      matrix_argument(problem, Slot::d), MatrixArgument{{Slot::bias}}, MatrixArgument{{Slot::scale_a}},
      MatrixArgument{{Slot::scale_b}});
}

Product whole_product(const Problem& problem) {
  return {problem, 1, problem.k, matrix_argument(problem, Slot::d)};
}

KernelSource Product::kernel(std::string file, std::string entry) const {
  KernelSource source = epilogue_kernel(problem, std::move(file), std::move(entry));
  source.define("TRANS_A", problem.trans_a != Trans::n).define("CONJ_A", problem.trans_a == Trans::c);
  source.define("TRANS_B", problem.trans_b != Trans::n).define("CONJ_B", problem.trans_b == Trans::c);
  if (slices > 1) source.define("HAS_SCALES", Index{0});
  return source;
}

std::vector<Argument> Product::arguments() const {
  std::vector<Argument> list = epilogue_arguments(problem);
  if (slices > 1) {
    list[0] = constant_argument(problem, 1);
    list[1] = constant_argument(problem, 0);
    list[2] = list[3] = d;
  }
  std::ranges::move(KernelArguments<void(PRODUCT_PARAMETERS)>::of(
                        problem.m, problem.n, problem.k, problem.batch, slices, slice_k,
                        matrix_argument(problem, Slot::a), matrix_argument(problem, Slot::b)),
                    std::back_inserter(list));
  return list;
}

SplitK::SplitK(const Problem& problem, Index wanted, Index tile_k)
    : problem_(problem),
      slice_k_(round_up(ceil_div(problem.k, std::max<Index>(wanted, 1)), tile_k)),
      slices_(ceil_div(problem.k, slice_k_)) {}

Index SplitK::scratch_bytes() const {
  if (slices_ == 1) return 0;
  const double bytes =
      1.0 * problem_.m * problem_.n * problem_.batch * slices_ * size_of(accumulator_of(problem_.type));
  return round_up(static_cast<Index>(std::min(bytes, 0x1p60)), kScratchAlignment);
}

double SplitK::estimate(const DeviceInfo& device) const {
  if (slices_ == 1) return 0;
  const double gap_us = device.can(Capability::cuda_cpp) ? 1.3 : 0;  // the main kernel drains first
  return launch_us(device) + gap_us + memory_us(device, 2.5 * static_cast<double>(scratch_bytes()));
}

Plan SplitK::plan(const DeviceInfo& device, const std::function<Launch(const Product&)>& multiply) const {
  Plan plan;
  if (slices_ == 1) {
    plan.steps.emplace_back(multiply(whole_product(problem_)));
    return plan;
  }
  Product partial{
      problem_, slices_, slice_k_, {plan.reserve(scratch_bytes()), problem_.m, problem_.m * problem_.n}};
  partial.problem.out_type = accumulator_of(problem_.type);
  partial.problem.bias = partial.problem.reads_c = false;
  partial.problem.activation = Activation::none;
  partial.problem.c = partial.problem.d = {partial.d.ld, partial.d.stride};
  plan.steps.emplace_back(multiply(partial));
  plan.steps.emplace_back(reduction(problem_, device, partial));
  return plan;
}

}  // namespace tw
