#include "store/catalog.hpp"

#include <atomic>
#include <cstdio>
#include <filesystem>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "store/store.hpp"

namespace tw {
namespace {

/// Once a process for each store, however many handles share it.
void warn_about_store(const std::string& path, const std::string& message) {
  static std::atomic<std::size_t> last_warned = 0;
  const std::size_t id = std::hash<std::string>{}(path);
  if (last_warned.exchange(id) != id) std::fprintf(stderr, "tilewright: warning: %s\n", message.c_str());
}

class StoreCatalog final : public Catalog {
 public:
  explicit StoreCatalog(std::string path) : store_(std::move(path)) {}

  std::optional<Winner> winner(const DeviceInfo& device, const Problem& problem) override {
    const std::optional<WinnerRecord> record = read([&] { return store_.winner(device.kind(), problem); });
    if (!record) return std::nullopt;
    return Winner{problem, record->candidate, record->us, record->vendor_us, record->fingerprint};
  }

  std::vector<Winner> neighbours(const DeviceInfo& device, const Problem& problem) override {
    std::vector<Winner> winners;
    for (const WinnerRecord& record : read([&] { return store_.neighbours(device.kind(), problem); })) {
      if (const std::optional<Problem> near = record.parsed_problem())
        winners.push_back({*near, record.candidate, record.us, record.vendor_us, record.fingerprint});
    }
    return winners;
  }

  std::optional<Binary> binary(const std::string& key) override {
    std::optional<StoredBinary> stored = read([&] { return store_.binary(key); });
    if (!stored) return std::nullopt;
    if (stored->intact) return std::move(stored->bytes);
    warn_about_store(store_.path(),
                     fmt::format("a kernel in the store {} is damaged; compiling it again", store_.path()));
    return std::nullopt;
  }

  void keep_binary(const DeviceInfo& device, const std::string& key, const Binary& binary) override {
    write([&] { store_.keep_binaries({{key, device.kind(), binary}}); });
  }

  std::set<std::string> failures() override {
    return read([&] { return store_.failed_fingerprints(); });
  }

  void keep_failure(const DeviceInfo& device, const Failure& failure) override {
    write([&] {
      store_.record({device.kind(), to_key(failure.problem), failure.candidate, failure.fingerprint,
                     std::string(outcome::kWrong), std::nullopt, failure.fault, current_timestamp()});
    });
  }

 private:
  void write(const std::function<void()>& change) {
    try {
      if (readable_ && writable_) change();
    } catch (const std::exception& error) {
      writable_ = false;
      warn_about_store(store_.path(), fmt::format("{}; new kernels will not be kept", error.what()));
    }
  }

  template <class Query>
  std::invoke_result_t<Query> read(const Query& query) {
    try {
      if (readable_) return query();
    } catch (const std::exception& error) {
      readable_ = false;
      warn_about_store(store_.path(), fmt::format("{}; going on without it", error.what()));
    }
    return {};
  }

  Store store_;
  std::atomic<bool> readable_ = true;
  std::atomic<bool> writable_ = true;
};

}  // namespace

std::shared_ptr<Catalog> open_catalog(const std::optional<std::string>& path) {
  try {
    // Absolute, because the program may change its folder later.
    const std::string file = store_path(path);
    if (!file.empty()) return std::make_shared<StoreCatalog>(std::filesystem::absolute(file));
  } catch (const std::exception& error) {
    warn_about_store("", fmt::format("{}; going on without a store", error.what()));
  }
  return std::make_shared<Catalog>();
}

}  // namespace tw
