#include <fmt/format.h>

#include <algorithm>

#include "cli/profile.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"
#include "profile/symbols.hpp"

namespace tw::cli {
namespace {

constexpr const char* kLlvmOpenmp = "libomp.so.5";

/// The loader's complaint about a missing preload does not fail the command, so the list is what tells.
std::optional<std::string> file_of_preloaded(const std::string& library) {
  const std::string loaded =
      profile::output_of({"env", "LD_PRELOAD=" + library, "LD_TRACE_LOADED_OBJECTS=1", "/bin/sh"})
          .value_or("");
  const std::size_t line = loaded.find(library + " => /");
  if (line == std::string::npos) return std::nullopt;
  const std::size_t path = loaded.find('/', line);
  return loaded.substr(path, loaded.find(" (0x", path) - path);
}

/// Each is `name@version`. `which` is an option of `nm`.
std::set<std::string> openmp_symbols(const std::string& file, const char* which) {
  const std::string listing =
      profile::output_of({"nm", "-D", "--format=just-symbols", which, file}).value_or("");
  std::set<std::string> symbols;
  for (const std::string_view symbol : split(listing, '\n')) {
    const std::string_view version = symbol.substr(symbol.rfind('@') + 1);
    if (version.starts_with("GOMP_") || version.starts_with("OMP_") ||
        version.find("OACC_") != std::string::npos)
      symbols.insert(fmt::format("{}@{}", symbol.substr(0, symbol.find('@')), version));
  }
  return symbols;
}

/// GCC's OpenMP runtime reports nothing, but LLVM's can run most of its programs. One that needs more would
/// be split between the two.
void choose_openmp_runtime(Program& program, const std::string& choice, std::set<std::string>& notices) {
  const std::optional<std::filesystem::path> file = find_program(program.command.front());
  if (choice == "own" || !file) return;
  const std::set<std::string> needed = openmp_symbols(*file, "--undefined-only");
  if (choice == "auto" && needed.empty()) return;
  const std::optional<std::string> llvm = file_of_preloaded(kLlvmOpenmp);
  if (llvm && std::ranges::includes(openmp_symbols(*llvm, "--defined-only"), needed)) {
    program.preload(kLlvmOpenmp);
    notices.emplace(
        "the program ran on LLVM's OpenMP runtime, since GCC's reports nothing; --openmp own keeps its own");
  } else {
    notices.insert(
        fmt::format("OpenMP regions are left out: GCC's runtime reports none, and LLVM's (libomp5) {}",
                    llvm ? "lacks some of what the program calls" : "is not installed"));
  }
}

/// The drop-ins only note each call and forward it, unless the user's TILEWRIGHT_FORWARD says otherwise.
void attach_drop_ins(Program& program, const std::filesystem::path& folder) {
  // `tilewright run` preloads them itself, and our other commands must meet the real libraries.
  if (std::filesystem::path(program.command.front()).filename() == "tilewright") return;
  program.preload_drop_ins(folder);
  if (!environment("TILEWRIGHT_FORWARD")) program.variables["TILEWRIGHT_FORWARD"] = "always";
}

void attach_level_zero(Program& program, const ProfileOptions& options, const std::filesystem::path& folder) {
  if (!program.preload_ours("libtilewright_profile_preload.so", folder)) return;
  program.variables["ZE_ENABLE_TRACING_LAYER"] = "1";
  if (options.sample || !options.metrics.empty()) program.variables["ZET_ENABLE_METRICS"] = "1";
}

}  // namespace

std::filesystem::path collector_library() {
  std::filesystem::path path = library_folder() / "libtilewright_profile.so";
  if (!exists(path)) fail(TW_UNSUPPORTED, "{} is missing", path.string());
  return path;
}

void attach_collectors(Program& program, const ProfileOptions& options, const std::filesystem::path& folder,
                       std::set<std::string>& notices) {
  const std::string collector = listable_library_folder(folder) / collector_library().filename();
  auto& variables = program.variables;
  variables[profile::kFolderVariable] = folder;
  variables[profile::kCollectorVariable] = collector;
  variables[profile::kMetricsVariable] = fmt::format("{}", fmt::join(options.metrics, ","));
  std::string& extras = variables[profile::kExtrasVariable];
  if (options.calls) extras += "calls,";
  if (!options.trace.empty()) extras += "trace,";
  if (options.disassemble) extras += "disassemble,";
  if (options.instructions) extras += "instructions,";
  if (options.sample) extras += "sample,";

  for (const char* variable : {"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH", "INTEL_LIBITTNOTIFY64"})
    variables[variable] = collector;
  variables["INTEL_ITTNOTIFY_GROUPS"] = "structure";
  program.prepend("OPENCL_LAYERS", collector);
  program.prepend("OMP_TOOL_LIBRARIES", collector);
  choose_openmp_runtime(program, options.openmp, notices);
  attach_level_zero(program, options, folder);
  if (!options.no_drop_ins) attach_drop_ins(program, folder);

  if (options.disassemble) {
    variables["TILEWRIGHT_PROFILE_SOURCE_LINES"] = "1";
    variables["POCL_CACHE_DIR"] = folder / "pocl";
    variables["POCL_KERNEL_CACHE"] = "1";
    variables["POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES"] = "1";
    variables["POCL_EXTRA_BUILD_FLAGS"] = environment("POCL_EXTRA_BUILD_FLAGS").value_or("") + " -g";
  }
}

}  // namespace tw::cli
