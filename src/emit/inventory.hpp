#pragma once

#include <map>
#include <set>

#include "runtime/failed_kernels.hpp"

namespace tw {

/// The calls that a library must serve at every size. An empty list means those that the shapes have, except
/// that with no `transposes` all of them are served.
struct Scope {
  std::vector<Op> ops;
  std::vector<Type> types;
  std::vector<std::string> transposes;  ///< `NT`: of A, then of B.

  /// Whether the lists, where given, allow the problem.
  bool admits(const Problem& problem) const;
};

/// What a library must carry for one device.
struct Inventory {
  std::set<KernelSource> kernels;
  std::set<std::string> general;          ///< Stock::general
  std::map<std::string, Winner> winners;  ///< By `to_key`.

  /// A Stock of these kernels, with empty binaries.
  Stock stock() const;
};

/// Chooses the kernels that `shapes` get from the catalog, a few fast ones for other sizes, and general ones
/// for all that is left in the scope. It only plans, so the device need not be there.
Inventory take_inventory(const DeviceInfo& device, const std::shared_ptr<Catalog>& catalog,
                         const std::vector<Problem>& shapes, const Scope& scope,
                         const CompilerIdentity& compiler = {});

}  // namespace tw
