#pragma once

#include <set>

#include "cli/program.hpp"
#include "problem/arithmetic.hpp"
#include "profile/json_text.hpp"
#include "profile/record.hpp"
#include "system/output_file.hpp"

// What the files of the `profile` command share.
namespace tw::cli {

struct ProfileOptions {
  std::string json;
  std::string trace;
  bool calls = false;
  bool disassemble = false;
  bool instructions = false;
  bool sample = false;
  bool list_metrics = false;
  bool no_drop_ins = false;
  std::vector<std::string> metrics;
  std::string openmp = "auto";
};

/// Throws an Error where it is missing.
std::filesystem::path collector_library();

/// Sets the variables that make each runtime load the collectors, and those write into `folder`.
void attach_collectors(Program& program, const ProfileOptions& options, const std::filesystem::path& folder,
                       std::set<std::string>& notices);

/// Unless `whole`, a ranked table keeps its first rows, and a long name its start. Empty for an empty
/// section.
std::string section_text(const profile::Section& section, bool whole);
/// With control characters spelled out, so that a name cannot drive the terminal.
std::string printable(std::string_view text);

/// Writes one JSON object a member at a time, and a list a row at a time.
class JsonReport {
 public:
  explicit JsonReport(const std::string& path) : file_(path) {}

  void add(const std::string& key, const profile::Cell& value);
  void add(const profile::Section& section);
  void begin_list(const std::string& key);
  void add_item(const profile::Cell& value);
  void add_row(const std::vector<std::string>& columns, const std::vector<profile::Cell>& row);
  void finish();

 private:
  void begin_member(const std::string& key);
  void begin_item();

  OutputFile file_;
  bool has_members_ = false;
  bool is_in_list_ = false;
  bool has_items_ = false;
};

/// `devices --watch`. Returns false at once where there is nothing to watch.
bool watch_devices(double seconds, std::optional<Index> count, const std::string& json_path);

}  // namespace tw::cli
