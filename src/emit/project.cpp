#include <fstream>
#include <list>
#include <sstream>

#include "device/embedded.hpp"
#include "emit/library.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "system/output_file.hpp"

namespace tw {

/// What `src/emit/CMakeLists.txt` lists.
const EmbeddedFiles& project_files();
const EmbeddedFiles& third_party_files();

namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

constexpr const char* kSettingsFile = "generated/settings.cmake";
/// Lists what the last build wrote, which is all that the next one may remove.
constexpr const char* kManifestFile = "generated/files.txt";
constexpr std::size_t kBinaryAlignment = 16;

/// A C++ string literal.
std::string literal(std::string_view text) {
  std::string out = "\"";
  for (const unsigned char c : text)
    out += c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' ? fmt::format("\\{:03o}", c)
                                                                   : std::string(1, c);
  return out + '"';
}

/// Lays the binaries out in files, and writes the tables of `project/library/tables.hpp` over them.
class TableWriter {
 public:
  TableWriter(const Library& library, const ProjectOptions& options, Files& files)
      : library_(library), options_(options), files_(files) {}

  std::string text() {
    std::string tables;
    std::string devices;
    for (std::size_t i = 0; i < library_.parts.size(); ++i) {
      const DeviceInfo& device = library_.parts[i].device;
      tables += part_tables(library_.parts[i], i);
      devices += fmt::format("    {{{}, {}, {}, kKernels{i}, kGeneral{i}, kWinners{i}, kShapes{i}}},\n",
                             literal(device.kind()), literal(device.name), device.sm, fmt::arg("i", i));
    }
    std::string includes;
    for (const auto& [file, symbol] : symbols_) {
      // The digest makes this file change with the binaries, which build systems cannot see into.
      includes += fmt::format("TW_INCLUDE_BINARY({}, {});  // {}\n", symbol, literal(file),
                              digest(files_["generated/" + file]));
    }
    return fmt::format(
        "// Written by `tilewright build`.\n#include \"library/tables.hpp\"\n\n{}\nnamespace tw::built {{\n"
        "namespace {{\n\n{}constexpr DeviceTables kDevices[] = {{\n{}}};\n\n}}  // namespace\n\n"
        "Tables tables() {{ return {{kDevices, {}}}; }}\n\n}}  // namespace tw::built\n",
        includes, tables, devices, options_.print_selection);
  }

 private:
  /// An expression for the binary's bytes.
  const std::string& place(const std::string& kernel, const std::string& key) {
    const auto [entry, is_new] = places_.try_emplace(key);
    if (!is_new) return entry->second;
    const std::string entry_point = kernel.substr(0, kernel.rfind('_'));
    const std::string stem = options_.merge_files   ? "kernels"
                             : options_.short_names ? fmt::format("k{}", places_.size() - 1)
                                                    : entry_point + '_' + key;
    const std::string symbol = symbols_[stem + ".bin"] = "tw_" + stem;
    std::string& file = files_["generated/" + stem + ".bin"];
    const Binary& binary = library_.binaries.at(key);
    file.resize(round_up(std::ssize(file), kBinaryAlignment));
    entry->second = fmt::format("{}, {}, {}", symbol, file.size(), binary.size());
    file += binary;
    return entry->second;
  }

  std::string part_tables(const Library::Part& part, std::size_t index) {
    std::string text = fmt::format("// {}\n", literal(part.device.kind()));
    const auto table = [&](std::string_view type, std::string_view name, const auto& rows,
                           const auto& row_text) {
      text += fmt::format("constexpr std::array<{}, {}> k{}{} = {{{{\n", type, rows.size(), name, index);
      for (const auto& row : rows) text += fmt::format("    {},\n", row_text(row));
      text += "}};\n";
    };
    table("KernelRow", "Kernels", part.keys, [&](const auto& kernel) {
      return fmt::format("{{{}, {}, {}}}", literal(kernel.first), place(kernel.first, kernel.second),
                         library_.tested.contains(kernel.second));
    });
    table("std::string_view", "General", part.inventory.general, literal);
    table("WinnerRow", "Winners", part.inventory.winners, [](const auto& entry) {
      const Winner& winner = entry.second;
      return fmt::format("{{{}, {}, {}, {:.6e}}}", literal(entry.first), literal(kind_of(winner.problem)),
                         literal(winner.candidate), winner.us);
    });
    table("std::string_view", "Shapes", part.shapes,
          [](const Problem& shape) { return literal(to_key(shape)); });
    return text + '\n';
  }

  const Library& library_;
  const ProjectOptions& options_;
  Files& files_;
  std::map<std::string, std::string> symbols_;  ///< By file.
  std::map<std::string, std::string> places_;   ///< By key.
};

Files source_files(Backend backend) {
  constexpr std::string_view kTemplate = "src/emit/project/";
  const std::string_view other_back_end =
      backend == Backend::cuda ? "src/device/opencl/" : "src/device/cuda/";
  Files files;
  for (const auto& [path, text] : project_files()) {
    if (path.starts_with(other_back_end) || path.find("/peers") != std::string_view::npos ||
        (backend != Backend::cuda && path.find("kernels/cuda/") != std::string_view::npos)) {
      continue;
    }
    files.emplace(path.starts_with(kTemplate) ? path.substr(kTemplate.size()) : path, text);
  }
  for (const auto& [path, text] : third_party_files())
    files.emplace(fmt::format("third_party/{}", path), text);
  return files;
}

std::string contents_of(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

/// Writes every changed file aside before any takes its place, so that a full disk leaves the last build
/// whole.
void update_files(const fs::path& folder, const Files& files) {
  std::list<OutputFile> changed;
  for (const auto& [name, contents] : files) {
    const fs::path path = folder / name;
    if (fs::exists(path) && contents_of(path) == contents) continue;
    fs::create_directories(path.parent_path());
    changed.emplace_back(path).write(contents);
    changed.back().close();
  }
  for (OutputFile& file : changed) file.finish();
}

}  // namespace

void require_project_folder(const fs::path& folder) {
  require(!fs::exists(folder) ||
              (fs::is_directory(folder) && (fs::is_empty(folder) || fs::exists(folder / kManifestFile))),
          "{} is neither an empty folder nor an earlier build, so it is left alone", folder.string());
}

void write_project(const fs::path& folder, const Library& library, const ProjectOptions& options) {
  const Backend backend = library.parts.front().device.backend;
  Files files = source_files(backend);
  std::string tables = TableWriter(library, options, files).text();
  files["generated/tables.cpp"] = std::move(tables);
  files[kSettingsFile] = fmt::format("set(library {})\nset(back_end {})\nset(version {})\n", options.name,
                                     backend == Backend::cuda ? "cuda" : "opencl", TILEWRIGHT_VERSION);

  // The manifest marks the folder as ours, even if this first build is cut short.
  if (!fs::exists(folder / kManifestFile)) update_files(folder, {{kManifestFile, ""}});
  std::istringstream earlier(contents_of(folder / kManifestFile));
  std::string manifest;
  for (const auto& file : files) manifest += file.first + '\n';
  files[kManifestFile] = manifest;
  update_files(folder, files);
  for (std::string path; std::getline(earlier, path);) {
    const bool is_inside = !path.empty() && path[0] != '/' && path.find("..") == std::string::npos;
    if (is_inside && !files.contains(path)) fs::remove(folder / path);
  }
}

}  // namespace tw
