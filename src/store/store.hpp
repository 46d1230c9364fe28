#pragma once

#include <span>

#include "store/catalog.hpp"
#include "store/records.hpp"
#include "store/store_file.hpp"

namespace tw {

struct StoredBinary {
  std::string key;  ///< `binary_key`
  std::string device;
  Binary bytes;
  bool intact = true;  ///< Whether it agrees with its checksum.
};

/// A binary without its bytes.
struct BinarySummary {
  std::string key;
  std::string device;
  Index bytes = 0;
};

/// Measurements, winners and compiled kernels in one SQLite file. Each call is one transaction, and trouble
/// throws an Error. Lists come sorted by their keys. The run time sees it through `open_catalog` instead.
class Store {
 public:
  explicit Store(std::string path) : file_(std::move(path)) {}
  const std::string& path() const { return file_.path(); }
  /// Makes the store, or throws now if later writes would.
  void require_writable() const;

  std::optional<WinnerRecord> winner(const std::string& device, const Problem& problem) const;
  /// As Catalog::neighbours.
  std::vector<WinnerRecord> neighbours(const std::string& device, const Problem& problem) const;
  std::vector<WinnerRecord> winners() const;
  /// Those of the kinds of device that start with `prefix`. The others are not read.
  std::vector<WinnerRecord> winners_under(const std::string& prefix) const;
  void set_winner(const WinnerRecord& winner) const;
  void drop_winner(const std::string& device, const Problem& problem) const;

  std::vector<Measurement> measurements(const std::string& device, const Problem& problem) const;
  std::vector<Measurement> measurements() const;
  /// As Catalog::failures. A fingerprint names binaries, so these are of every device.
  std::set<std::string> failed_fingerprints() const;
  /// Replaces an earlier measurement of the same candidate and fingerprint, unless that one was wrong.
  void record(const Measurement& measurement) const;

  std::optional<StoredBinary> binary(const std::string& key) const;
  std::vector<BinarySummary> binaries() const;
  void keep_binaries(const std::vector<StoredBinary>& binaries) const;
  void drop_binaries(const std::vector<std::string>& keys) const;

  Records records() const;
  /// Adds records. Of two winners the faster stays, and of two measurements a failure, else the faster. So
  /// the result does not depend on the order of merges, or on their repetition.
  void merge(const Records& records) const;
  /// The same for whole stores, with their intact binaries. If one cannot be merged, none is.
  void merge(std::span<const Store> others) const;
  void merge(const Store& other) const { merge({&other, 1}); }
  /// Throws what `merge` would, were it given this store.
  void require_mergeable() const { contents(); }

  /// Forgets the candidates that hung, crashed or were refused, so that they get another try. Returns how
  /// many.
  Index drop_mishaps() const;
  /// The kinds of device that it holds anything for.
  std::vector<std::string> devices() const;
  /// Removes all that belongs to a kind of device.
  void drop_device(const std::string& device) const;
  void compact() const { file_.compact(); }
  /// What is wrong with the file, its keys and its binaries, a line each.
  std::vector<std::string> check() const;

 private:
  struct Contents {
    Records records;
    std::vector<StoredBinary> binaries;
  };
  Contents contents() const;

  StoreFile file_;
};

}  // namespace tw
