#pragma once

#include "blas/core/helper.hpp"
#include "blas/helper/warnings.hpp"
#include "runtime/handle.hpp"

namespace tw::dropin {

/// Carries out a program's commands on one device.
class Server {
 public:
  Server(Switchboard& switchboard, HelperOptions options)
      : switchboard_(switchboard), options_(std::move(options)) {}

  /// Answers one mailbox for as long as the process lives. Each has a thread of its own.
  [[noreturn]] void serve(Mailbox& mailbox);

 private:
  /// What a mailbox's thread keeps from batch to batch.
  struct LaneState {
    std::unique_ptr<Stream> stream;
    SharedMemory staging;
    std::shared_ptr<void> pinning;
  };

  void carry_out(Mailbox& mailbox, LaneState& lane);
  void pass_on_warnings(Mailbox& mailbox);
  void open();
  void attach_staging(int id, LaneState& lane);
  Receipt run(const RemoteCall& call, Stream& stream);
  Address address_of(const RemoteBuffer& buffer, Index offset = 0);
  void release(const RemoteBuffer& buffer);

  Switchboard& switchboard_;
  HelperOptions options_;
  Warnings warnings_;
  std::optional<Handle> handle_;
  /// Counted before and after each batch. Batches of different lanes are ordered by the program, and this
  /// repeats that order in our own process, where ThreadSanitizer can see it.
  std::atomic<Index> turns_ = 0;
  std::mutex buffers_mutex_;
  std::map<Index, Buffer> buffers_;
};

}  // namespace tw::dropin
