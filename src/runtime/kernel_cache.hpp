#pragma once

#include <atomic>
#include <future>
#include <mutex>

#include "device/device.hpp"
#include "store/catalog.hpp"

namespace tw {

/// How a kernel has fared in its exact test.
enum class Standing : std::uint8_t { untested, passed, failed };

/// One context's loaded kernels. Each comes from memory, else from the catalog, else from the compiler.
/// Thread-safe, and several threads compile at once.
class KernelCache {
 public:
  struct Entry {
    std::shared_ptr<Kernel> kernel;
    std::atomic<Standing> standing = Standing::untested;
    std::string key;  ///< `binary_key`. Empty for a kernel that is not to be stored.
    Binary binary;    ///< Of an untested kernel.
    std::atomic<bool> is_kept = false;
  };

  KernelCache(std::shared_ptr<Device> device, std::shared_ptr<Catalog> catalog)
      : device_(std::move(device)), catalog_(std::move(catalog)) {}

  /// The entry lives as long as the cache. Sets `compiled` if this call compiled it.
  Entry& load(const KernelSource& source, bool& compiled);
  /// Whether a call could have it with no compiling and no test.
  bool is_ready(const KernelSource& source);
  Index compilations() const { return compilations_; }

  /// Keeps a newly compiled binary in the catalog, apart from the tested ones.
  void keep_untested(Entry& entry);
  /// Marks it as passed, here and in the catalog.
  void approve(Entry& entry);

 private:
  std::shared_ptr<Entry> load_or_compile(const KernelSource& source, bool& compiled);
  /// Null where the driver rejects the binary.
  std::shared_ptr<Kernel> try_load(const KernelSource& source, const Binary& binary);

  std::shared_ptr<Device> device_;
  std::shared_ptr<Catalog> catalog_;
  std::atomic<Index> compilations_ = 0;
  std::mutex mutex_;
  std::map<KernelSource, std::shared_future<std::shared_ptr<Entry>>> entries_;
};

}  // namespace tw
