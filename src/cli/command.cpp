#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw::cli {

std::string Common::device() const {
  require(devices.size() <= 1, "this command takes one --device");
  return devices.empty() ? "" : devices.front();
}

Command Command::subcommand(const std::string& name, const std::string& summary) {
  app_.require_subcommand(1);
  return {*app_.add_subcommand(name, summary)->require_subcommand(0)->footer(""), common_, chosen_};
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

Command& Command::json(std::string& path) {
  return option("--json", "FILE", path, "Write the report as JSON; - is standard output");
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
    whole.commands.push_back(Command(*command, common_, chosen_).outline());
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
  CLI::App app("Finds the fastest correct matrix kernels for your shapes on your device.", "tilewright");
  app.fallthrough()->set_version_flag("--version", "tilewright " TILEWRIGHT_VERSION);

  Common common;
  char** const separator = std::find(argv, argv + argc, std::string_view("--"));
  if (separator != argv + argc) common.program.assign(separator + 1, argv + argc);
  std::function<int()> chosen;
  Command root(app, common, chosen);
  root.list("--device", "ID", common.devices,
            "cuda:N or opencl:N (default: TILEWRIGHT_DEVICE, else a GPU, else a CPU)")
      .option("--store", "FILE", common.store,
              "The tuning store (default: TILEWRIGHT_STORE, else under the XDG data folder)")
      .flag("-v,--verbose", common.verbose, "Say more");
  add_commands(root);

  try {
    app.parse(static_cast<int>(separator - argv), argv);
    return chosen();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kDone : kBadUsage;
  } catch (const Error& error) {
    fmt::print(stderr, "tilewright: {}\n", error.what());
    return error.status() == TW_INVALID_ARGUMENT ? kBadUsage : kFailed;
  } catch (const std::exception& error) {
    fmt::print(stderr, "tilewright: {}\n", error.what());
    return kFailed;
  }
}

}  // namespace tw::cli
