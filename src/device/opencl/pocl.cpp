#include "device/opencl/pocl.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "problem/text.hpp"

namespace tw::opencl {
namespace {

std::optional<std::string> users_caches() {
  std::optional<std::string> base = environment("XDG_CACHE_HOME");
  if (const auto home = environment("HOME"); home && !base) base = *home + "/.cache";
  return base;
}

bool has_usable_cache_folder() {
  const std::optional<std::string> base = users_caches();
  if (!base) return false;  // PoCL would take a folder in /tmp that all users share
  std::error_code error;
  std::filesystem::create_directories(*base, error);
  for (const std::string& folder : {*base + "/pocl/kcache", *base + "/pocl", *base}) {
    if (std::filesystem::is_directory(folder, error)) return access(folder.c_str(), W_OK | X_OK) == 0;
  }
  return false;
}

/// The cache holds code, so nobody else may be able to write there.
std::optional<std::string> private_cache_folder() {
  std::string folder =
      fmt::format("{}/tilewright-pocl-{}", environment("TMPDIR").value_or("/tmp"), geteuid());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat found {};
  if (lstat(folder.c_str(), &found) == 0 && found.st_uid == geteuid() &&
      (found.st_mode & (S_IFMT | ACCESSPERMS)) == (S_IFDIR | S_IRWXU)) {
    return folder;
  }
  folder += "-XXXXXX";
  return mkdtemp(folder.data()) != nullptr ? std::optional(folder) : std::nullopt;
}

}  // namespace

void ensure_pocl_cache() {
  if (environment("POCL_CACHE_DIR") || has_usable_cache_folder()) return;
  if (const auto folder = private_cache_folder()) setenv("POCL_CACHE_DIR", folder->c_str(), 1);
}

bool is_pocl(const DeviceInfo& device) { return lowercase(device.driver).find("pocl") != std::string::npos; }

std::shared_ptr<void> turn_in_pocl_cache(const std::string& text) {
  const std::string folder = environment("POCL_CACHE_DIR").value_or(users_caches().value_or("") + "/pocl");
  std::FILE* const file = std::fopen((folder + "/tilewright.lock").c_str(), "ae");
  if (file == nullptr) return nullptr;
  // Each text has a byte of its own, so other kernels compile meanwhile.
  const auto set = [file, byte = static_cast<off_t>(std::hash<std::string>{}(text) >> 33)](short type) {
    struct flock range {
      .l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1
    };
    return fcntl(fileno(file), F_OFD_SETLK, &range) == 0;
  };
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!set(F_WRLCK) && errno == EAGAIN && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return {file, [set](std::FILE* held) {
            set(F_UNLCK);  // closing would not do it, if a fork has a copy
            std::fclose(held);
          }};
}

Binary without_pocl_bitcode(Binary binary) {
  // The binary is an archive that PoCL unpacks into its cache. Its header names the folder, as `AB/CDE...`
  // in the letters A to P, and the files follow under their names.
  constexpr std::size_t kFolderName = 36;
  constexpr std::string_view kBitcode = "/program.bc";
  const std::size_t bitcode = binary.find(kBitcode, kFolderName + 2);
  if (!binary.starts_with("poclbin") || bitcode == Binary::npos || binary[kFolderName + 2] != '/')
    return binary;
  binary.replace(bitcode, kBitcode.size(), "/ignored.bc");
  binary[kFolderName] = 'T';  // away from the folder where the build left its bitcode
  return binary;
}

int grid_dimension(const DeviceInfo& device) { return device.is_cpu && is_pocl(device) ? 2 : 0; }

}  // namespace tw::opencl
