#include "cli/interception.hpp"

#include "problem/error.hpp"

namespace tw::cli {

Interception::Interception(const Common& common, const std::string& json_path)
    : tally_(dropin::Tally::create()),
      program_{.command = common.program, .output = json_path == "-" ? STDERR_FILENO : STDOUT_FILENO} {
  if (!program_.preload_drop_ins(folder()))
    fail(TW_UNSUPPORTED, "the drop-in libraries are missing from {}", library_folder().string());
  program_.variables[dropin::kTallyVariable] = tally_.id();
  if (common.devices.size() == 1) program_.variables["TILEWRIGHT_DEVICE"] = common.device();
  if (common.store) {
    // Absolute, because the program may change its folder. An empty variable would mean the default store.
    program_.variables["TILEWRIGHT_STORE"] =
        common.store->empty() ? folder() / "store.db" : std::filesystem::absolute(*common.store);
  }
}

std::string Interception::why_no_calls(const Ending& ending) const {
  if (ending.status > 128 && !ending.timed_out)
    return fmt::format("the program {} before any matrix call had finished", ending.text());
  if (!tally_.was_joined()) {
    return "no matrix calls were seen: the program failed to load, or the drop-ins could not be preloaded, "
           "as into a static, 32-bit or set-user-ID program";
  }
  return "no matrix calls were seen: the program made no call that we serve to a shared BLAS, LAPACK, "
         "cuBLAS, cuSOLVER, clBLAS or "
         "CLBlast. A library that is linked statically is out of reach, as is a child "
         "process that drops LD_PRELOAD or runs on another machine";
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace tw::cli
