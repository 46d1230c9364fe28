// A program that finds its routines with `dlsym` is reached, and gets the answers that it gets alone.

#include <dlfcn.h>
#include <gmock/gmock.h>

#include "blas/core/host_setting.hpp"
#include "forwarding/workshop.hpp"

namespace tw::test {
namespace {

class Lookups : public Workshop {
 protected:
  void SetUp() override {
    blas("one");
    blas("two");
  }

  void asker(const std::string& name, const std::string& options = "") const {
    link("lib" + name + ".so", "asker.c", "-shared -fPIC -ldl " + options);
  }

  /// Alone and behind the drop-ins, which see `calls` calls. The user preloads `before` and `after` ours.
  void expect_answers(const std::string& steps, const std::string& expected, int calls,
                      const std::string& before = "", const std::string& after = "") const {
    SCOPED_TRACE(steps);
    EXPECT_EQ(run(steps, {{"LD_PRELOAD", before + ':' + after}, {"ASAN_OPTIONS", kAnyOrder}}), expected)
        << "alone";
    Variables variables = preloaded();
    variables["LD_PRELOAD"] = before + ':' + variables["LD_PRELOAD"] + after;
    variables["TILEWRIGHT_LOG"] = folder_.write("log", "");
    EXPECT_EQ(run(steps, variables), expected);
    EXPECT_EQ(std::stoi(shell("wc -l < log").out), calls);
  }

  static constexpr const char* kAnyOrder = "verify_asan_link_order=0";
};

TEST_F(Lookups, EachHandleLeadsToItsOwnLibrary) {
  user("a", "-ltwo");
  expect_answers("global libone.so local liba.so ask liba.so ask libone.so ask libtwo.so",
                 "libtwo.so two libone.so one libtwo.so two", 3);
  expect_answers("local libone.so name dgemm_ ask libone.so name cblas_dasum ask libone.so",
                 "missing libone.so", 0);
}

TEST_F(Lookups, TheGlobalScopeHasOnlyWhatTheProgramHasLoaded) {
  const std::string ask = " ask default ask program ask next ";
  expect_answers("local libone.so" + ask + "global libtwo.so" + ask,
                 "missing missing missing libtwo.so two libtwo.so two libtwo.so two", 3);
}

TEST_F(Lookups, APlugInSeesItsOwnScope) {
  asker("a", "-lone");
  const std::string ask = " ask default ask next ask program ";
  expect_answers("local liba.so asker liba.so" + ask + "name cblas_dasum" + ask,
                 "libone.so one libone.so one missing libone.so libone.so missing", 1);
  asker("b");
  user("root", "-lb -ltwo");
  expect_answers("local libb.so asker libb.so ask default local libroot.so ask default",
                 "missing libtwo.so two", 1);
}

TEST_F(Lookups, AVersionIsKept) {
  blas("one", "-DOLD_VERSION='\"V1\"'" + versions("V1 {}; V2 { global: cblas_dgemm; } V1;"));
  expect_answers(
      "global libone.so version V1 ask libone.so version V2 ask libone.so ask default version V3 "
      "ask libone.so",
      "libone.so old libone.so one libone.so one missing", 2);
}

TEST_F(Lookups, ALibraryCanBeUnloadedAndReplaced) {
  blas("wide", "-DWIDE");
  shell("mv libwide.so rebuilt.so");
  EXPECT_EQ(run("local libone.so ask libone.so close libone.so mapped libone.so replace libone.so "
                "local libone.so lda 4294967297 ask libone.so",
                preloaded()),
            "libone.so one libone.so wide lda 4294967297");
  expect_answers("global libtwo.so ask default close libtwo.so mapped libtwo.so", "libtwo.so two libtwo.so",
                 1);
}

TEST_F(Lookups, LookingUpAloneLoadsNothing) {
  EXPECT_EQ(run("global libone.so look-up cblas_dgemm mapped engine ask default mapped engine", preloaded()),
            "libone.so one engine");
}

// As Julia does. A win over one library must not count once the program has chosen another.
TEST_F(Lookups, ATrampolinesCallsCountOnceAndUnderTheLibraryBehindIt) {
  link("libtrampoline.so", "trampoline.c", "-shared -fPIC -ldl -lone");
  expect_answers("local libtrampoline.so ask libtrampoline.so", "libtrampoline.so one", 1);
  const auto setting_of = [&](const std::string& name) {
    const std::string library = folder_.path() / name;
    void* const handle = dlopen(library.c_str(), RTLD_NOW);
    return dropin::HostSetting(dlsym(handle, "cblas_dgemm")).library;
  };
  EXPECT_EQ(setting_of("libtrampoline.so"), setting_of("libone.so"));
}

TEST_F(Lookups, AnotherHookOnEitherSideKeepsItsCalls) {
  asker("hook", "-DHOOK -Wl,--hash-style=sysv");
  if (*SANITIZERS != '\0') GTEST_SKIP() << "such a hook does not survive a sanitizer's start";
  const std::string steps = "local libone.so ask libone.so name cblas_dasum ask libone.so";
  EXPECT_EQ(run(steps, {{"LD_PRELOAD", preloaded()["LD_PRELOAD"] + "libhook.so"}}),
            "libone.so hooked one hooked hooked libone.so");  // we, too, ask for cblas_dasum
  expect_answers(steps, "libone.so one hooked hooked libone.so", 0, "libhook.so");
}

TEST_F(Lookups, ASanitizerStartsBehindOurHook) {
  if (*SANITIZERS != '\0') GTEST_SKIP() << "every test here has one";
  for (const char* options : {"-fsanitize=address", "-fsanitize=address -static-libasan"}) {
    program(options + std::string(" -O0"));
    Variables variables = preloaded();
    variables["ASAN_OPTIONS"] = kAnyOrder;
    EXPECT_EQ(run("local libone.so ask libone.so", variables), "libone.so one");
  }
}

}  // namespace
}  // namespace tw::test
