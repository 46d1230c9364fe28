#pragma once

#include "problem/columns.hpp"
#include "store/store.hpp"
#include "support/support.hpp"

namespace tw::test {

/// Types command lines in a folder that holds `in.csv` and the default store, `s.db`, with one winner.
class CommandLine : public testing::Test {
 protected:
  void SetUp() override {
    folder_.write("in.csv", "m,n,k\n1,2,3\n");
    Store(folder_.path() / "s.db")
        .set_winner({"cuda/Absent/1", to_key(normalized({.m = 1, .n = 2, .k = 3})), "tiled"});
  }

  Outcome type(const std::string& line) const {
    return run_program(
        {"bash", "-c", "cd \"$0\" && PATH=\"$1:$PATH\" && " + line, folder_.path(), build_folder() / "bin"},
        {{"TILEWRIGHT_STORE", folder_.path() / "s.db"}});
  }

  void expect(const std::string& line, int status, const std::string& message) const {
    const Outcome outcome = type(line);
    EXPECT_EQ(outcome.status, status) << line << '\n' << outcome.err;
    EXPECT_NE(outcome.err.find(message), std::string::npos) << line << '\n' << outcome.err;
  }

  /// Every file's contents, by name; of a store, their digest.
  std::map<std::string, std::string> files() const {
    std::map<std::string, std::string> all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path())) {
      if (!entry.is_regular_file()) continue;
      const std::string bytes = read_file(entry);
      all[entry.path().lexically_relative(folder_.path())] =
          bytes.starts_with("SQLite") ? digest(bytes) : bytes;
    }
    return all;
  }

  TemporaryFolder folder_;
};

}  // namespace tw::test
