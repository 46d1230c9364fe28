#include "blas/core/helper.hpp"

#include <bit>
#include <csignal>
#include <cstdio>
#include <span>
#include <utility>

#include "blas/core/launch.hpp"
#include "problem/error.hpp"

namespace tw::dropin {
namespace {

using Seconds = std::chrono::duration<double>;

/// A helper without a pulse for this long has been stopped or frozen.
constexpr Seconds kLongestSilence{5};
/// A helper with a pulse has hung in its driver after this long, which is enough to start one and to compile,
/// plus the time of its work at a speed that any device has.
constexpr Seconds kLongestBatch{60};
constexpr double kLeastCpuFlopsPerSecond = 5e8;
constexpr double kLeastGpuFlopsPerSecond = 1e10;

constexpr Index kStagingAlignment = 256;

std::vector<std::string> command_for(const HelperOptions& options, const SharedMemory& memory) {
  std::vector<std::string> command = {options.folder / kHelperName, std::to_string(memory.id()),
                                      std::to_string(options.threads), options.device};
  if (options.store) command.push_back(*options.store);
  return command;
}

}  // namespace

Helper::Helper(const HelperOptions& options) : memory_(SharedMemory::create(sizeof(Switchboard))) {
  switchboard().version.set(TILEWRIGHT_VERSION);
  pid_ = launch_unseen(command_for(options, memory_), memory_);
}

void Helper::exchange(Mailbox& mailbox, Seconds limit) const {
  const std::uint32_t last = mailbox.answered.value();
  mailbox.posted.set(last + 1);
  auto clock = std::chrono::steady_clock::now();
  std::uint32_t pulses = switchboard().pulses;
  for (Seconds waited{}, silence{};;) {
    mailbox.answered.wait_while(last, kPulse);
    if (mailbox.answered.value() != last) return;
    if (!memory_.is_shared()) give_up("has ended");

    // Time that the program itself spends stopped, as by Ctrl-Z or a batch system, does not count.
    const auto before = std::exchange(clock, std::chrono::steady_clock::now());
    const Seconds step = std::min<Seconds>(clock - before, 2 * kPulse);
    const std::uint32_t pulses_before = std::exchange(pulses, switchboard().pulses);
    waited += step;
    silence = pulses == pulses_before ? silence + step : Seconds{};
    if (silence > kLongestSilence || waited > limit) give_up("has hung");
  }
}

void Helper::give_up(std::string_view cause) const {
  if (memory_.is_shared()) kill(pid_, SIGKILL);  // once it has ended, its id may be another's
  fail(TW_DEVICE_ERROR, "the helper process {}", cause);
}

DeviceInfo Lane::open_device() {
  push({Command::Kind::open_device});
  flush();
  const SharedDeviceInfo& device = helper_.switchboard().device;
  return {.backend = device.backend,
          .is_cpu = device.is_cpu,
          .name = device.name.get(),
          .compute_units = device.compute_units,
          .memory_bytes = device.memory_bytes,
          .max_allocation_bytes = device.max_allocation_bytes};
}

std::byte* Lane::upload(RemoteBuffer to, Index offset, Index bytes) {
  return transfer(Command::Kind::upload, to, offset, bytes);
}

const std::byte* Lane::download(RemoteBuffer from, Index offset, Index bytes) {
  return transfer(Command::Kind::download, from, offset, bytes);
}

void Lane::reserve(Index bytes, Index count) {
  bytes += (count - 1) * kStagingAlignment;
  if (staged_bytes_ + bytes > staging_.bytes() || count_ + count > mailbox_.commands.size()) flush();
  if (bytes <= staging_.bytes()) return;
  staging_ = SharedMemory::create(bytes > 32 * kMiB ? round_up(bytes, 16 * kMiB)
                                                    : std::bit_ceil<std::uint64_t>(std::max(bytes, kMiB)));
}

std::byte* Lane::transfer(Command::Kind kind, RemoteBuffer buffer, Index offset, Index bytes) {
  reserve(bytes, 1);
  push({kind, buffer, offset, staged_bytes_, bytes});
  return staging_.data() + std::exchange(staged_bytes_, round_up(staged_bytes_ + bytes, kStagingAlignment));
}

void Lane::run(const RemoteCall& call) { push({.kind = Command::Kind::run, .call = call}); }

void Lane::release(RemoteBuffer buffer) { push({Command::Kind::release, buffer}); }

void Lane::push(const Command& command) {
  if (count_ == mailbox_.commands.size()) flush();
  mailbox_.commands[count_++] = command;
}

void Lane::flush() {
  if (count_ > 0) exchange();
}

void Lane::exchange() {
  mailbox_.count = std::exchange(count_, 0);
  mailbox_.staging = staging_.id();
  staged_bytes_ = 0;
  const double speed =
      helper_.switchboard().device.is_cpu ? kLeastCpuFlopsPerSecond : kLeastGpuFlopsPerSecond;
  Seconds limit = kLongestBatch;
  bool has_run = false;
  for (const Command& command : std::span(mailbox_.commands).first(mailbox_.count)) {
    if (command.kind != Command::Kind::run) continue;
    has_run = true;
    limit += Seconds(flops_of(command.call.problem) / speed);
  }
  helper_.exchange(mailbox_, limit);
  for (const SharedText& line : std::span(mailbox_.warnings).first(mailbox_.warning_count))
    std::fprintf(stderr, "%s\n", line.get().c_str());
  if (mailbox_.status != TW_SUCCESS) throw Error(mailbox_.status, mailbox_.error.get());
  if (!has_run) return;
  if (!receipt_) receipt_ = {mailbox_.kernel.get(), mailbox_.reason.get()};
  receipt_->compiled |= mailbox_.compiled;
}

std::optional<RemoteReceipt> Lane::take_receipt() { return std::exchange(receipt_, std::nullopt); }

void Lane::trim(Index limit) {
  if (staging_.bytes() <= limit) return;
  flush();
  staging_ = {};
  exchange();  // so that the helper lets go too
}

}  // namespace tw::dropin
