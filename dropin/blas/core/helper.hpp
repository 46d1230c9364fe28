#pragma once

#include <filesystem>
#include <optional>

#include "blas/core/protocol.hpp"

// The program's side of the helper process, which holds the driver and the compiler.
namespace tw::dropin {

constexpr const char* kHelperName = "tilewright-helper";

struct HelperOptions {
  std::filesystem::path folder;  ///< Where the helper's program lies: beside our libraries.
  int threads = 1;               ///< The cores that a call may keep busy.
  std::string device;            ///< Empty: TILEWRIGHT_DEVICE, else this rank's GPU, else the default.
  std::optional<std::string> store;
};

/// The process. It ends by itself soon after this does, or the program.
class Helper {
 public:
  explicit Helper(const HelperOptions& options);

  Switchboard& switchboard() const { return memory_.as<Switchboard>(); }
  /// Hands a mailbox over, and waits to have it back. Throws TW_DEVICE_ERROR where the helper has died, has
  /// stopped, or takes longer than `limit`; it is then gone for good. Thread-safe.
  void exchange(Mailbox& mailbox, std::chrono::duration<double> limit) const;

 private:
  [[noreturn]] void give_up(std::string_view cause) const;

  SharedMemory memory_;
  pid_t pid_;
};

/// What the helper ran first, and whether it compiled anything.
struct RemoteReceipt {
  std::string kernel = "none";
  std::string reason = "nothing to compute";
  bool compiled = false;
};

/// One thread's line to the helper. Commands gather here until `flush`, or until there is no room, so a small
/// call takes one round trip. Any of these functions may throw an Error, which drops the gathered commands.
class Lane {
 public:
  Lane(const Helper& helper, int number)
      : helper_(helper), mailbox_(helper.switchboard().mailboxes.at(number)) {}

  DeviceInfo open_device();
  /// Returns the place where the caller must put the bytes, before it next uses this lane.
  std::byte* upload(RemoteBuffer to, Index offset, Index bytes);
  /// Returns the place where the bytes are after `flush`, until the next upload or download.
  const std::byte* download(RemoteBuffer from, Index offset, Index bytes);
  /// Lets `count` downloads of so many bytes in all arrive together, so that none overwrites another.
  void reserve(Index bytes, Index count);
  void run(const RemoteCall& call);
  void release(RemoteBuffer buffer);
  /// Waits until the device has carried out every command.
  void flush();

  /// Of the runs since it was last asked; nothing where there were none.
  std::optional<RemoteReceipt> take_receipt();
  /// Gives up its shared memory if that is more than `limit` bytes.
  void trim(Index limit);

 private:
  std::byte* transfer(Command::Kind kind, RemoteBuffer buffer, Index offset, Index bytes);
  void push(const Command& command);
  void exchange();

  const Helper& helper_;
  Mailbox& mailbox_;
  SharedMemory staging_;
  Index staged_bytes_ = 0;
  std::size_t count_ = 0;
  std::optional<RemoteReceipt> receipt_;
};

}  // namespace tw::dropin
