#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "device/info.hpp"
#include "device/kernel_source.hpp"
#include "problem/problem.hpp"

namespace tw {

/// The fastest checked candidate for one problem on one kind of device.
struct Winner {
  Problem problem;
  std::string candidate;  ///< Candidate::text
  double us = 0;
  std::optional<double> vendor_us;  ///< The vendor's BLAS in the same run, where there was one.
  std::string fingerprint;          ///< Of the kernels that were checked; see PlannedCandidate::fingerprint.
};

/// Names the kernels that were checked together, by their `binary_key`s.
inline std::string fingerprint_of(const std::set<std::string>& keys) {
  std::string all;
  for (const std::string& key : keys) all += key;
  return digest(all);
}

/// A kernel that has given a wrong result.
struct Failure {
  Problem problem;
  std::string candidate;
  std::string fingerprint;  ///< Of that kernel alone.
  std::string fault;
};

/// Only a binary that has passed its exact test is kept under its `binary_key`. Any other goes under this.
inline std::string untested_key(const std::string& key) { return key + "-untested"; }

/// The kernels that a library from `tilewright build` carries for one device. Only these are ever chosen.
struct Stock {
  std::map<std::string, std::string_view> binaries;  ///< By `name_of`.
  std::set<std::string> tested;      ///< Those that need no exact test before their first call.
  std::vector<std::string> general;  ///< Candidates that between them fit every size.
  bool print_selection = false;

  static std::string name_of(const KernelSource& source);
};

/// What the run time sees of a store. Thread-safe, and it never throws: a store in trouble warns once and
/// answers as an empty one. The base class is that empty store.
class Catalog {
 public:
  virtual ~Catalog() = default;
  virtual std::optional<Winner> winner(const DeviceInfo& /*device*/, const Problem& /*problem*/) {
    return {};
  }
  /// Winners with the same `kind_of` and sizes near the problem's, nearest first; a few at most.
  virtual std::vector<Winner> neighbours(const DeviceInfo& /*device*/, const Problem& /*problem*/) {
    return {};
  }
  /// By `binary_key`. A binary that fails its checksum is not there.
  virtual std::optional<Binary> binary(const std::string& /*key*/) { return {}; }
  virtual void keep_binary(const DeviceInfo& /*device*/, const std::string& /*key*/,
                           const Binary& /*binary*/) {}
  /// The fingerprints that were wrong, hung or crashed.
  virtual std::set<std::string> failures() { return {}; }
  virtual void keep_failure(const DeviceInfo& /*device*/, const Failure& /*failure*/) {}
  /// Null where any kernel may be compiled. It lives as long as the catalog.
  virtual const Stock* stock(const DeviceInfo& /*device*/) { return nullptr; }
};

/// Another catalog's binaries and failures, without its winners.
class WithoutWinners : public Catalog {
 public:
  explicit WithoutWinners(std::shared_ptr<Catalog> whole) : whole_(std::move(whole)) {}

  std::optional<Binary> binary(const std::string& key) override { return whole_->binary(key); }
  void keep_binary(const DeviceInfo& device, const std::string& key, const Binary& binary) override {
    whole_->keep_binary(device, key, binary);
  }
  std::set<std::string> failures() override { return whole_->failures(); }
  void keep_failure(const DeviceInfo& device, const Failure& failure) override {
    whole_->keep_failure(device, failure);
  }

 protected:
  std::shared_ptr<Catalog> whole_;
};

/// The store at `path`; without one, at TILEWRIGHT_STORE or the default place. An empty path means no store.
std::shared_ptr<Catalog> open_catalog(const std::optional<std::string>& path);

/// How far apart two problems of one kind are: the sum of the absolute base-2 logarithms of their size
/// ratios.
double distance(const Problem& one, const Problem& other);
/// Beyond this, a winner says little about another problem.
constexpr double kNeighbourDistance = 1.0;
constexpr Index kMostNeighbours = 4;

}  // namespace tw
