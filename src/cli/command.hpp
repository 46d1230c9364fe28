#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "problem/arithmetic.hpp"

namespace CLI {
class App;
}

namespace tw::cli {

/// Exit statuses. A thrown Error gives kBadUsage for TW_INVALID_ARGUMENT, else kFailed.
constexpr int kDone = 0;
constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

/// Options that every command takes, before or after its name.
struct Common {
  std::vector<std::string> devices;  ///< Each `--device`.
  std::optional<std::string> store;
  bool verbose = false;
  std::vector<std::string> program;  ///< What follows `--`, untouched.

  /// For `open_device`. Refuses more than one.
  std::string device() const;
};

/// The options that name files, of all commands. Those that were not given are empty.
struct FileOptions {
  std::vector<const std::vector<std::string>*> inputs;
  std::vector<const std::string*> outputs;
  std::vector<const std::string*> reports;  ///< The outputs that are JSON or HTML.
  std::vector<const std::string*> folders;  ///< Those that a command makes.
};

/// What `--help` says of a command and those under it.
struct Outline {
  struct Option {
    std::vector<std::string> flags;  ///< None for a positional.
    std::string placeholder;
    std::string help;
  };
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<std::string> examples;
  std::vector<Outline> commands;
};

/// One command's flags and action. Commands describe themselves through this, which keeps CLI11's slow header
/// in one file. Bound variables must live as long as the action, which usually owns them.
class Command {
 public:
  Command(CLI::App& app, const Common& common, FileOptions& files, std::function<int()>& chosen)
      : app_(app), common_(common), files_(files), chosen_(chosen) {}

  Command subcommand(const std::string& name, const std::string& summary);
  /// Shown at the end of `--help`, one command line a line.
  Command& examples(const std::string& text);

  /// Names are as CLI11 has them: `-v,--verbose`, `--merge,!--no-merge`, or a bare word for a positional.
  Command& flag(const std::string& name, bool& value, const std::string& help);
  /// T is std::string, Index, double, or a std::optional of one of those.
  template <class T>
  Command& option(const std::string& name, const std::string& placeholder, T& value, const std::string& help);
  /// A named list is repeatable and splits at commas; a positional one takes the remaining words whole.
  Command& list(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                const std::string& help);
  /// A repeatable option whose values may hold commas.
  Command& repeated(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                    const std::string& help);
  /// The positional files that the command reads.
  Command& inputs(std::vector<std::string>& paths, const std::string& help);
  /// A file that it writes, which `check_outputs` vets first. Write it through OutputFile.
  Command& output(const std::string& name, std::string& path, const std::string& help);
  /// An output that is JSON or HTML.
  Command& report(const std::string& name, std::string& path, const std::string& help);
  /// The positional folder that it makes.
  Command& folder(std::string& path, const std::string& help);
  /// Adds `--json FILE`.
  Command& json(std::string& path);
  /// Allows `-- PROGRAM...`, which other commands refuse.
  Command& takes_program();
  /// Keeps an internal command out of `--help`.
  Command& hidden();

  Outline outline() const;

  /// Returns the exit status.
  void action(std::function<int(const Common&)> body);

 private:
  CLI::App& app_;
  const Common& common_;
  FileOptions& files_;
  std::function<int()>& chosen_;
  bool takes_program_ = false;
};

/// Parses the command line with the commands that `add_commands` describes, runs the chosen one, and reports
/// its errors.
int run(int argc, char** argv, const std::function<void(Command&)>& add_commands);

}  // namespace tw::cli
