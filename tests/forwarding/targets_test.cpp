// A forwarded call reaches exactly the function that its caller would have reached.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "forwarding/workshop.hpp"

namespace tw::test {
namespace {

class Forwarding : public Workshop {
 protected:
  /// Alone, and behind the fronts. Where they take all that they can, OpenBLAS's own kind of transpose still
  /// has to be forwarded.
  void expect_reached(
      const std::string& steps, const std::string& expected,
      const std::function<void()>& prepare = [] {}) const {
    prepare();
    EXPECT_EQ(run(steps, {}), expected) << "alone";
    prepare();
    EXPECT_EQ(run(steps, preloaded()), expected);
    prepare();
    EXPECT_EQ(run("transpose 114 " + steps, preloaded("never")), expected);
  }

  void two_users_of_two_libraries(const std::string& options = "") const {
    blas("one");
    blas("two");
    user("a", "-lone " + options);
    user("b", "-ltwo " + options);
  }

  void two_users_of_two_versions(const std::string& options_of_a, const std::string& options_of_b) const {
    blas("v12", versions("V12 { global: *; };"));
    blas("v13", versions("V13 { global: *; };"));
    user("a", "-lv12 " + options_of_a);
    user("b", "-lv13 " + options_of_b);
  }
};

TEST_F(Forwarding, FollowsEachPlugInToItsOwnLibraryHoweverItCalls) {
  for (const char* options : {"", "-fno-plt", "-DPOINTER", "-fno-optimize-sibling-calls"}) {
    SCOPED_TRACE(options);
    two_users_of_two_libraries(options);
    expect_reached("local liba.so local libb.so call libb.so call liba.so call libb.so", "two one two");
    expect_reached("lazy liba.so lazy libb.so call libb.so call liba.so", "two one");
  }
}

TEST_F(Forwarding, SeesTheGlobalScopeAsItWasWhenTheCallWasBound) {
  two_users_of_two_libraries();
  expect_reached("global libtwo.so local liba.so call liba.so", "two");
  expect_reached("local liba.so global libtwo.so call liba.so", "one");
  expect_reached("lazy liba.so global libtwo.so call liba.so", "two");
  expect_reached("local liba.so global libtwo.so symbol cblas_dgemm", "two");
}

TEST_F(Forwarding, SearchesTheScopeOfWhatLoadedTheCaller) {
  two_users_of_two_libraries();
  user("root", "-DCALL=unused -la -ltwo");
  expect_reached("local libroot.so call liba.so", "two");
}

TEST_F(Forwarding, KeepsToTheVersionThatAPlugInWasLinkedTo) {
  two_users_of_two_versions("", "");
  expect_reached("global libv13.so local liba.so local libb.so call liba.so call libb.so", "v12 v13");
  blas("tracer");
  expect_reached("global libtracer.so local liba.so call liba.so", "tracer");
}

TEST_F(Forwarding, TakesAHandleOnlyToTheCublasThatMadeIt) {
  if (!exists(build_folder() / "lib/libtilewright_cublas.so")) GTEST_SKIP() << "there is no cuBLAS drop-in";
  for (const std::string release : {"12", "13"}) {
    link("libcublas" + release + ".so", "cublas.c",
         "-shared -fPIC -DNAME='\"" + release + "\"'" +
             versions("libcublas.so." + release + " { global: *; };"));
    link("libuser" + release + ".so", "cublas.c", "-shared -fPIC -DUSER -lcublas" + release);
  }
  expect_reached(
      "global libuser13.so call libuser13.so local libuser12.so call libuser12.so call libuser13.so",
      "13 12 13");
}

TEST_F(Forwarding, KeepsToVersionsAmongTheProgramsOwnLibraries) {
  for (const std::string binding : {"-Wl,-z,now", "-Wl,-z,lazy"}) {
    two_users_of_two_versions("-DCALL=call_a " + binding, "-DCALL=call_b " + binding);
    program("-la -lb");
    expect_reached("symbol call_b symbol call_a symbol call_b", "v13 v12 v13");
  }
}

TEST_F(Forwarding, LetsAProgramForkWhileAnotherThreadCalls) {
  if (*SANITIZERS != '\0') GTEST_SKIP() << "the sanitizers need their own dl_iterate_phdr";
  blas("one");
  user("a", "");
  link("program", "forker.c", "-rdynamic -ldl -pthread");
  run("", preloaded());
}

TEST_F(Forwarding, LeavesAWeakReferenceNullInAProgramWithNoBlas) {
  blas("one");
  link("liba.so", "optional_blas.c", "-shared -fPIC");
  program("-la");
  expect_reached("symbol probe", "absent");
  program("-la -lone");
  expect_reached("symbol probe", "present");
}

TEST_F(Forwarding, ReturnsTheZeroThatARoutineFromF2cDoes) {
  link("libone.so", "f2c.c", "-shared -fPIC");
  link("liba.so", "f2c.c", "-shared -fPIC -DUSER -lone");
  EXPECT_EQ(run("local liba.so call liba.so", {}), "0 0");
  EXPECT_EQ(run("local liba.so call liba.so", preloaded()), "0 0");
}

TEST_F(Forwarding, GivesAnOldCallerTheOldVersion) {
  blas("one");
  user("a", "-lone");
  blas("one", "-DOLD_VERSION='\"V1\"'" + versions("V1 {}; V2 { global: cblas_dgemm; } V1;"));
  user("b", "-lone");
  expect_reached("local liba.so local libb.so call liba.so call libb.so", "old one");
}

TEST_F(Forwarding, ReachesTheNewCodeOfALibraryThatIsLoadedAgain) {
  user("a", "");
  const auto rebuild = [&] {
    blas("two");
    blas("one");
    shell("mv libtwo.so rebuilt.so");
  };
  rebuild();
  user("b", "-lone");
  for (const char* scope : {"local", "global"}) {
    expect_reached(fmt::format("{0} libb.so call libb.so close libb.so mapped libone.so replace libone.so "
                               "{0} libb.so call libb.so",
                               scope),
                   "one two", rebuild);
  }
  const std::string use = "global libone.so local liba.so call liba.so ";
  expect_reached(use + "close liba.so close libone.so replace libone.so " + use, "one two", rebuild);
}

TEST_F(Forwarding, OutlivesTheClosingOfALibraryThatACallerIsBoundTo) {
  blas("one");
  user("a", "");
  expect_reached("global libone.so local liba.so call liba.so close libone.so call liba.so", "one one");
  expect_reached("global libone.so local liba.so close libone.so call liba.so", "one");
}

TEST_F(Forwarding, PassesOverAFrontThatTheCallerIsLinkedTo) {
  blas("one");
  blas("two");
  user("a", (build_folder() / "lib/libtilewright_blas.so").string() + " -lone -Wl,-rpath," +
                (build_folder() / "lib").string());
  expect_reached("local libtwo.so local liba.so call liba.so", "one");
}

TEST_F(Forwarding, GoesOnWhenTheStubsHaveRunOut) {
  two_users_of_two_libraries("-fno-optimize-sibling-calls");
  EXPECT_EQ(run("look-up cblas_dgemm local liba.so local libb.so call libb.so call liba.so",
                {{"LD_PRELOAD", build_folder() / "lib/libtilewright_blas.so"}}),
            "two one");
}

TEST_F(Forwarding, ReadsWideIntegersUnderThePlainNames) {
  blas("wide", "-DWIDE");
  user("a", "-lwide");
  for (const char* forwarding : {"auto", "never"})
    EXPECT_EQ(run("local liba.so lda 4294967297 call liba.so", preloaded(forwarding)), "wide lda 4294967297");
}

TEST_F(Forwarding, ServesThreadsThatStartTogetherOnSmallStacks) {
  two_users_of_two_libraries();
  expect_reached("lazy liba.so threads liba.so", "one one one one one one one one");
}

TEST_F(Forwarding, LetsAThreadBeCancelledInsideTheRealLibrary) {
  blas("one", "-DWAITS");
  user("a", "-lone");
  expect_reached("local liba.so cancel liba.so", "one cancelled");
}

TEST_F(Forwarding, KeepsALogFromEndingAProgramUnderALimitOnFiles) {
  two_users_of_two_libraries();
  program();
  folder_.write("log", std::string(4096, '\n'));
  const Outcome outcome =
      shell(R"(ulimit -f 1 && "$TILEWRIGHT" run -- ./program local ./liba.so call ./liba.so)",
            {{"TILEWRIGHT", build_folder() / "bin/tilewright"}, {"TILEWRIGHT_LOG", "log"}});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "> one ");
}

TEST_F(Forwarding, IsSummedUpByCause) {
  if (!exists(build_folder() / "lib/libtilewright_cublas.so")) GTEST_SKIP() << "there is no cuBLAS drop-in";
  link("libcublas.so", "cublas.c", R"(-shared -fPIC -DNAME='""')");
  link("liba.so", "cublas.c", "-shared -fPIC -DUSER -DALSO_EMPTY -lcublas");
  program();
  const Outcome outcome =
      shell(R"("$TILEWRIGHT" run -- ./program local ./liba.so call ./liba.so)",
            {{"TILEWRIGHT", build_folder() / "bin/tilewright"}, {"TILEWRIGHT_FORWARD", "always"}});
  EXPECT_THAT(outcome.err,
              testing::ContainsRegex("0 calls taken, 4 forwarded.*"
                                     "2 +cuBLAS +forwarded: [a-z ]+ not serve: nothing to multiply\n"
                                     " +1 +cuBLAS +forwarded: [a-z ]+ not serve\n"));
}

TEST_F(Forwarding, NeedsNoEngine) {
  two_users_of_two_libraries();
  program();
  copy_file(build_folder() / "lib/libtilewright_blas.so", folder_.path() / "front.so");
  const Outcome outcome =
      shell("LD_PRELOAD=./front.so ./program local ./liba.so local ./libb.so call ./libb.so call ./liba.so");
  EXPECT_EQ(outcome.out, "> two one ");
  EXPECT_THAT(outcome.err, testing::HasSubstr("cannot load libtilewright_engine.so"));
}

}  // namespace
}  // namespace tw::test
