#pragma once

#include <filesystem>

#include "emit/inventory.hpp"
#include "shapes/shapes.hpp"
#include "store/store.hpp"
#include "tune/worker.hpp"

namespace tw {

/// A kind of device that a library is built for.
struct BuildTarget {
  DeviceInfo device;
  Toolchain toolchain;
  std::string id;  ///< Empty unless it is on this machine.
};

/// The given devices; or for each architecture such as `sm_90a`, every kind of it that is on this machine or
/// in the store, else a typical one; or else the default device of the back end.
std::vector<BuildTarget> build_targets(const std::vector<std::string>& devices,
                                       const std::vector<std::string>& architectures,
                                       std::optional<Backend> backend, const Store& store);

struct Library {
  struct Part {
    DeviceInfo device;
    Inventory inventory;
    std::map<std::string, std::string> keys;  ///< Each kernel's `binary_key`, by `Stock::name_of`.
    std::vector<Problem> shapes;
  };
  std::vector<Part> parts;
  std::map<std::string, Binary> binaries;  ///< By `binary_key`.
  std::set<std::string> tested;            ///< The keys of those that have passed their exact test.
  Index compiled = 0;                      ///< How many of them the store lacked.
};

/// Chooses kernels for the shapes (without any: for the store's winners) and the scope. Missing binaries are
/// compiled into the store, so that the next library from it is the same byte for byte.
Library assemble_library(const std::vector<BuildTarget>& targets, const Store& store,
                         const std::optional<std::vector<Shape>>& shapes, const Scope& scope,
                         const Warn& warn);

struct ProjectOptions {
  std::string name = "tilewright";  ///< Of the CMake target and the library's file.
  bool merge_files = true;
  bool short_names = false;
  bool print_selection = false;
};

/// Throws an Error unless the folder is missing, empty, or an earlier project.
void require_project_folder(const std::filesystem::path& folder);
/// Writes a stand-alone CMake project. Files that would not change are not touched.
void write_project(const std::filesystem::path& folder, const Library& library,
                   const ProjectOptions& options);

}  // namespace tw
