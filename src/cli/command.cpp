#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <sstream>

#include "cli/files.hpp"
#include "cli/output.hpp"
#include "cli/program.hpp"
#include "problem/error.hpp"
#include "problem/text.hpp"
#include "shapes/spelling.hpp"
#include "system/process.hpp"

namespace tw::cli {
namespace {

/// CLI11 says only that a command is required, even where one was mistyped.
void require_command(const CLI::App& root) {
  const CLI::App* app = &root;
  std::string line = root.get_name();
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
    line += ' ' + app->get_name();
  }
  if (app->get_require_subcommand_min() == 0) return;
  const std::vector<std::string> unknown = root.remaining(true);
  std::string choices;
  for (const CLI::App* command : app->get_subcommands([](auto* one) { return !one->get_group().empty(); })) {
    if (!unknown.empty() && formats::one_slip_apart(lowercase(unknown.front()), command->get_name())) {
      fail(TW_INVALID_ARGUMENT, "there is no command '{}': did you mean `{} {}`?", unknown.front(), line,
           command->get_name());
    }
    choices += ' ' + command->get_name();
  }
  fail(TW_INVALID_ARGUMENT, "{}; after `{}` comes one of:{}",
       unknown.empty() ? "name a command" : fmt::format("there is no command '{}'", unknown.front()), line,
       choices);
}

/// Whether words that a command did not expect are likely a program's, typed without `--` in front.
bool expects_program(const CLI::App& command) {
  if (command.get_footer().find(" -- ") == std::string::npos) return false;  // none of its examples has one
  const CLI::Option* const files = command.get_option_no_throw("files");
  return files == nullptr || (!files->empty() && is_program(files->results().front()));
}

/// Returns the exit status where parsing ends the run, as with `--help`.
std::optional<int> parse(CLI::App& app, int argc, char** argv, bool has_program) {
  try {
    app.parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    write_file("-", text.str());
    return kDone;
  } catch (const CLI::ParseError& error) {
    require_command(app);
    const CLI::App& command = *app.get_subcommands().front();
    const bool lacks_separator =
        dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr && !has_program && expects_program(command);
    fail(TW_INVALID_ARGUMENT, "{}\n{}", error.what(),
         lacks_separator
             ? fmt::format("A program goes after two dashes: tilewright {} -- PROGRAM...", command.get_name())
             : fmt::format("See `tilewright {} --help`.", command.get_name()));
  }
}

}  // namespace

std::string Common::device() const {
  require(devices.size() <= 1, "this command takes one --device");
  return devices.empty() ? "" : devices.front();
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_.require_subcommand(1);
  return {*app_.add_subcommand(name, summary)->require_subcommand(0)->footer(""), common_, files_, chosen_};
}

Command& Command::examples(const std::string& text) {
  std::string footer = "Examples:";
  for (const std::string_view line : split(text, '\n')) footer += fmt::format("\n  {}", line);
  if (app_.get_parent() != nullptr)
    footer += "\n\n--device, --store and -v apply too: see `tilewright --help`.";
  app_.footer(footer);
  return *this;
}

Command& Command::flag(const std::string& name, bool& value, const std::string& help) {
  app_.add_flag(name, value, help);
  return *this;
}

template <class T>
Command& Command::option(const std::string& name, const std::string& placeholder, T& value,
                         const std::string& help) {
  app_.add_option(name, value, help)->type_name(placeholder);
  return *this;
}
template Command& Command::option(const std::string&, const std::string&, std::string&, const std::string&);
template Command& Command::option(const std::string&, const std::string&, Index&, const std::string&);
template Command& Command::option(const std::string&, const std::string&, double&, const std::string&);
template Command& Command::option(const std::string&, const std::string&, std::optional<std::string>&,
                                  const std::string&);
template Command& Command::option(const std::string&, const std::string&, std::optional<Index>&,
                                  const std::string&);
template Command& Command::option(const std::string&, const std::string&, std::optional<double>&,
                                  const std::string&);

Command& Command::list(const std::string& name, const std::string& placeholder,
                       std::vector<std::string>& values, const std::string& help) {
  CLI::Option* option = app_.add_option(name, values, help)->type_name(placeholder);
  if (name.starts_with('-')) option->delimiter(',')->allow_extra_args(false);
  return *this;
}

