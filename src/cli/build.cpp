#include <algorithm>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/tune_progress.hpp"
#include "emit/library.hpp"
#include "emit/records_yaml.hpp"
#include "problem/error.hpp"
#include "problem/json.hpp"
#include "problem/text.hpp"
#include "system/private_folder.hpp"

namespace tw::cli {
namespace {

struct BuildFlags {
  std::string folder;
  std::vector<std::string> files;
  std::string backend;
  std::vector<std::string> architectures;
  std::vector<std::string> ops;
  std::vector<std::string> types;
  std::vector<std::string> transposes;
  std::string cl_options;
  std::string code_object_version;
  ProjectOptions project;
  std::string json_path;
};

Scope scope_of(const BuildFlags& flags) {
  Scope scope;
  Problem parsed;
  for (const std::string& op : flags.ops) {
    set_column(parsed, "op", op);
    scope.ops.push_back(parsed.op);
  }
  for (const std::string& type : flags.types) {
    set_column(parsed, "type", type);
    scope.types.push_back(parsed.type);
  }
  for (const std::string& pair : flags.transposes) {
    require(pair.size() == 2, "--transposes has '{}', but takes pairs such as NN or NT", pair);
    set_column(parsed, "trans_a", pair.substr(0, 1));
    set_column(parsed, "trans_b", pair.substr(1));
    scope.transposes.push_back(fmt::format("{}{}", name(parsed.trans_a), name(parsed.trans_b)));
  }
  return scope;
}

std::optional<Backend> backend_of(const std::string& text) {
  require(text.empty() || text == "cuda" || text == "opencl", "--backend is '{}', but must be cuda or opencl",
          text);
  if (text.empty()) return std::nullopt;
  return text == "cuda" ? Backend::cuda : Backend::opencl;
}

/// Tensile spells it `V5` too.
int code_object_version_of(const std::string& text) {
  if (text.empty() || text == "default") return 5;
  const std::string digit = text.substr(text[0] == 'V' ? 1 : 0);
  require(digit == "4" || digit == "5" || digit == "6",
          "--code-object-version is '{}', but must be 4, 5 or 6", text);
  return digit[0] - '0';
}

void set_compiler_options(std::vector<BuildTarget>& targets, const BuildFlags& flags) {
  require(flags.cl_options.empty() || targets[0].device.backend == Backend::opencl,
          "--cl-options needs the OpenCL back end");
  const auto is_amd = [](const BuildTarget& target) { return !target.toolchain.amd_target.empty(); };
  require(flags.code_object_version.empty() || std::ranges::any_of(targets, is_amd),
          "--code-object-version needs an AMD --arch");
  for (BuildTarget& target : targets) {
    target.toolchain.options = flags.cl_options;
    target.toolchain.code_object_version = code_object_version_of(flags.code_object_version);
  }
}

void require_library_name(const std::string& name) {
  require(
      !name.empty() && name[0] != '-' &&
          lowercase(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == std::string::npos,
      "--name is '{}', but may have only letters, digits, _ and -, and not start with -", name);
  // CMake's own targets, its keywords for linking, and what the library links to.
  const std::array taken = {"all",
                            "clean",
                            "help",
                            "install",
                            "package",
                            "package_source",
                            "preinstall",
                            "test",
                            "edit_cache",
                            "rebuild_cache",
                            "list_install_components",
                            "depend",
                            "debug",
                            "general",
                            "optimized",
                            "dl",
                            "pthread",
                            "c",
                            "m",
                            "OpenCL"};
  require(std::ranges::count(taken, name) == 0,
          "--name is '{0}', which CMake or the linker already uses; try --name {0}_kernels", name);
}

/// Nothing ships unchecked where it could have been checked.
void recheck_winners(const std::vector<BuildTarget>& targets, const Store& store, bool verbose) {
  TunerOptions options{.store = store.path()};
  for (const BuildTarget& target : targets) {
    if (!target.id.empty()) options.devices.push_back(target.id);
  }
  if (options.devices.empty()) return;
  TuneProgress progress(verbose);
  try {
    Tuner(options, progress, Interruption::flag()).refresh();
  } catch (const Error& error) {
    if (error.status() != TW_STORE_ERROR) throw;
    warn(fmt::format("{}; stale winners are not rechecked", error.what()));
  }
}

void report_library(const Library& library, const BuildFlags& flags) {
  Table table({"device", "shapes", "tuned", "kernels"});
  Json targets = Json::array();
  for (const Library::Part& part : library.parts) {
    const Index tuned = std::ranges::count_if(
        part.shapes, [&](const Problem& shape) { return part.inventory.winners.contains(to_key(shape)); });
    table.add({part.device.kind(), std::to_string(part.shapes.size()), std::to_string(tuned),
               std::to_string(part.keys.size())});
    targets.push_back({{"device", part.device.kind()},
                       {"shapes", part.shapes.size()},
                       {"tuned", tuned},
                       {"kernels", part.keys.size()}});
  }
  Index bytes = 0;
  for (const auto& binary : library.binaries) bytes += std::ssize(binary.second);
  report(table.text() + fmt::format("wrote {} with {} KiB of kernels; its README.md says how to build it\n",
                                    flags.folder, bytes / kKiB),
         {{"folder", flags.folder},
          {"targets", targets},
          {"kernel_bytes", bytes},
          {"compiled", library.compiled}},
         flags.json_path);
}

int build_command(const BuildFlags& flags, const Common& common) {
  require(!flags.folder.empty(), "build needs a folder to write the project in");
  require_project_folder(flags.folder);
  require_library_name(flags.project.name);
  const Scope scope = scope_of(flags);
  const auto shapes = flags.files.empty() ? std::nullopt : std::optional(read_shapes(flags.files, warn));

  const std::filesystem::path given = store_path(common.store);
  require(!given.empty(), "build needs a store");
  std::optional<PrivateFolder> imported;  // exported YAML becomes a store for the length of the build
  if (std::filesystem::is_directory(given) || given.extension() == ".yaml" || given.extension() == ".yml")
    imported.emplace();
  const Store store(imported ? imported->path() / "store.db" : given);
  if (imported) store.merge(read_yaml_records({given}));

  std::vector<BuildTarget> targets =
      build_targets(common.devices, flags.architectures, backend_of(flags.backend), store);
  set_compiler_options(targets, flags);
  recheck_winners(targets, store, common.verbose);
  const Library library = assemble_library(targets, store, shapes, scope, warn);
  write_project(flags.folder, library, flags.project);
  report_library(library, flags);
  return kDone;
}

}  // namespace

void add_build(Command& root) {
  auto flags = std::make_shared<BuildFlags>();
  root.subcommand("build", "Write a stand-alone library project with its kernels compiled in")
      .folder(flags->folder, "Where to write it")
      .inputs(flags->files, "The shapes to build for (default: all that the store has for the device)")
      .option("--backend", "NAME", flags->backend, "cuda or opencl (default: the device's)")
      .list("--arch", "ARCH", flags->architectures,
            "Build for GPUs that need not be here: sm_80, sm_90a, gfx90a, gfx942")
      .list("--ops", "OP", flags->ops, "The operations to serve at every size (default: those of the shapes)")
      .list("--types", "TYPE", flags->types,
            "The types to serve at every size (default: those of the shapes)")
      .list("--transposes", "PAIR", flags->transposes,
            "Such as NN,NT, for column-major A and B (default: all)")
      .option("--cl-options", "TEXT", flags->cl_options, "Further options for the OpenCL compiler")
      .option("--code-object-version", "N", flags->code_object_version,
              "Of AMD code objects: 4, 5 (default) or 6")
      .option("--name", "NAME", flags->project.name,
              "Of the library and its CMake target (default: tilewright)")
      .flag("--merge-files,!--no-merge-files", flags->project.merge_files,
            "All kernels in one file (default), or one in each")
      .flag("--short-names", flags->project.short_names, "Number those files, in place of naming them")
      .flag("--print-selection", flags->project.print_selection,
            "Make the library say which kernel each problem gets")
      .json(flags->json_path)
      .examples(
          "tilewright build mylib shapes.csv\n"
          "tilewright build mylib --store tuning/ --arch sm_80 --arch sm_90a --ops gemm --types f16,bf16")
      .action([flags](const Common& common) { return build_command(*flags, common); });
}

}  // namespace tw::cli
