// No slip on the command line, and no failed write, costs a file.
#include "shell.hpp"
#include "system/output_file.hpp"

namespace tw::test {
namespace {

using Outputs = CommandLine;

TEST_F(Outputs, NeverReplaceAStoreOrAnInput) {
  ASSERT_EQ(type("cp s.db other.db && echo cut > cut.db && ln -s in.csv soft && ln in.csv hard && ln -s "
                 "new.db ahead && "
                 "ln -s . here && mkdir yaml && tilewright store export yaml/a.yaml")
                .status,
            0);
  const auto before = files();
  for (const auto& [line, message] : std::map<std::string, std::string>{
           {"store list --json s.db --store s.db", "is the store itself"},
           {"store check --json here/cut.db --store cut.db", "is the store itself"},
           {"store list --json s.db-journal", "is the store itself"},
           {"tune in.csv --json ahead --store new.db", "is the store itself"},
           {"build out --store yaml --json yaml/a.yaml", "is the store itself"},
           {"store export other.db", "is a store"},
           {"devices --json other.db", "is a store"},
           {"profile --trace other.db -- true", "is a store"},
           {"shapes --json in.csv in.csv", "is an input"},
           {"shapes --json in.csv - < in.csv", "is an input"},
           {"explain in.csv --json soft", "is an input"},
           {"bench soft --html hard", "is an input"},
           {"tune in.csv --json yaml/../in.csv", "is an input"},
           {"store import yaml --json yaml/a.yaml", "is an input"},
           {"store merge cut.db --json cut.db", "is an input"},
           {"shapes --json in.csv soft.csv", "looks like an input"},
           {"bench --html in.csv", "looks like an input"},
           {"store list --json yaml/a.yaml", "looks like an input"},
           {"run --json in.csv -- cat in.csv", "on the program's command line"},
           {"tune --save-shapes in.csv -- dd if=in.csv", "on the program's command line"},
           {"bench in.csv --json r --html ./r", "a file each"},
           {"bench in.csv --json absent/r.json", "cannot write absent/r.json: No such file"},
           {"shapes in.csv --json yaml", "Is a directory"},
           {"store export yaml/a.yaml --store typo.db", "there is no store typo.db"}}) {
    expect("tilewright " + line, 2, message);
    ASSERT_EQ(files(), before) << line;
  }
}

TEST_F(Outputs, NeverMeetTheCallLog) {
  expect("TILEWRIGHT_LOG=s.db tilewright run -- true", 2, "TILEWRIGHT_LOG names the store itself");
  expect("cp s.db other.db && TILEWRIGHT_LOG=other.db tilewright run -- true", 2, "which is a store");
  expect("TILEWRIGHT_LOG=calls tilewright run --json calls -- true", 2, "a file each");
}

TEST_F(Outputs, KeepTheOldFileWhenTheDiskIsFullOrTheCommandFails) {
  folder_.write("old", "good");
  const auto before = files();
  // Messages go through a pipe, which the limit on a file's size does not bind.
  for (const std::string line : {"store export old", "shapes in.csv --json old", "store list --json old"})
    expect("set -o pipefail; (ulimit -f 0; tilewright " + line + ") 2>&1 | cat >&2", 1,
           "cannot write old: File too large");
  expect("tilewright run --json old -- ./absent", 2, "cannot run ./absent");
  expect("tilewright profile --trace old -- ./absent", 2, "cannot run ./absent");
  EXPECT_EQ(files(), before);
  expect("tilewright tune --save-shapes old -- true", 1, "no matrix calls");
  EXPECT_EQ(files()["old"], "good");
}

TEST_F(Outputs, AFailedWriteToStandardOutputIsAnError) {
  for (const std::string line :
       {"shapes in.csv", "shapes in.csv --json -", "store list", "store export", "--help", "--version"}) {
    expect("tilewright " + line + " >/dev/full", 1, "cannot write to standard output: No space left");
    expect("tilewright " + line + " >&-", 1, "cannot write to standard output");
  }
  expect("tilewright shapes in.csv --json /dev/full", 1, "cannot write /dev/full: No space left");
}

TEST_F(Outputs, AReaderThatLeavesEndsTheCommandQuietly) {
  const Outcome outcome =
      type("set -o pipefail; (echo m,n,k; seq -f %g,1,1 9000) | tilewright shapes - | head -1");
  EXPECT_EQ(outcome.status, 141);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Outputs, KeepLinksPermissionsAndOpenStreams) {
  const Outcome outcome = type(
      "echo old > real && chmod 640 real && ln -s real link && tilewright store export link && "
      "echo first > log && tilewright store export /dev/stdout >> log && "
      "readlink link && stat -c %a real && tilewright store export >(head -1) | cat");
  EXPECT_EQ(outcome.out, "real\n640\ntilewright_store: 1\n") << outcome.err;
  EXPECT_TRUE(files()["real"].starts_with("tilewright_store: 1"));
  EXPECT_EQ(files()["log"], "first\n" + files()["real"]);
}

TEST_F(Outputs, AnUnfinishedFileLeavesNothingBehind) {
  const auto before = files();
  {
    OutputFile file(folder_.path() / "in.csv");
    file.write("half");
    file.close();
  }
  EXPECT_EQ(files(), before);
}

}  // namespace
}  // namespace tw::test
