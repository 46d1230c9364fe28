// A slip gets its cause, and what to type instead.
#include "shell.hpp"

namespace tw::test {
namespace {

using Messages = CommandLine;

TEST_F(Messages, NameTheCommandThatWasMeant) {
  expect("tilewright tnue in.csv", 2, "there is no command 'tnue': did you mean `tilewright tune`?");
  expect("tilewright store lsit", 2, "did you mean `tilewright store list`?");
  expect("tilewright optimise", 2,
         "there is no command 'optimise'; after `tilewright` comes one of: devices shapes");
  expect("tilewright store", 2, "name a command; after `tilewright store` comes one of: list check");
  expect("tilewright tune in.csv --bugdet 3", 2, "--bugdet\nSee `tilewright tune --help`");
  expect("tilewright run --jsno -- true", 2, "--jsno\nSee `tilewright run --help`");
}

TEST_F(Messages, SayWhereAProgramGoes) {
  for (const std::string line :
       {"tune sh x.py", "tune sh -c true", "tune /bin/sh", "run sh x.py", "profile ./solver"})
    expect("tilewright " + line, 2,
           "after two dashes: tilewright " + line.substr(0, line.find(' ')) + " -- ");
}

TEST_F(Messages, RefuseANameThatTheProjectCouldNotBeBuiltUnder) {
  for (const std::string name : {"test", "install", "dl"})
    expect("tilewright build out in.csv --name " + name, 2, "try --name " + name + "_kernels");
}

TEST_F(Messages, ListTheKindsThatPruneCouldRemove) {
  const auto before = files();
  expect("tilewright store prune --kind cuda:0", 2,
         "nothing for the device 'cuda:0'; --kind takes one of: 'cuda/Absent/1'");
  EXPECT_EQ(files(), before);
}

}  // namespace
}  // namespace tw::test
