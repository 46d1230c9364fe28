#include <algorithm>
#include <cmath>

#include "ops/gemm/families/cuda/hopper_tile.hpp"
#include "ops/gemm/families/fitted.hpp"
#include "plan/roofline.hpp"

// The Hopper kernel's time is the longest of three: one multiprocessor's path through its tiles, what the
// power limit allows, and the stream from memory.
namespace tw {

double HopperKernel::estimate() const {
  const HopperConstants& fit = fitted.hopper;
  const HopperTile& t = tile_;
  const SplitK split = split_k();
  const double all_units = device_.compute_units;
  // A cluster of odd size also splits pairs of multiprocessors.
  const double units = std::floor(all_units * (t.cluster() <= 2   ? 1
                                               : t.cluster() == 3 ? 0.85
                                                                  : kUsableByLargeClusters));
  const StreamK stream = stream_k();
  const double blocks = (t.stream_k != 0 ? stream.jobs() : work_items()) * t.cluster();
  const double turns = std::ceil(blocks / units);
  const double together = std::min<double>(turns, t.resident);
  // Of the mean turn.
  const double steps = t.stream_k != 0
                           ? stream.steps * stream.waves() / ceil_div(stream.tiles, stream.wave_size)
                           : ceil_div(ceil_div(split.slice_k(), tile_k()), t.cluster_k);
  const double rows_of_a = std::min<Index>(t.tile_m, problem_.m);
  const double columns_of_b = std::min<Index>(t.tile_n, problem_.n);

  const double multiplies = t.rows() / 64.0 * (has_split_operands() ? 6 : 4);
  const double arithmetic_cycles = t.columns() / 2.0;
  const double operand_cycles = 16 + t.columns() / 4.0;
  const double tensor = multiplies *
                        (std::max(arithmetic_cycles, operand_cycles + 4) + fit.issue_cycles +
                         (splits_x() ? fit.splitting_cycles / (t.warpgroups * together) : 0)) *
                        (promotes() && t.warpgroups * together < 2 ? 1.6 : 1);
  // TMA fetches a strided K in whole panels of 64, wherever the tile starts.
  const auto lines_of = [&](Slot slot, int extent, double present) {
    const bool is_strided = !is_k_contiguous(problem_, slot);
    const Index bytes = (problem_.layout(slot).ld | (is_strided ? extent : 0)) * size_of(problem_.type);
    return (is_strided && present == extent ? round_up(extent, 64) : present) *
           (bytes % 64 == 0 ? 1 : 1 + fit.skew_cost * (bytes % 32 == 0 ? 1 : 2));
  };
  const double b_share = 1.0 * ring_.line_bytes(Slot::b) / kLineBytes;
  const double a_lines = lines_of(Slot::a, t.tile_m, rows_of_a);
  const double b_lines = lines_of(Slot::b, t.tile_n, columns_of_b) * b_share;
  const double landed = kLineBytes * (a_lines + b_lines);
  const double fetched = kLineBytes * (a_lines / t.cluster_n + b_lines / t.cluster_m);
  const auto past_edge = [](Index size, int tile, int cluster) {
    return size > tile ? std::min<Index>(round_up(size, Index{tile} * cluster) - size, tile) : 0;
  };
  const double filled =
      kLineBytes * fit.edge_cost / turns *
      (past_edge(problem_.m, t.tile_m, t.cluster_m) + past_edge(problem_.n, t.tile_n, t.cluster_n));
  const double scatter = t.stream_k != 0 && stream.waves() < 2 ? fit.scatter_cost : 1;
  const double crowd = turns + (turns == 1 && t.resident > 1 && 2 * blocks > all_units ? fit.crowding : 0);
  const double step =
      smooth_maximum<8>({tensor * crowd, (landed + filled) / fit.ingest_rate * crowd,
                         (2 * blocks > all_units ? landed / fit.pair_rate * turns : 0),
                         scatter * fetched * std::min(1.0, blocks / all_units) / fit.cache_rate * turns,
                         fit.latency_cycles / (stages() - 1) * std::ceil(turns / t.resident)});

  const Type out_type = t.slices > 1 ? accumulator_of(problem_.type) : problem_.out_type;
  const bool writes_widely = t.slices > 1 || column_alignment(problem_, Slot::d) >= 8;
  const double write = rows_of_a * columns_of_b * size_of(out_type) / fit.write_rate *
                       (t.swap != 0 ? 1 : fit.unswapped_write_cost) * (writes_widely ? 1 : 2) *
                       (variant_ == Variant::mirrored ? 2 : 1);
  // A batch-invariant product starts a new block for each tile, so only other blocks hide its start and end.
  const bool overlaps = overlaps_epilogue(out_type) && !problem_.batch_invariant;
  const double restarts = problem_.batch_invariant ? (turns - 1) * fit.latency_cycles / together : 0;
  const double exposed_writes = overlaps ? 1 : 1 + (turns - 1) / together;
  const double hidden_write = write * (out_boxes() > 0 ? fit.hidden_box_cost : fit.hidden_write_cost);
  const double c_cost = c_stages() > 0 ? fit.staged_c_cost : fit.c_cost;
  const double reading_c = problem_.reads_c && t.slices == 1 ? c_cost * write * turns / together : 0;
  const double path = smooth_maximum<4>({steps * step, (turns - exposed_writes) * hidden_write}) +
                      turns * fit.tile_change_cycles / together + exposed_writes * write + restarts +
                      reading_c;

  const double load = std::lerp(blocks / all_units, turns, fit.idle_power);
  const double power = load * steps * multiplies *
                       (fit.tensor_power * arithmetic_cycles + fit.shared_power * operand_cycles +
                        (splits_x() ? fit.splitting_power : 0));
  const double compute_us = smooth_maximum<16>({path, power}) / (device_.clock_ghz * 1e3);

  const double wave_size = std::min(blocks, units * t.resident);
  const double operand_bytes =
      (problem_.m + b_share * problem_.n) * problem_.k * problem_.batch * size_of(problem_.type);
  const double in_flight = operand_bytes / (blocks * steps) * (stages() - 1) * wave_size / all_units;
  const double idle_in_last_wave = std::ceil(blocks / wave_size) * wave_size / blocks - 1;
  // Multiprocessors come in pairs, which get equal shares of memory's speed, so full pairs hold the rest up.
  const double pairs = all_units / 2;
  const double half_pairs = wave_size > pairs ? std::ceil(wave_size / pairs) * pairs / wave_size - 1 : 0;
  const double reread = fetched * blocks * steps / operand_bytes;
  const double room = units * t.resident / blocks;
  const bool straddles = t.cluster() > 2 && room > 1.2 && room < 2;
  const double stream_us = memory_us(device_, bytes_of(splits_x() ? *ring_.unsplit : problem_)) *
                           fit.stream_cost * smooth_maximum<4>({1, fit.bytes_in_flight / in_flight}) *
                           (1 + (straddles ? fit.straddle_cost : 0) + fit.last_wave_cost * idle_in_last_wave +
                            fit.pair_cost * half_pairs * std::pow(reread, fit.pair_reuse));

  const double exchange_us =
      t.cluster_k > 1 ? fit.exchange_us + fit.exchange_us_per_sum * sum_registers() * (t.cluster_k - 1) : 0;
  return fit.start_us + (t.resident == 1 ? fit.unhidden_start_us : 0) +
         (t.cluster_m * t.cluster_n > 1 ? fit.multicast_us : 0) + exchange_us +
         overlapped_us(compute_us, stream_us) +
         (t.stream_k != 0 ? stream.estimate(device_) : split.estimate(device_));
}

}  // namespace tw
