#pragma once

#include "cli/command.hpp"
#include "cli/program.hpp"
#include "common/tally.hpp"
#include "system/private_folder.hpp"

namespace tw::cli {

/// The user's program with every drop-in preloaded, and the tally in which its processes count their calls.
class Interception {
 public:
  /// With `--json -` as `json_path`, the program's output goes to standard error.
  Interception(const Common& common, const std::string& json_path);

  Program& program() { return program_; }
  const dropin::Tally& tally() const { return tally_; }
  /// Private, and removed with all that is in it.
  const std::filesystem::path& folder() const { return folder_.path(); }

  /// For a tally with no calls.
  std::string why_no_calls(const Ending& ending) const;

 private:
  PrivateFolder folder_;
  dropin::Tally tally_;
  Program program_;
};

/// `1 call`, `2 calls`.
std::string counted(Index count, std::string_view noun);

}  // namespace tw::cli
