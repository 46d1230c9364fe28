#include "cli/interception.hpp"

#include <cstring>

#include "problem/error.hpp"

namespace tw::cli {
namespace {

std::shared_ptr<const std::filesystem::path> make_private_folder() {
  std::string name = absolute(std::filesystem::temp_directory_path() / "tilewright-XXXXXX");
  if (mkdtemp(name.data()) == nullptr) fail(TW_STORE_ERROR, "cannot make {}: {}", name, std::strerror(errno));
  return {new std::filesystem::path(name), [](const std::filesystem::path* folder) {
            std::error_code ignored;
            remove_all(*folder, ignored);
            delete folder;
          }};
}

}  // namespace

Interception::Interception(const Common& common, const std::string& json_path)
    : folder_(make_private_folder()),
      tally_(dropin::Tally::create(*folder_ / "tally")),
      program_{.command = common.program, .output = json_path == "-" ? STDERR_FILENO : STDOUT_FILENO} {
  if (!program_.preload_drop_ins(*folder_))
    fail(TW_UNSUPPORTED, "the drop-in libraries are missing from {}", library_folder().string());
  program_.variables[dropin::kTallyVariable] = *folder_ / "tally";
  if (common.devices.size() == 1) program_.variables["TILEWRIGHT_DEVICE"] = common.device();
  if (common.store) {
    // Absolute, because the program may change its folder. An empty variable would mean the default store.
    program_.variables["TILEWRIGHT_STORE"] =
        common.store->empty() ? *folder_ / "store.db" : std::filesystem::absolute(*common.store);
  }
}

std::string Interception::why_no_calls() const {
  if (!tally_.was_joined()) {
    return "no matrix calls were seen: the program failed to load, or the drop-ins could not be preloaded, "
           "as into a static, 32-bit or set-user-ID program";
  }
  return "no matrix calls were seen: the program made no level-3 call to a shared BLAS, cuBLAS, clBLAS or "
         "CLBlast. A BLAS that is linked statically or looked up with dlsym is out of reach, as is a child "
         "process that drops LD_PRELOAD or runs on another machine";
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tw::cli
