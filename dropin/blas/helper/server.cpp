#include "blas/helper/server.hpp"

#include <cstdlib>

#include "common/dropin.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw::dropin {

void Server::serve(Mailbox& mailbox) {
  LaneState lane;
  for (std::uint32_t answered = 0;; mailbox.answered.set(++answered)) {
    while (mailbox.posted.value() == answered) mailbox.posted.wait_while(answered, std::chrono::hours(1));
    ++turns_;
    mailbox.status = TW_SUCCESS;
    try {
      carry_out(mailbox, lane);
    } catch (const std::exception& error) {
      const auto* const ours = dynamic_cast<const Error*>(&error);
      mailbox.status = ours != nullptr ? ours->status() : TW_OUT_OF_MEMORY;
      mailbox.error.set(error.what());
      // The program has forgotten the buffers that it released, and will use the others again.
      try {
        if (lane.stream) lane.stream->finish();
      } catch (const Error&) {
        mailbox.status = TW_DEVICE_ERROR;
      }
      for (const Command& command : std::span(mailbox.commands).first(mailbox.count)) {
        if (command.kind == Command::Kind::release) release(command.buffer);
      }
    }
    pass_on_warnings(mailbox);
    ++turns_;
  }
}

void Server::pass_on_warnings(Mailbox& mailbox) {
  for (mailbox.warning_count = 0; mailbox.warning_count < mailbox.warnings.size(); ++mailbox.warning_count) {
    const std::optional<std::string> line = warnings_.take();
    if (!line) return;
    mailbox.warnings[mailbox.warning_count].set(*line);
  }
}

void Server::carry_out(Mailbox& mailbox, LaneState& lane) {
  if (mailbox.count == 1 && mailbox.commands.front().kind == Command::Kind::open_device) return open();
  if (!lane.stream) lane.stream = handle_->device().create_stream();
  if (mailbox.staging != lane.staging.id()) attach_staging(mailbox.staging, lane);

  bool has_run = false;
  mailbox.compiled = false;
  for (const Command& command : std::span(mailbox.commands).first(mailbox.count)) {
    std::byte* const staged = lane.staging.data() + command.staging_offset;
    if (command.kind == Command::Kind::upload) {
      lane.stream->upload(address_of(command.buffer, command.buffer_offset), staged, command.bytes);
    } else if (command.kind == Command::Kind::download) {
      lane.stream->download(staged, address_of(command.buffer, command.buffer_offset), command.bytes);
    } else if (command.kind == Command::Kind::release) {
      lane.stream->finish();
      release(command.buffer);
    } else {
      const Receipt receipt = run(command.call, *lane.stream);
      mailbox.compiled |= receipt.compiled;
      if (std::exchange(has_run, true)) continue;
      mailbox.kernel.set(receipt.prepared->kernel);
      mailbox.reason.set(receipt.prepared->reason);
    }
  }
  lane.stream->finish();
}

void Server::open() {
  std::string id = options_.device;
  if (const auto rank = local_rank(); rank && id.empty() && !environment("TILEWRIGHT_DEVICE"))
    id = device_for_rank(list_devices(), *rank);
  handle_.emplace(open_device(id), open_catalog(options_.store));

  const DeviceInfo& info = handle_->device().info();
  switchboard_.device = {info.backend,       info.is_cpu,       {},
                         info.compute_units, info.memory_bytes, info.max_allocation_bytes};
  switchboard_.device.name.set(info.name);
}

void Server::attach_staging(int id, LaneState& lane) {
  lane.pinning.reset();
  lane.staging = id == SharedMemory::kNone ? SharedMemory() : SharedMemory::attach(id);
  try {
    if (id != SharedMemory::kNone)
      lane.pinning = handle_->device().pin(lane.staging.data(), lane.staging.bytes());
  } catch (const Error&) {  // copies are only slower without
  }
}

Receipt Server::run(const RemoteCall& call, Stream& stream) {
  Arguments arguments{.alpha = {call.alpha}, .beta = {call.beta}};
  for (std::size_t slot = 0; slot < kSlotCount; ++slot) arguments.slots[slot] = address_of(call.slots[slot]);
  return handle_->enqueue(call.problem, arguments, {stream.native()});
}

Address Server::address_of(const RemoteBuffer& buffer, Index offset) {
  if (buffer.id == 0) return {};
  const std::lock_guard lock(buffers_mutex_);
  Buffer& memory = buffers_[buffer.id];
  if (!memory) memory = handle_->device().allocate(buffer.bytes);
  return {memory.get(), offset};
}

void Server::release(const RemoteBuffer& buffer) {
  const std::lock_guard lock(buffers_mutex_);
  buffers_.erase(buffer.id);
}

}  // namespace tw::dropin
