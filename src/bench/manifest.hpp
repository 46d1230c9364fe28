#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "problem/types.hpp"

// Workloads as their `workload.yaml` files describe them. `docs/workloads.md` has the format.
namespace tw {

/// In its commands, `{build}` still stands for an empty folder of its own.
struct Implementation {
  std::string name;
  std::vector<std::string> build;  ///< May be empty.
  std::vector<std::string> run;
  std::string needs;  ///< What to install, where it is skipped.
  bool on_device = false;
};

struct Workload {
  std::string name;
  std::map<std::string, std::string> sizes;  ///< Each one's parameters, as `name=value,...`.
  /// An element may be off by `tolerance (|expected| + scale)`.
  std::map<Type, double> tolerances;
  double scale = 0;
  Implementation reference;
  std::vector<Implementation> implementations;
};

/// The workloads in the subfolders of `shipped` and then of each of `others`, which may also be a workload's
/// own folder. A later manifest of the same name adds to the earlier one. A bad one throws an Error that
/// names it.
std::vector<Workload> read_workloads(const std::filesystem::path& shipped,
                                     const std::vector<std::string>& others);

/// Puts `value` in place of each `{key}`.
void substitute(std::vector<std::string>& command, const std::string& key, const std::string& value);

}  // namespace tw
