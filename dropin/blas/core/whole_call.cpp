#include "blas/core/offloader.hpp"

namespace tw::dropin {

/// The steps of one call. Each lane moves an equal share of every operand's columns.
class Offloader::WholeCall : public Arrivals {
 public:
  WholeCall(Offloader& owner, std::span<const WholeOperand> operands, int lanes)
      : owner_(owner), operands_(operands), lanes_(lanes), arrivals_(lanes) {
    for (const WholeOperand& operand : operands)
      buffers_.push_back(owner.pool_.take(owner.lanes_.front(), operand.packed_bytes(), owner.memory_));
  }

  /// Returns whether the inputs are finite.
  bool upload() {
    on_lanes(lanes_, [this](int lane) { upload(lane); });
    return has_finite_inputs_;
  }

  /// Returns the receipts of all steps but the last, which its lane still has.
  std::vector<RemoteReceipt> run(std::span<const RemoteCall> steps) {
    Lane& first_lane = owner_.lanes_.front();
    std::vector<RemoteReceipt> receipts;
    for (const RemoteCall& step : steps) {
      first_lane.run(bound(step));
      if (&step == &steps.back()) break;
      first_lane.flush();
      receipts.push_back(first_lane.take_receipt().value_or(RemoteReceipt{}));
    }
    settle(first_lane);
    on_lanes(lanes_, [this](int lane) { download(lane); });
    return receipts;
  }

  bool are_finite(std::span<const WholeOperand> wanted) const override {
    std::atomic<bool> all = true;
    for_each_arrival(wanted, [&](const HostArray& array, const Share& share) {
      if (is_blas_type(array.type) && !array.is_finite(share.packed, share.first, share.end)) all = false;
    });
    return all;
  }

  void unpack(std::span<const WholeOperand> wanted) const override {
    for_each_arrival(wanted, [](const HostArray& array, const Share& share) {
      array.unpack(share.packed, share.first, share.end);
    });
  }

 private:
  struct Share {
    std::size_t operand;
    const HostArray* array;
    Index first;
    Index end;
    RemoteBuffer buffer;
    const std::byte* packed = nullptr;

    Index offset() const { return first * array->column_bytes(); }
    Index bytes() const { return (end - first) * array->column_bytes(); }
  };

  RemoteCall bound(RemoteCall call) const {
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      for (const Slot slot : operands_[i].slots) call[slot] = *buffers_[i];
    }
    return call;
  }

  std::vector<Share> shares_of(int lane, std::optional<HostArray> WholeOperand::*side) const {
    std::vector<Share> shares;
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      const std::optional<HostArray>& array = operands_[i].*side;
      if (!array) continue;
      const Share share{i, &*array, array->columns() * lane / lanes_, array->columns() * (lane + 1) / lanes_,
                        *buffers_[i]};
      if (share.bytes() > 0) shares.push_back(share);
    }
    return shares;
  }

  /// A lone lane's commands keep their own order.
  void settle(Lane& lane) const {
    if (lanes_ > 1) lane.flush();
  }

  void upload(int number) {
    constexpr Index kPartBytes = 32 * kMiB;
    Lane& lane = owner_.lanes_[number];
    for (const Share& share : shares_of(number, &WholeOperand::from)) {
      const Index step = std::max<Index>(kPartBytes / share.array->column_bytes(), 1);
      for (Share part = share; part.first < share.end; part.first = part.end) {
        part.end = std::min(part.first + step, share.end);
        std::byte* const packed = lane.upload(part.buffer, part.offset(), part.bytes());
        if (!part.array->pack(packed, part.first, part.end)) has_finite_inputs_ = false;
      }
    }
    settle(lane);
  }

  void download(int number) {
    Lane& lane = owner_.lanes_[number];
    std::vector<Share>& shares = arrivals_[number] = shares_of(number, &WholeOperand::to);
    Index bytes = 0;
    for (const Share& share : shares) bytes += share.bytes();
    lane.reserve(bytes, std::ssize(shares));
    for (Share& share : shares) share.packed = lane.download(share.buffer, share.offset(), share.bytes());
    lane.flush();
  }

  void for_each_arrival(std::span<const WholeOperand> wanted,
                        const std::function<void(const HostArray&, const Share&)>& visit) const {
    on_lanes(lanes_, [&](int lane) {
      for (const Share& share : arrivals_[lane]) {
        if (const std::optional<HostArray>& array = wanted[share.operand].to) visit(*array, share);
      }
    });
  }

  Offloader& owner_;
  std::span<const WholeOperand> operands_;
  int lanes_;
  std::atomic<bool> has_finite_inputs_ = true;
  std::vector<PooledBuffer> buffers_;
  std::vector<std::vector<Share>> arrivals_;  ///< By lane.
};

std::vector<RemoteReceipt> Offloader::run_whole(std::span<const RemoteCall> steps,
                                                std::span<const WholeOperand> operands, int threads,
                                                const Delivery& delivery, NonFinite inputs) {
  constexpr Index kLeastLaneBytes = 4 * kMiB;
  Index bytes = 0;
  for (const WholeOperand& operand : operands) bytes += operand.packed_bytes();
  std::vector<RemoteReceipt> receipts;
  bool runs = false;
  try {
    const Index lanes = std::clamp<Index>(bytes / kLeastLaneBytes, 1, most_lanes(threads));
    WholeCall call(*this, operands, static_cast<int>(lanes));
    runs = call.upload() || inputs == NonFinite::written;
    if (runs) {
      receipts = call.run(steps);
      delivery ? delivery(call) : call.unpack(operands);
    }
  } catch (const std::exception&) {
    tidy_up(true);
    throw;
  }
  RemoteReceipt last = tidy_up(false);
  if (runs) receipts.push_back(std::move(last));
  return receipts;
}

}  // namespace tw::dropin
