#pragma once

#include <functional>

#include "runtime/flatten.hpp"
#include "store/catalog.hpp"

namespace tw {

/// Gives Compiler::identity. Asking may load the compiler, so it is put off for as long as possible.
using CompilerIdentity = std::function<std::string()>;

/// The kernels that must not be chosen. A failure in the catalog names the binary, so it does not count under
/// another compiler, other options or a changed source. Not thread-safe.
class FailedKernels {
 public:
  /// With no compiler, the catalog's failures are ignored.
  FailedKernels(std::shared_ptr<Catalog> catalog, CompilerIdentity compiler)
      : catalog_(std::move(catalog)), compiler_(std::move(compiler)) {}

  bool empty() { return seen_here_.empty() && stored().empty(); }
  /// A name for the one among them that has failed, or for all of them if they have failed together.
  std::optional<std::string> culprit(const KernelSet& kernels);

  void add(const KernelSource& kernel) { seen_here_.insert(kernel); }
  /// After the catalog has changed.
  void reread() { stored_.reset(); }

 private:
  const std::set<std::string>& stored();

  std::shared_ptr<Catalog> catalog_;
  CompilerIdentity compiler_;
  KernelSet seen_here_;
  std::optional<std::set<std::string>> stored_;  ///< Fingerprints.
  std::map<KernelSource, std::string> keys_;
};

}  // namespace tw
