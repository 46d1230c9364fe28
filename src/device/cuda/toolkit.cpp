#include "device/cuda/toolkit.hpp"

#include <glob.h>

#include <memory>

#include "problem/text.hpp"

namespace tw::cuda {
namespace {

std::vector<std::string> files_matching(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  if (glob(pattern.c_str(), 0, nullptr, &found) != 0) return {};
  return {found.gl_pathv, found.gl_pathv + found.gl_pathc};
}

/// Patterns for the folders where pip may have put NVIDIA's packages: beside our own, and in each Python
/// environment that is in use.
std::vector<std::string> package_folders() {
  std::vector<std::string> prefixes;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const auto prefix = environment(variable)) prefixes.push_back(*prefix);
  }
  const std::string programs = environment("PATH").value_or("");
  for (const std::string_view folder : split(programs, ':')) {
    if (folder.starts_with('/')) prefixes.push_back(fmt::format("{}/..", folder));
  }
  if (const auto home = environment("HOME")) prefixes.push_back(*home + "/.local");

  std::vector<std::string> folders;
  std::error_code unknown;
  for (const auto& own : {file_that_holds(reinterpret_cast<void*>(&files_matching)),
                          std::filesystem::canonical("/proc/self/exe", unknown)}) {
    const std::filesystem::path package = own.parent_path().parent_path();
    if (package.filename() == "tilewright") folders.push_back(package.parent_path());
  }
  for (const std::string& prefix : prefixes) folders.push_back(prefix + "/lib/python3*/*-packages");
  return folders;
}

}  // namespace

std::optional<SharedLibrary> open_toolkit_library(const std::string& file) {
  const std::string toolkit = environment("CUDA_HOME").value_or("/usr/local/cuda");
  if (auto library = SharedLibrary::open({file, fmt::format("{}/lib64/{}", toolkit, file)})) return library;
  for (const std::string& folder : package_folders()) {
    if (auto library = SharedLibrary::open(files_matching(fmt::format("{}/nvidia/*/lib/{}", folder, file))))
      return library;
  }
  return std::nullopt;
}

}  // namespace tw::cuda
