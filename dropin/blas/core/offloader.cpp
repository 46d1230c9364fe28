#include "blas/core/offloader.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <thread>

#include "blas/core/guards.hpp"
#include "common/dropin.hpp"
#include "problem/text.hpp"

namespace tw::dropin {
namespace {

/// Between calls, the program may want the device's memory for itself.
constexpr Index kMostIdleBytes = 2048 * kMiB;

bool reads_output(const Piece& piece) {
  return (signature_of(piece.problem.op).c ? piece.beta : piece.alpha) != 0.0;
}

}  // namespace

/// The part of a matrix that a piece may touch.
struct Region {
  Region(const Problem& problem, Slot slot)
      : extent(extent_of(problem, slot)), element(size_of(problem.type)) {
    const Signature has = signature_of(problem.op);
    if (has.uplo && slot == (has.k ? Slot::d : Slot::a)) triangle = problem.uplo;
  }

  Index bytes() const { return extent.rows * extent.columns * element; }

  void copy(std::byte* to, Index to_ld, const std::byte* from, Index from_ld) const {
    for (Index column = 0; column < extent.columns; ++column) {
      const Index first = triangle == Uplo::lower ? column : 0;
      const Index end = triangle == Uplo::upper ? column + 1 : extent.rows;
      std::memcpy(to + (column * to_ld + first) * element, from + (column * from_ld + first) * element,
                  (end - first) * element);
    }
  }

  Extent extent;
  Index element;
  std::optional<Uplo> triangle;
};

std::shared_ptr<Device> open_device_for_host_calls() {
  const BlockedSignals blocked;  // the driver's threads inherit this
  const DriverGuard guard;       // a signal that waits meanwhile must meet the program's own handler
  const std::optional<int> rank = environment("TILEWRIGHT_DEVICE") ? std::nullopt : local_rank();
  return open_device(rank ? device_for_rank(list_devices(), *rank) : "");
}

/// One call, as its lanes share it.
class Offloader::Job {
 public:
  Job(Offloader& owner, const HostCall& call, const Staging& staging)
      : owner_(owner),
        call_(call),
        inputs_(staging.memory / 2),
        result_{Tiling(call.problem, call.alpha, call.beta, staging.edge)} {
    result_.tiles_written.resize(result_.tiling.strip_count());
  }

  void work(Lane& lane) noexcept {
    try {
      if (!lane.stream) lane.stream = device().create_stream();
      for (Index strip = 0; (strip = next_strip_++) < result_.tiling.strip_count();) {
        for (const Tile& tile : result_.tiling.strip(strip)) {
          if (has_failed_) return;
          compute(lane, tile, strip == 0);
          ++result_.tiles_written[strip];
        }
      }
    } catch (...) {
      if (!has_failed_.exchange(true)) result_.failure = std::current_exception();
      lane = {};
    }
  }

  Offloaded result() && {
    result_.receipt.compiled = compiled_;
    return std::move(result_);
  }

 private:
  /// A and B, where the piece reads them.
  using Inputs = std::array<std::shared_future<Buffer>, 2>;

  bool is_shared() const { return result_.tiling.strip_count() > 1; }
  Device& device() const { return owner_.handle_.device(); }
  Buffer allocate(const Region& region) { return owner_.pool_.take(region.bytes(), owner_.memory_); }

  std::byte* staging(Lane& lane, const Region& region) const {
    if (lane.staging_bytes < region.bytes()) {
      lane.staging.reset();
      lane.staging_bytes =
          static_cast<Index>(std::bit_ceil<std::uint64_t>(std::max(region.bytes(), 64 * kKiB)));
      lane.staging = device().allocate_staging(lane.staging_bytes);
    }
    return lane.staging.get();
  }

  Buffer upload(Lane& lane, const Block& block, const Region& region) {
    Buffer buffer = allocate(region);
    std::byte* const packed = staging(lane, region);
    region.copy(packed, region.extent.rows, call_.address(block), call_.ld(block.matrix));
    lane.stream->upload({buffer.get()}, packed, region.bytes());
    return buffer;
  }