Command& Command::repeated(const std::string& name, const std::string& placeholder,
                           std::vector<std::string>& values, const std::string& help) {
  app_.add_option(name, values, help)->type_name(placeholder)->allow_extra_args(false);
  return *this;
}

Command& Command::inputs(std::vector<std::string>& paths, const std::string& help) {
  files_.inputs.push_back(&paths);
  return list("files", "FILE", paths, help);
}

Command& Command::output(const std::string& name, std::string& path, const std::string& help) {
  if (std::ranges::count(files_.outputs, &path) == 0) files_.outputs.push_back(&path);
  return option(name, "FILE", path, help);
}

Command& Command::report(const std::string& name, std::string& path, const std::string& help) {
  files_.reports.push_back(&path);
  return output(name, path, help);
}

Command& Command::folder(std::string& path, const std::string& help) {
  files_.folders.push_back(&path);
  return option("folder", "DIR", path, help);
}

Command& Command::json(std::string& path) {
  return report("--json", path, "Write the report as JSON; - is standard output");
}

Command& Command::takes_program() {
  takes_program_ = true;
  return *this;
}

Command& Command::hidden() {
  app_.group("");
  return *this;
}

Outline Command::outline() const {
  Outline whole{app_.get_name(), app_.get_description()};
  for (const CLI::Option* option : app_.get_options()) {
    if (option == app_.get_help_ptr() && app_.get_parent() != nullptr) continue;
    Outline::Option& entry = whole.options.emplace_back();
    for (const std::string& letter : option->get_snames()) entry.flags.push_back('-' + letter);
    for (const std::string& word : option->get_lnames()) entry.flags.push_back("--" + word);
    if (option->get_expected_max() > 0) entry.placeholder = option->get_type_name();
    if (option->get_positional() && option->get_expected_max() > 1) entry.placeholder += "...";
    entry.help = option->get_description();
  }
  const std::string footer = app_.get_footer();
  for (const std::string_view line : split(footer, '\n')) {
    if (line.starts_with("  ")) whole.examples.emplace_back(trimmed(line));
  }
  for (CLI::App* command : app_.get_subcommands([](CLI::App* one) { return !one->get_group().empty(); }))
    whole.commands.push_back(Command(*command, common_, files_, chosen_).outline());
  return whole;
}

void Command::action(std::function<int(const Common&)> body) {
  app_.callback(
      [&app = app_, &common = common_, &chosen = chosen_, allowed = takes_program_, body = std::move(body)] {
        require(allowed || common.program.empty(), "{} does not take a program after --", app.get_name());
        chosen = [&] { return body(common); };
      });
}

int run(int argc, char** argv, const std::function<void(Command&)>& add_commands) {
  shield_this_process();
  CLI::App app("Finds the fastest correct matrix kernels for your shapes on your device.", "tilewright");
  app.fallthrough()->set_version_flag("--version", "tilewright " TILEWRIGHT_VERSION);

  Common common;
  char** const separator = std::find(argv, argv + argc, std::string_view("--"));
  if (separator != argv + argc) common.program.assign(separator + 1, argv + argc);
  std::function<int()> chosen;
  FileOptions files;
  Command root(app, common, files, chosen);
  root.list("--device", "ID", common.devices,
            "cuda:N or opencl:N (default: TILEWRIGHT_DEVICE, else a GPU, else a CPU)")
      .option("--store", "FILE", common.store,
              "The tuning store (default: TILEWRIGHT_STORE, else under the XDG data folder)")
      .flag("-v,--verbose", common.verbose, "Say more");
  add_commands(root);

  try {
    if (const std::optional<int> status =
            parse(app, static_cast<int>(separator - argv), argv, !common.program.empty()))
      return *status;
    check_outputs(files, common);
    return chosen();
  } catch (const Error& error) {
    warn(error.what());
    return error.status() == TW_INVALID_ARGUMENT ? kBadUsage : kFailed;
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::broken_pipe) return 128 + SIGPIPE;  // the reader has had enough
    warn(error.what());
  } catch (const std::bad_alloc&) {
    warn("there is not enough memory");
  } catch (const std::exception& error) {
    warn(error.what());
  }
  return kFailed;
}

}  // namespace tw::cli
