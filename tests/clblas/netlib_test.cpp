// netlib's testers of levels 1 and 2, from Debian's libblas-test, on libclBLAS.so.2.

#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "support/logged_run.hpp"

namespace tw::test {
namespace {

const std::filesystem::path kTesters = SYSTEM_LIBRARIES "/blas";

std::size_t count_in(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return std::distance(std::sregex_iterator(text.begin(), text.end(), expression), {});
}

/// The testers' exit status says nothing, and their report goes to a file or to standard output.
std::string report_of(const std::string& level, const std::string& type, std::size_t operations) {
  const TemporaryFolder folder;
  const std::string input = level == "1" ? "/dev/null" : (kTesters / (type + "blat2.in")).string();
  const LoggedRun run = run_logged(
      {"sh", "-c", R"(cd "$1" && exec "$2" <"$3")", "sh", folder.path(), kTesters / ("xblat" + level + type),
       input},
      {{"LD_PRELOAD", build_folder() / "lib" / "libnetlib_adapter.so"}, {"LD_LIBRARY_PATH", kTesters}});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.forwarded, testing::IsEmpty());
  std::set<std::string> seen;
  for (const std::string& line : run.taken) seen.insert(line.substr(0, line.find("\"type\"")));
  EXPECT_EQ(seen.size(), operations);
  return level == "1" ? run.out : read_file(folder.path() / (type + "blat2.out"));
}

void expect_testers_to_pass(const std::string& type) {
  if (!exists(kTesters / ("xblat2" + type))) GTEST_SKIP() << "libblas-test is not installed";
  const bool is_real = type == "s" || type == "d";
  const std::string level1 = report_of("1", type, is_real ? 12 : 9);
  EXPECT_EQ(count_in(level1, "----- PASS -----"), is_real ? 13 : 10) << level1;
  const std::size_t routines = is_real ? 16 : 17;
  const std::string level2 = report_of("2", type, routines);
  EXPECT_THAT(level1 + level2, testing::Not(testing::ContainsRegex("FAIL|FATAL|SUSPECT|NOT DETECTED")));
  EXPECT_EQ(count_in(level2, "PASSED THE TESTS OF ERROR-EXITS"), routines) << level2;
  EXPECT_EQ(count_in(level2, "PASSED THE COMPUTATIONAL TESTS"), routines) << level2;
}

TEST(NetlibOnClblas, SlowPassesInS) { expect_testers_to_pass("s"); }
TEST(NetlibOnClblas, ThoroughPassesInD) { expect_testers_to_pass("d"); }
TEST(NetlibOnClblas, ThoroughPassesInC) { expect_testers_to_pass("c"); }
TEST(NetlibOnClblas, ThoroughPassesInZ) { expect_testers_to_pass("z"); }

}  // namespace
}  // namespace tw::test
