// Commands for an installation. The manual page and completion are written from the commands' own
// descriptions.
#include <fmt/ranges.h>

#include <memory>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/program.hpp"
#include "problem/error.hpp"

namespace tw::cli {
namespace {

constexpr const char* kManualEnding = R"(.SH ENVIRONMENT
.TP
.B TILEWRIGHT_DEVICE
The default for \-\-device.
.TP
.B TILEWRIGHT_STORE
The default for \-\-store. Without it, the store is tilewright/store.db under XDG_DATA_HOME or ~/.local/share.
.TP
.B TILEWRIGHT_LOG
A file that gets a JSON line for each library call; %p in its name is the process id.
.SH EXIT STATUS
0 when done, 1 on a failure or a wrong result, and 2 for bad usage or input.
.SH SEE ALSO
The manual, in share/doc/tilewright under the installation's prefix.
)";

constexpr const char* kCompletion = R"(# Completion for tilewright, in bash, or in zsh after bashcompinit.
_tilewright() {{
  local word command=tilewright commands options current=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in
      *' --') return ;;
{}    esac
  done
  case $command in
{}  esac
  [[ $current == -* ]] && commands="$options {}"
  [[ $current != -* && ${{COMP_WORDS[COMP_CWORD-1]}} == --store ]] && return
  COMPREPLY=($(compgen -W "$commands" -- "$current"))
}}
complete -o default -F _tilewright tilewright
)";

/// Calls `visit` with each command under `outline`, and the words that lead to it.
void walk_commands(const Outline& outline, const std::string& path,
                   const std::function<void(const Outline&, const std::string&)>& visit) {
  for (const Outline& command : outline.commands) {
    const std::string longer = path + ' ' + command.name;
    visit(command, longer);
    walk_commands(command, longer, visit);
  }
}

/// One line of plain text.
std::string roff(std::string_view text) {
  std::string out = "\\&";
  for (const char c : text) out += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\n' ? " " : std::string(1, c);
  return out + '\n';
}

std::string manual_section(const Outline& command) {
  std::string text;
  for (const auto& [flags, placeholder, help] : command.options) {
    const std::string names =
        fmt::format("{}{}", fmt::join(flags, ", "), flags.empty() || placeholder.empty() ? "" : " ");
    text += ".TP\n.B " + roff(names + placeholder) + roff(help);
  }
  if (command.examples.empty()) return text;
  text += ".PP\n.EX\n";
  for (const std::string& example : command.examples) text += roff(example);
  return text + ".EE\n";
}

std::string manual_page(const Outline& root) {
  std::string text = ".TH TILEWRIGHT 1 \"\" \"Tilewright " TILEWRIGHT_VERSION
                     "\"\n"
                     ".SH NAME\ntilewright \\- find the fastest correct matrix kernels\n"
                     ".SH SYNOPSIS\n.B tilewright\nCOMMAND [OPTION...]\n.SH DESCRIPTION\n" +
                     roff(root.summary) + ".SH OPTIONS\n" + manual_section(root) + ".SH COMMANDS\n";
  walk_commands(root, root.name, [&](const Outline& command, const std::string& path) {
    text += ".SS " + roff(path) + roff(command.summary + '.') + manual_section(command);
  });
  return text + kManualEnding;
}

std::string flags_of(const Outline& command) {
  std::vector<std::string> flags;
  for (const Outline::Option& option : command.options)
    flags.insert(flags.end(), option.flags.begin(), option.flags.end());
  return fmt::format("{}", fmt::join(flags, " "));
}

int print_cmake_folder(const Common& /*common*/) {
  const std::filesystem::path folder = library_folder() / "cmake" / "Tilewright";
  if (!exists(folder / "TilewrightConfig.cmake"))
    fail(TW_UNSUPPORTED, "there is no CMake package in {}: only `cmake --install` or a package makes it",
         folder.string());
  write_file("-", folder.string() + '\n');
  return kDone;
}

std::string completion_script(const Outline& root) {
  const auto words_after = [](const Outline& command, const std::string& path, const std::string& flags) {
    std::vector<std::string_view> names;
    names.reserve(command.commands.size());
    for (const Outline& next : command.commands) names.emplace_back(next.name);
    return fmt::format("    '{}') commands='{}' options='{}' ;;\n", path, fmt::join(names, " "), flags);
  };
  std::string steps;
  std::string words = words_after(root, root.name, "");
  walk_commands(root, root.name, [&](const Outline& command, const std::string& path) {
    steps += fmt::format("      '{0}') command='{0}' ;;\n", path);
    words += words_after(command, path, flags_of(command));
  });
  return fmt::format(kCompletion, steps, words, flags_of(root));
}

}  // namespace

void add_manual(Command& root) {
  const auto add = [&](const std::string& name, std::string (*render)(const Outline&)) {
    auto path = std::make_shared<std::string>("-");
    root.subcommand(name, "For the installation")
        .hidden()
        .option("file", "FILE", *path, "Default: standard output")
        .action([root, path, render](const Common& /*common*/) {
          write_file(*path, render(root.outline()));
          return kDone;
        });
  };
  add("man-page", manual_page);
  add("completion", completion_script);
  root.subcommand("cmake-dir", "Print the folder of the CMake package")
      .examples("cmake -B build -DTilewright_DIR=\"$(tilewright cmake-dir)\"")
      .action(print_cmake_folder);
}

}  // namespace tw::cli
