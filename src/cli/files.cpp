#include "cli/files.hpp"

#include <algorithm>
#include <array>

#include "problem/error.hpp"
#include "problem/text.hpp"
#include "store/store_file.hpp"
#include "system/output_file.hpp"

namespace tw::cli {
namespace {

namespace fs = std::filesystem;

/// Also for files that are yet to be made. A device such as /dev/null has nothing to lose.
bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  if (fs::exists(a, missing)) return fs::is_regular_file(a, missing) && fs::equivalent(a, b, missing);
  return real_path(a) == real_path(b);
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = real_path(path).lexically_relative(real_path(folder));
  return !relative.empty() && *relative.begin() != "..";
}

/// Commands read the YAML files under a folder.
bool is_read_through(const fs::path& file, const std::string& input) {
  std::error_code missing;
  if (!fs::exists(file, missing)) return false;
  if (!fs::is_directory(input, missing)) return is_same_file(file, input == "-" ? "/dev/stdin" : input);
  const fs::path extension = real_path(file).extension();
  return (extension == ".yaml" || extension == ".yml") && is_within(file, input);
}

void require_not_an_input(const std::string& output, const FileOptions& files, const Common& common) {
  for (const std::vector<std::string>* inputs : files.inputs) {
    for (const std::string& input : *inputs)
      require(!is_read_through(output, input), "{} is an input, and will not be overwritten", output);
  }
  for (const std::string& word : common.program) {
    for (const std::string& file : {word, word.substr(word.find('=') + 1)}) {
      std::error_code missing;
      require(!fs::exists(file, missing) || !is_same_file(output, file),
              "{} is on the program's command line, and will not be overwritten", output);
    }
  }
}

/// In `shapes --json *.csv`, the first input has become the option's value.
void require_not_a_lost_input(const fs::path& report) {
  constexpr std::array kInputExtensions = {".csv", ".tsv", ".yaml", ".yml"};
  std::error_code missing;
  const bool has_input_name =
      std::ranges::count(kInputExtensions, lowercase(report.extension().string())) > 0;
  require(!has_input_name || !fs::is_regular_file(report, missing) || fs::is_empty(report, missing),
          "{} looks like an input, and will not be overwritten: the option before it takes the name of a "
          "report, or - for standard output",
          report.string());
}

}  // namespace

void check_outputs(const FileOptions& files, const Common& common) {
  std::vector<std::string> earlier;
  if (const std::optional<std::string> log = environment("TILEWRIGHT_LOG")) {
    require(!is_same_file(*log, store_path(common.store)), "TILEWRIGHT_LOG names the store itself");
    require(!is_database(*log), "TILEWRIGHT_LOG names {}, which is a store or another database", *log);
    earlier.push_back(*log);
  }
  for (const std::string* given : files.outputs) {
    const std::string& output = *given;
    if (output.empty() || output == "-") continue;
    const std::string store = store_path(common.store);
    require(!is_same_file(output, store) && !is_same_file(output, store + "-journal") &&
                !is_read_through(output, store),
            "{} is the store itself, and will not be overwritten", output);
    require_not_an_input(output, files, common);
    if (std::ranges::count(files.reports, given) > 0) require_not_a_lost_input(output);
    require(std::ranges::none_of(earlier, [&](const auto& other) { return is_same_file(output, other); }),
            "{} is named for two outputs, which need a file each", output);
    earlier.push_back(output);

    const fs::path folder = real_path(output).parent_path();
    const auto makes_folder = [&](const std::string* made) {
      return !made->empty() && is_within(*made, folder);
    };
    std::error_code missing;
    if (!fs::exists(folder, missing) &&
        (makes_folder(&store) || std::ranges::any_of(files.folders, makes_folder)))
      continue;
    const OutputFile trial(output);
  }
}

}  // namespace tw::cli