  void compute(Lane& lane, const Tile& tile, bool is_in_first_strip) {
    const Piece& first = tile.pieces.front();
    const Region region(first.problem, output_of(first.problem));
    const Buffer output = reads_output(first) ? upload(lane, tile.place, region) : allocate(region);
    for (std::size_t i = 0; i < tile.pieces.size(); ++i) {
      const Inputs inputs = fetch_inputs(lane, tile.pieces[i]);
      // A lane whose inputs others are uploading gets on with the next ones, rather than wait.
      if (is_shared() && i + 1 < tile.pieces.size()) fetch_inputs(lane, tile.pieces[i + 1]);
      const Receipt receipt = apply(lane, tile.pieces[i], inputs, {output.get()});
      if (receipt.compiled) compiled_ = true;
      if (is_in_first_strip && !result_.receipt.prepared) result_.receipt = receipt;
    }
    std::byte* const packed = staging(lane, region);
    lane.stream->download(packed, {output.get()}, region.bytes());
    region.copy(call_.address(tile.place), call_.ld(tile.place.matrix), packed, region.extent.rows);
  }

  Receipt apply(Lane& lane, const Piece& piece, const Inputs& inputs, const Address& output) {
    Arguments arguments{.alpha = {piece.alpha}, .beta = {piece.beta}};
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].valid()) arguments.slots[i] = {inputs[i].get().get()};
    }
    if (signature_of(piece.problem.op).c) arguments[Slot::c] = output;
    arguments[output_of(piece.problem)] = output;
    Receipt receipt = owner_.handle_.enqueue(piece.problem, arguments, {lane.stream->native()});
    // An input may go to another lane as soon as this one lets go. A lone lane's stream keeps its own order.
    if (is_shared()) lane.stream->finish();
    return receipt;
  }

  Inputs fetch_inputs(Lane& lane, const Piece& piece) {
    if (!signature_of(piece.problem.op).c) return {fetch(lane, piece, Slot::a, piece.a)};
    return {fetch(lane, piece, Slot::a, piece.a), fetch(lane, piece, Slot::b, piece.b)};
  }

  std::shared_future<Buffer> fetch(Lane& lane, const Piece& piece, Slot slot, const Block& block) {
    const Region region(piece.problem, slot);
    if (piece.alpha == 0.0 || region.extent.empty()) return {};
    return inputs_.fetch(block, region.bytes(), [&] { return upload(lane, block, region); });
  }

  Offloader& owner_;
  const HostCall& call_;
  InputCache inputs_;
  Offloaded result_;
  std::atomic<Index> next_strip_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::atomic<bool> compiled_ = false;
};

bool Offloaded::has_written() const {
  return std::ranges::any_of(tiles_written, [](Index tiles) { return tiles > 0; });
}

Offloader::Offloader(std::shared_ptr<Device> device, std::shared_ptr<Catalog> catalog, Index memory)
    : handle_(std::move(device), std::move(catalog)), memory_(memory), pool_(handle_.device()) {}

Offloaded Offloader::run(const HostCall& call) {
  const Staging staging = staging_for(call.problem, handle_.device().info(), memory_);
  if (std::ssize(lanes_) < staging.lanes) lanes_.resize(staging.lanes);
  std::optional<Job> job(std::in_place, *this, call, staging);
  std::vector<std::jthread> helpers;
  try {
    for (int lane = 1; lane < staging.lanes; ++lane) {
      const BlockedSignals blocked;
      helpers.emplace_back([&, lane] { job->work(lanes_[lane]); });
    }
  } catch (const std::exception&) {  // fewer lanes will do
  }
  job->work(lanes_.front());
  helpers.clear();
  Offloaded result = std::move(*job).result();
  job.reset();
  pool_.trim(result.failure ? 0 : kMostIdleBytes);
  return result;
}

}  // namespace tw::dropin
