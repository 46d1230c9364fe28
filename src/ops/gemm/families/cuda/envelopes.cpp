#include "ops/gemm/families/cuda/envelopes.hpp"

#include <algorithm>

#include "ops/gemm/families/product.hpp"
#include "ops/gemm/kernels/envelope_layout.h"
#include "plan/parameters.hpp"

namespace tw {

bool is_worth_envelopes(const Problem& problem) {
  constexpr double kLeastFlops = 3e10;
  constexpr Index kLeastSize = 2048;  // a pass over the operands then takes about a twentieth of the product
  return flops_of(problem) >= kLeastFlops && std::min({problem.m, problem.n, problem.k}) >= kLeastSize;
}

bool EnvelopeSearch::fits() const {
  constexpr Index kLargestSize = 1 << 22;  // so that the kernels can count in 32 bits
  return problem.batch == 1 && std::max({problem.m, problem.n, problem.k}) <= kLargestSize;
}

Index EnvelopeSearch::scratch_bytes() const { return round_up(ENVELOPE_BYTES(panels()), kScratchAlignment); }

void EnvelopeSearch::add_to(Plan& plan) const {
  const MatrixArgument found{plan.reserve(scratch_bytes())};
  std::get<Launch>(plan.steps.back()).arguments.emplace_back(found);
  const auto launch = [&](const char* entry, Index blocks, int threads) {
    KernelSource kernel = whole_product(problem).kernel("cuda/envelopes.cu", entry);
    return Launch{kernel.define("THREADS", threads), blocks, threads,
                  KernelArguments<void(ENVELOPE_PARAMETERS)>::of(
                      problem.m, problem.n, problem.k, matrix_argument(problem, Slot::a),
                      matrix_argument(problem, Slot::b), tile_m, tile_n, found)};
  };
  plan.steps.insert(plan.steps.begin(), {launch("bound_envelopes", 2 * panels(), 1024),
                                         launch("find_envelopes", ENVELOPE_PARTS * panels(), 256)});
}

}  // namespace tw
