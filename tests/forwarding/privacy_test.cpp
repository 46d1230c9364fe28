// What is loaded into a program brings no libraries along, and exports only what it serves.

#include <gmock/gmock.h>

#include "forwarding/workshop.hpp"

namespace tw::test {
namespace {

using testing::Each;
using testing::MatchesRegex;

class Privacy : public Workshop {
 protected:
  void SetUp() override {
    if (!std::string_view(SANITIZERS).empty()) GTEST_SKIP() << "the sanitizers bring libraries of their own";
  }

  std::vector<std::string> lines_of(const std::string& command, const std::filesystem::path& library) const {
    const std::string text = shell(command, {{"LIBRARY", library}}).out;
    const std::vector<std::string_view> lines = split(trimmed(text), '\n');
    return {lines.begin(), lines.end()};
  }

  void expect_only(const std::string& name, const std::string& needed, const std::string& exported) const {
    const std::filesystem::path library = build_folder() / "lib" / name;
    if (!exists(library)) return;
    SCOPED_TRACE(name);
    EXPECT_THAT(lines_of(R"(objdump -p "$LIBRARY" | awk '/NEEDED/ { print $2 }')", library),
                Each(MatchesRegex(needed)));
    EXPECT_THAT(lines_of(R"(nm -D --defined-only "$LIBRARY" | awk '{ print $3 }')", library),
                Each(MatchesRegex(exported)));
  }
};

TEST_F(Privacy, WhatIsPreloadedNeedsOnlyLibc) {
  const std::string libc = "lib(c|dl)\\.so.*";
  expect_only("libtilewright_blas.so", libc, "(scipy_)?(cblas_)?[sdcz][a-z2]{4,5}_?(64_)?|RowMajorStrg");
  expect_only("libtilewright_cublas.so", libc, "(cublas|cusolverDn).*");
  expect_only("libtilewright_opencl.so", libc, "(clblas|CLBlast).*");
  expect_only("libtilewright_dlsym.so", libc + "|ld-linux.*", "dl(sym|vsym|addr|addr1)");
  expect_only("libclBLAS.so.2", libc, "clblas.*");
  expect_only("libtilewright_profile_preload.so", libc, "zeInit.*");
}

TEST_F(Privacy, WhatIsLoadedLaterNeedsOnlyTheCLibrarysParts) {
  const std::string glibc = "lib(c|m|dl|pthread)\\.so.*|ld-linux.*";
  expect_only("libtilewright_engine.so", glibc, "tw_engine_.*");
  expect_only("libtilewright_python.so", glibc, "tw_python_.*");
  expect_only("libtilewright_profile.so", glibc,
              "cl(GetLayerInfo|InitLayer)|InitializeInjection.*|ompt_start_tool|__itt_.*|tw_profile_.*");
}

// As with pip's SQLite and OpenCL loader, and conda's C++ library.
TEST_F(Privacy, AProgramGetsItsOwnLibrariesBeforeAndAfterACall) {
  blas("one");
  user("a", "-lone");
  const std::string check =
      " mapped libsqlite3 mapped libOpenCL mapped libstdc++ mapped libgcc_s mapped libfmt ";
  EXPECT_EQ(run(check + "mapped engine local liba.so call liba.so" + check, preloaded()), "one");
}

}  // namespace
}  // namespace tw::test
