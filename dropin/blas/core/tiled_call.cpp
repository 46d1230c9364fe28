#include "blas/core/offloader.hpp"

namespace tw::dropin {
namespace {

bool reads_output(const Piece& piece) {
  return (has_argument(piece.problem.op, Argument::c) ? piece.beta : piece.alpha) != 0.0;
}

}  // namespace

/// One call, as its lanes share it.
class Offloader::TiledCall {
 public:
  TiledCall(Offloader& owner, const HostCall& call, const Staging& staging, NonFinite non_finite)
      : owner_(owner),
        call_(call),
        is_shared_(staging.lanes > 1),
        non_finite_(non_finite),
        inputs_(staging.memory / 2),
        result_{Tiling(call.problem, call.alpha, call.beta, staging.edge)} {
    result_.tiles_written.resize(result_.tiling.strip_count());
  }

  void work(Lane& lane) noexcept {
    try {
      for (Index strip = 0; (strip = next_strip_++) < result_.tiling.strip_count();) {
        for (const Tile& tile : result_.tiling.strip(strip)) {
          if (has_failed_) return;
          if (!compute(lane, tile)) {
            is_finite_ = false;
            break;
          }
          ++result_.tiles_written[strip];
        }
      }
    } catch (...) {
      if (!has_failed_.exchange(true)) result_.failure = std::current_exception();
    }
  }

  Offloaded result() && {
    result_.is_finite = is_finite_;
    return std::move(result_);
  }

 private:
  /// A and B, where the piece reads them.
  using Inputs = std::array<std::shared_future<PooledBuffer>, 2>;

  PooledBuffer allocate(Lane& lane, const HostArray& array) {
    return owner_.pool_.take(lane, array.bytes(), owner_.memory_);
  }

  /// Other lanes may use a buffer as soon as this one has filled it, or lets go of it. A lone lane's commands
  /// keep their own order.
  void settle(Lane& lane) const {
    if (is_shared_) lane.flush();
  }

  /// Null where the tiles that read `array` are held back.
  PooledBuffer upload(Lane& lane, const HostArray& array) {
    PooledBuffer buffer = allocate(lane, array);
    const bool is_finite = array.pack(lane.upload(*buffer, 0, array.bytes()), 0, array.columns());
    settle(lane);
    return is_finite || non_finite_ == NonFinite::written ? buffer : nullptr;
  }

  /// Returns whether the tile is written.
  bool compute(Lane& lane, const Tile& tile) {
    const Piece& first = tile.pieces.front();
    const HostArray place = call_.array(tile.place, first.problem, output_of(first.problem));
    const PooledBuffer output = reads_output(first) ? upload(lane, place) : allocate(lane, place);
    if (!output) return false;
    for (std::size_t i = 0; i < tile.pieces.size(); ++i) {
      const Inputs inputs = fetch_inputs(lane, tile.pieces[i]);
      // A lane whose inputs others are uploading gets on with the next ones, rather than wait.
      if (is_shared_ && i + 1 < tile.pieces.size()) fetch_inputs(lane, tile.pieces[i + 1]);
      if (std::ranges::any_of(inputs, [](const auto& input) { return input.valid() && !input.get(); }))
        return false;
      apply(lane, tile.pieces[i], inputs, *output);
    }
    const std::byte* const packed = lane.download(*output, 0, place.bytes());
    lane.flush();

    // Old values that nobody reads may go before the tile is known to be finite, which saves a pass over it.
    const bool may_hold_back = non_finite_ == NonFinite::held_back;
    const bool is_spared =
        may_hold_back && reads_output(first) && !place.is_finite(packed, 0, place.columns());
    return !is_spared && (place.unpack(packed, 0, place.columns()) || !may_hold_back);
  }

  void apply(Lane& lane, const Piece& piece, const Inputs& inputs, RemoteBuffer output) {
    RemoteCall call{.problem = piece.problem, .alpha = piece.alpha, .beta = piece.beta};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].valid()) call.slots[i] = *inputs[i].get();
    }
    if (has_argument(piece.problem.op, Argument::c)) call[Slot::c] = output;
    call[output_of(piece.problem)] = output;
    lane.run(call);
    settle(lane);
  }

  Inputs fetch_inputs(Lane& lane, const Piece& piece) {
    if (!has_argument(piece.problem.op, Argument::c)) return {fetch(lane, piece, Slot::a, piece.a)};
    return {fetch(lane, piece, Slot::a, piece.a), fetch(lane, piece, Slot::b, piece.b)};
  }

  std::shared_future<PooledBuffer> fetch(Lane& lane, const Piece& piece, Slot slot, const Block& block) {
    if (piece.alpha == 0.0 || extent_of(piece.problem, slot).empty()) return {};
    const HostArray array = call_.array(block, piece.problem, slot);
    return inputs_.fetch(block, array.bytes(), [&] { return upload(lane, array); });
  }

  Offloader& owner_;
  const HostCall& call_;
  const bool is_shared_;
  const NonFinite non_finite_;
  InputCache inputs_;
  Offloaded result_;
  std::atomic<Index> next_strip_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> is_finite_ = true;
};

Offloaded Offloader::run(const HostCall& call, int threads, NonFinite non_finite) {
  Staging staging = staging_for(call.problem, device_, memory_);
  staging.lanes = std::min(staging.lanes, most_lanes(threads));
  std::optional<TiledCall> tiled(std::in_place, *this, call, staging, non_finite);
  on_lanes(staging.lanes, [&](int lane) { tiled->work(lanes_[lane]); });
  Offloaded result = std::move(*tiled).result();
  tiled.reset();
  result.receipt = tidy_up(result.failure != nullptr);
  return result;
}

}  // namespace tw::dropin
