#pragma once

#include "blas/core/buffers.hpp"
#include "blas/core/host_array.hpp"
#include "blas/core/host_call.hpp"

namespace tw::dropin {

/// How far the device got with a tiled call.
struct Offloaded {
  Tiling tiling;
  /// For each strip. No other part of the output has changed, unless the call does not read it.
  std::vector<Index> tiles_written;
  std::exception_ptr failure;
  bool is_finite = true;  ///< Else some tiles were held back.
  RemoteReceipt receipt;

  bool has_written() const;
};

/// What becomes of a tile with an infinity or a NaN. The host's BLAS must compute those that are held back,
/// and so raises the exception flags that the program expects. Packing finds those among the inputs, and the
/// device is then spared the work.
enum class NonFinite : std::uint8_t { written, held_back };

/// One operand of a call that is not cut into tiles.
struct WholeOperand {
  std::vector<Slot> slots;        ///< Several where they are one matrix, as C and D are.
  std::optional<HostArray> from;  ///< Where it is read.
  std::optional<HostArray> to;    ///< Where it is written. With both, the two have the same extent.
  Index unwanted_bytes = 0;       ///< With neither, the size of an output that stays on the device.

  Index packed_bytes() const { return from ? from->bytes() : to ? to->bytes() : unwanted_bytes; }
};

/// The outputs of a whole call, once all of them are in shared memory. Each function takes the call's
/// operands, whose `to` may have been dropped or cut down to a corner.
class Arrivals {
 public:
  virtual ~Arrivals() = default;
  virtual bool are_finite(std::span<const WholeOperand> wanted) const = 0;
  virtual void unpack(std::span<const WholeOperand> wanted) const = 0;
};
/// Chooses what to unpack.
using Delivery = std::function<void(const Arrivals&)>;

/// Computes calls on host memory on a device in a helper process, one call at a time.
///
/// A lane is a thread here and one in the helper. It packs inputs into shared memory, has them uploaded, has
/// the device compute and download, and unpacks, waiting for each step. Transfers overlap the work because
/// several lanes do that at once.
class Offloader {
 public:
  /// Starts the helper and opens its device, or throws an Error. `memory` is how many bytes of the device to
  /// use; see `staging_memory` for the default.
  explicit Offloader(const HelperOptions& options, std::optional<Index> memory = {});

  const DeviceInfo& device() const { return device_; }
  Index memory() const { return memory_; }

  /// A level-3 call of any size, in tiles, keeping at most `threads` cores busy.
  Offloaded run(const HostCall& call, int threads, NonFinite non_finite);
  /// Any problems that fit the device, in turn on the same operands; their layouts are those of the packed
  /// operands. Every output has arrived in shared memory before the first is unpacked, so where this throws,
  /// nothing has been written. Without a `delivery`, all are unpacked. Returns a receipt for each step,
  /// or none where the call is held back for its `inputs`: then nothing has run, and nothing is delivered.
  std::vector<RemoteReceipt> run_whole(std::span<const RemoteCall> steps,
                                       std::span<const WholeOperand> operands, int threads,
                                       const Delivery& delivery = {}, NonFinite inputs = NonFinite::written);

 private:
  class TiledCall;
  class WholeCall;

  /// Calls `work` with each of the first `count` lanes' numbers, side by side, and then throws what one
  /// threw.
  static void on_lanes(int count, const std::function<void(int)>& work);
  int most_lanes(int threads) const;
  /// Between calls, the program may want the memory for itself. Returns what the call ran.
  RemoteReceipt tidy_up(bool has_failed);

  Helper helper_;
  std::vector<Lane> lanes_;
  DeviceInfo device_;
  Index memory_;
  BufferPool pool_;
};

}  // namespace tw::dropin
