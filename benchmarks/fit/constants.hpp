#pragma once

#include <array>
#include <string_view>

#include "ops/gemm/families/fitted.hpp"

namespace tw::fit {

struct Constant {
  std::string_view name;
  double* value;
};

#define TW_CONSTANT(member) \
  Constant { #member, &fitted.member }
inline constexpr std::array kConstants = {TW_CONSTANT(hopper.issue_cycles),
                                          TW_CONSTANT(hopper.latency_cycles),
                                          TW_CONSTANT(hopper.splitting_cycles),
                                          TW_CONSTANT(hopper.splitting_power),
                                          TW_CONSTANT(hopper.tile_change_cycles),
                                          TW_CONSTANT(hopper.ingest_rate),
                                          TW_CONSTANT(hopper.pair_rate),
                                          TW_CONSTANT(hopper.cache_rate),
                                          TW_CONSTANT(hopper.write_rate),
                                          TW_CONSTANT(hopper.unswapped_write_cost),
                                          TW_CONSTANT(hopper.hidden_write_cost),
                                          TW_CONSTANT(hopper.hidden_box_cost),
                                          TW_CONSTANT(hopper.crowding),
                                          TW_CONSTANT(hopper.tensor_power),
                                          TW_CONSTANT(hopper.shared_power),
                                          TW_CONSTANT(hopper.idle_power),
                                          TW_CONSTANT(hopper.stream_cost),
                                          TW_CONSTANT(hopper.last_wave_cost),
                                          TW_CONSTANT(hopper.pair_cost),
                                          TW_CONSTANT(hopper.pair_reuse),
                                          TW_CONSTANT(hopper.edge_cost),
                                          TW_CONSTANT(hopper.straddle_cost),
                                          TW_CONSTANT(hopper.skew_cost),
                                          TW_CONSTANT(hopper.scatter_cost),
                                          TW_CONSTANT(hopper.c_cost),
                                          TW_CONSTANT(hopper.staged_c_cost),
                                          TW_CONSTANT(hopper.bytes_in_flight),
                                          TW_CONSTANT(hopper.start_us),
                                          TW_CONSTANT(hopper.unhidden_start_us),
                                          TW_CONSTANT(hopper.multicast_us),
                                          TW_CONSTANT(hopper.exchange_us),
                                          TW_CONSTANT(hopper.exchange_us_per_sum),
                                          TW_CONSTANT(mma.deep_tensor_cost),
                                          TW_CONSTANT(mma.tensor_cost),
                                          TW_CONSTANT(mma.widening_cost),
                                          TW_CONSTANT(mma.shared_cost),
                                          TW_CONSTANT(mma.stalled_warps),
                                          TW_CONSTANT(mma.fetch_rate),
                                          TW_CONSTANT(mma.latency_cycles),
                                          TW_CONSTANT(mma.end_cycles),
                                          TW_CONSTANT(mma.block_cycles),
                                          TW_CONSTANT(mma.first_fetch_rate),
                                          TW_CONSTANT(mma.write_rate),
                                          TW_CONSTANT(mma.end_overlap),
                                          TW_CONSTANT(mma.bytes_in_flight),
                                          TW_CONSTANT(mma.stream_cost),
                                          TW_CONSTANT(tma_mma.load_cycles),
                                          TW_CONSTANT(tma_mma.widening_load_cycles),
                                          TW_CONSTANT(tma_mma.step_cycles),
                                          TW_CONSTANT(tma_mma.line_cycles),
                                          TW_CONSTANT(tma_mma.end_cycles),
                                          TW_CONSTANT(tma_mma.write_rate),
                                          TW_CONSTANT(tma_mma.start_us),
                                          TW_CONSTANT(tma_mma.stream_k_cost),
                                          TW_CONSTANT(tma_mma.slices_cost),
                                          TW_CONSTANT(wide_mma.multiply_cycles),
                                          TW_CONSTANT(wide_mma.widening_cycles),
                                          TW_CONSTANT(wide_mma.strip_cycles),
                                          TW_CONSTANT(wide_mma.memory_cycles),
                                          TW_CONSTANT(wide_mma.cache_cycles),
                                          TW_CONSTANT(wide_mma.start_us),
                                          TW_CONSTANT(wide_mma.staging_rate),
                                          TW_CONSTANT(wide_mma.stream_cost),
                                          TW_CONSTANT(wide_mma.prefetched_stream_cost),
                                          TW_CONSTANT(tiny.arithmetic_cost),
                                          TW_CONSTANT(tiny.shared_cost),
                                          TW_CONSTANT(tiny.moving_cycles),
                                          TW_CONSTANT(tiny.gather_cycles),
                                          TW_CONSTANT(tiny.stalled_warps),
                                          TW_CONSTANT(tiny.bytes_in_flight),
                                          TW_CONSTANT(tiny.stream_cost),
                                          TW_CONSTANT(tiny.thread_cost),
                                          TW_CONSTANT(tiny.start_us),
                                          TW_CONSTANT(tiny.result_us),
                                          TW_CONSTANT(tiny.product_us),
                                          TW_CONSTANT(tall.product_cost),
                                          TW_CONSTANT(tall.bytes_in_flight),
                                          TW_CONSTANT(tall.stream_cost),
                                          TW_CONSTANT(tall.register_cost),
                                          TW_CONSTANT(tall.thread_cost),
                                          TW_CONSTANT(shallow.gather_columns),
                                          TW_CONSTANT(shallow.product_cost),
                                          TW_CONSTANT(shallow.stream_cost),
                                          TW_CONSTANT(shallow.start_us),
                                          TW_CONSTANT(shallow.column_us)};
#undef TW_CONSTANT
static_assert(kConstants.size() * sizeof(double) == sizeof fitted, "a constant is not listed");

}  // namespace tw::fit
