// However the command is started, its program runs as it would alone, and gives it its status.
#include <fmt/core.h>

#include "shell.hpp"

namespace tw::test {
namespace {

using Programs = CommandLine;

TEST_F(Programs, KeepTheirStatusWhateverBecomesOfStandardError) {
  for (const std::string streams : {"2>&-", "2>/dev/full", "<&- >&- 2>&-", "2> >(exit)"}) {
    expect("tilewright run -- sh -c 'exit 7' " + streams, 7, "");
    expect("tilewright profile -- sh -c 'exit 7' " + streams, 7, "");
    expect("tilewright tune -- true " + streams, 1, "");
    expect("tilewright shapes absent.csv " + streams, 2, "");
  }
}

TEST_F(Programs, KeepTheirStatusWithSigchldIgnored) {
  expect("env --ignore-signal=CHLD tilewright run -- sh -c 'exit 7'", 7, "");
  expect("env --ignore-signal=CHLD tilewright profile -- sh -c 'exit 7'", 7, "");
  expect("env --ignore-signal=CHLD tilewright tune -- sh -c 'exit 7'", 1, "failed with status 7");
}

TEST_F(Programs, InheritTheSameSignalsAndDescriptors) {
  for (const std::string start : {"env ", "env --ignore-signal=CHLD,HUP,PIPE --block-signal=USR1 "}) {
    for (const std::string program :
         {"grep -E 'Sig(Ign|Blk)' /proc/self/status", "ls /proc/self/fd 2>&- 7<in.csv"})
      EXPECT_EQ(type(fmt::format("{}tilewright run -- {}", start, program)).out, type(start + program).out)
          << start << program;
  }
}

TEST_F(Programs, NeedNoFirstLineThatNamesAShell) {
  expect("echo 'exit 7' > job && chmod +x job && tilewright run -- ./job", 7, "");
}

TEST_F(Programs, ThatDieHaveTheirSignalNamed) {
  for (const std::string command : {"run", "profile", "tune"}) {
    const Outcome outcome = type("ulimit -c 0; tilewright " + command + " -- sh -c 'kill -SEGV $$'");
    EXPECT_EQ(outcome.status, command == "tune" ? 1 : 139);
    EXPECT_NE(outcome.err.find("the program was killed by SIGSEGV"), std::string::npos) << outcome.err;
    EXPECT_EQ(outcome.err.find("no matrix calls were seen"), std::string::npos) << outcome.err;
  }
}

}  // namespace
}  // namespace tw::test
