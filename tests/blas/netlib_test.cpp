// Programs of Debian's libblas-test, liblapack-test and python3-numpy, with the drop-in preloaded.

#include <gmock/gmock.h>

#include <regex>

#include "support/logged_run.hpp"

namespace tw::test {
namespace {

const std::filesystem::path kBlasFolder = SYSTEM_LIBRARIES "/blas";
const std::filesystem::path kLapackFolder = SYSTEM_LIBRARIES "/lapack";

/// Under `run`, on the reference libraries, in `folder`. No call is forwarded by choice.
LoggedRun run_preloaded(const std::string& program, const std::string& input, const TemporaryFolder& folder) {
  LoggedRun run = run_logged({build_folder() / "bin" / "tilewright", "run", "--", "sh", "-c",
                              R"(cd "$1" && exec "$2" <"$3")", "sh", folder.path(), program, input},
                             {{"LD_LIBRARY_PATH", kBlasFolder.string() + ":" + kLapackFolder.string()},
                              {"TILEWRIGHT_FORWARD", "never"},
                              {"TILEWRIGHT_DEVICE", find_device("opencl_cpu")}});
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  return run;
}

std::vector<std::smatch> matches_in(const std::string& text, const char* pattern) {
  const std::regex expression(pattern);
  return {std::sregex_iterator(text.begin(), text.end(), expression), {}};
}

/// The testers' exit status says nothing. Each call that a report counts must be in our log.
void expect_all_passed(const std::string& report, const LoggedRun& run, std::size_t routines,
                       std::size_t layouts) {
  SCOPED_TRACE(report);
  EXPECT_THAT(report, testing::Not(testing::ContainsRegex("FAIL|FATAL|SUSPECT|NOT DETECTED")));
  EXPECT_EQ(matches_in(report, "PASSED THE TESTS OF ERROR-EXITS").size(), routines);
  const std::vector<std::smatch> passes = matches_in(report, R"(PASSED THE [A-Z -]+\( *(\d+) CALLS)");
  EXPECT_EQ(passes.size(), routines * layouts);
  std::size_t calls = 0;
  for (const std::smatch& pass : passes) calls += std::stoul(pass[1]);
  EXPECT_EQ(run.taken.size(), calls);
  EXPECT_THAT(run.forwarded, testing::IsEmpty());
}

class NetlibSlow : public testing::TestWithParam<std::string> {};

// One test for both interfaces, so that they share their kernels.
TEST_P(NetlibSlow, FortranAndCblasTestersPass) {
  const std::string& type = GetParam();
  if (!exists(kBlasFolder / ("xblat3" + type))) GTEST_SKIP() << "libblas-test is not installed";
  const std::size_t routines = type == "s" || type == "d" ? 6 : 9;
  const TemporaryFolder folder;
  const LoggedRun fortran =
      run_preloaded(kBlasFolder / ("xblat3" + type), kBlasFolder / (type + "blat3.in"), folder);
  expect_all_passed(read_file(folder.path() / (type + "blat3.out")), fortran, routines, 1);
  const LoggedRun cblas =
      run_preloaded(kBlasFolder / ("x" + type + "cblat3"), kBlasFolder / (type + "in3"), folder);
  expect_all_passed(cblas.out, cblas, routines, 2);
}

INSTANTIATE_TEST_SUITE_P(, NetlibSlow, testing::Values("d"), [](const auto& test) { return test.param; });
INSTANTIATE_TEST_SUITE_P(Thorough, NetlibSlow, testing::Values("s", "c", "z"),
                         [](const auto& test) { return test.param; });

/// netlib's own input for `xlintst`, with only the paths that match `paths`.
std::string lapack_input(const std::string& type, const std::string& paths) {
  std::string input;
  std::ifstream every_path(kLapackFolder / (type + "test.in"));
  const std::regex other_path("^[SDCZ](?!(" + paths + ") )[A-Z0-9]{2}");
  for (std::string line; std::getline(every_path, line);) {
    if (!std::regex_search(line, other_path)) input += line + '\n';
  }
  return input;
}

/// Every call of these operations must have been taken. The tester's own products overflow at times, and
/// those are the host's to compute.
void expect_all_taken(const LoggedRun& run, const std::vector<std::string>& operations) {
  for (const std::string& op : operations) {
    const auto is_its_line = [&](const std::string& line) {
      return line.find('"' + op + '"') != std::string::npos;
    };
    EXPECT_GT(std::ranges::count_if(run.taken, is_its_line), 0) << op;
    EXPECT_EQ(std::ranges::count_if(run.forwarded, is_its_line), 0) << op;
  }
  EXPECT_THAT(run.forwarded, testing::Each(testing::HasSubstr("not finite")));
}

const std::vector<std::string> kCholeskyAndLu = {"potrf", "potrs", "getrf", "getrs", "getri"};
const std::vector<std::string> kQr = {"geqrf", "orgqr"};

/// A report has a part for each path's routines, and one for its drivers.
void expect_lapack_passes(const std::string& type, const std::string& input, std::size_t parts,
                          const std::vector<std::string>& operations) {
  const TemporaryFolder folder;
  const LoggedRun run =
      run_preloaded(kLapackFolder / ("xlintst" + type), folder.write("input", input), folder);
  SCOPED_TRACE(run.out);
  EXPECT_THAT(run.out, testing::Not(testing::HasSubstr("failed")));
  EXPECT_EQ(matches_in(run.out, "passed the threshold").size(), parts);
  EXPECT_EQ(matches_in(run.out, "passed the tests of the error exits").size(), parts);
  expect_all_taken(run, operations);
}

/// `xeigtst` reports on the routines and on the drivers for each of the input's sets of block sizes.
void expect_eigenvalue_tests_pass(const std::string& type, const std::string& input, std::size_t sets,
                                  const std::string& operation) {
  const TemporaryFolder folder;
  const LoggedRun run =
      run_preloaded(kLapackFolder / ("xeigtst" + type), folder.write("input", input), folder);
  SCOPED_TRACE(run.out);
  EXPECT_THAT(run.out, testing::Not(testing::ContainsRegex("failed|returned INFO|Error code")));
  EXPECT_EQ(matches_in(run.out, "passed the threshold").size(), 2 * sets);
  EXPECT_THAT(run.out, testing::HasSubstr("passed the tests of the error exits"));
  expect_all_taken(run, {operation});
}

class Lapack : public testing::TestWithParam<std::string> {
  void SetUp() override {
    if (!exists(kLapackFolder / "xlintstd")) GTEST_SKIP() << "liblapack-test is not installed";
  }
};
using LapackSlow = Lapack;
using LapackThorough = Lapack;

// Every kind of matrix, at one order for the small kernels and one for the blocked ones.
TEST_F(LapackSlow, PassesItsGeneralAndPositivePathsAtFewerSizes) {
  expect_lapack_passes("d",
                       "Sizes, right sides, block sizes, crossovers and ranks\n"
                       "3\n0 5 50\n3\n0 5 50\n1\n2\n1\n1\n1\n1\n50\n30.0\nT\nT\nT\nDGE   11\nDPO    9\n",
                       4, kCholeskyAndLu);
}

TEST_F(LapackSlow, PassesItsQrEigenvalueAndSvdPathsAtFewerSizes) {
  expect_lapack_passes("d",
                       "Sizes, right sides, block sizes, crossovers and ranks\n"
                       "3\n0 3 10\n3\n0 3 10\n1\n2\n1\n1\n1\n1\n50\n30.0\nT\nT\nT\nDQR    8\n",
                       1, kQr);
  const std::string one_set_of_block_sizes = "1\n1\n2\n1\n";
  const std::string threshold_and_switches = "50.0\nT\nT\nT\n1\n";
  expect_eigenvalue_tests_pass(
      "d", "SEP\n3\n0 3 10\n" + one_set_of_block_sizes + threshold_and_switches + "SEP 21\n", 1, "syev");
  expect_eigenvalue_tests_pass(
      "d", "SVD\n3\n0 10 3\n3 3 10\n" + one_set_of_block_sizes + "2\n" + threshold_and_switches + "SVD 16\n",
      1, "gesvd");
}

TEST_P(LapackThorough, PassesItsGeneralAndPositivePaths) {
  const bool with_triangles = GetParam() == "d";  // which have no drivers
  expect_lapack_passes(GetParam(), lapack_input(GetParam(), with_triangles ? "GE|PO|TR" : "GE|PO"),
                       with_triangles ? 5 : 4, kCholeskyAndLu);
}

TEST_P(LapackThorough, PassesItsQrPath) {
  expect_lapack_passes(GetParam(), lapack_input(GetParam(), "QR"), 1, kQr);
}

TEST_P(LapackThorough, PassesItsSymmetricEigenvaluePath) {
  expect_eigenvalue_tests_pass(GetParam(), read_file(kLapackFolder / "sep.in"), 5, "syev");
}

// Every size and kind of matrix, with the first set of block sizes. Those only steer the host's own routines,
// and the other four sets make twenty times as many calls, nearly all of BLAS.
TEST_P(LapackThorough, PassesItsSvdPath) {
  const std::string input = std::regex_replace(read_file(kLapackFolder / "svd.in"),
                                               std::regex("\n5( +Number of parameter)"), "\n1$1");
  expect_eigenvalue_tests_pass(GetParam(), input, 1, "gesvd");
}

INSTANTIATE_TEST_SUITE_P(, LapackThorough, testing::Values("s", "d", "c", "z"),
                         [](const auto& test) { return test.param; });

TEST(NumpySlow, SolvesAndFactorsOnTheReferenceLapack) {
  constexpr const char* kPython = "/usr/bin/python3";
  if (run_program({kPython, "-c", "import numpy"}).status != 0 || !exists(kLapackFolder / "liblapack.so.3"))
    GTEST_SKIP() << "python3-numpy or liblapack3 is not installed";
  const TemporaryFolder folder;
  const LoggedRun run = run_preloaded(kPython, folder.write("script.py", R"(
import numpy as np
lower = np.tril(np.ones((12, 12)))
a = lower @ lower.T.copy()
assert (a == np.minimum.outer(range(1, 13), range(1, 13))).all()
assert np.allclose(np.linalg.cholesky(a), lower)
assert np.allclose(np.linalg.solve(a, a[:, :3]), np.eye(12, 3))
q, r = np.linalg.qr(a[:, :3], mode="complete")
assert np.allclose(q @ r, a[:, :3]) and np.allclose(q.T @ q, np.eye(12))
w, v = np.linalg.eigh(a)
assert np.allclose(v * w @ v.T, a)
assert np.allclose(np.linalg.pinv(a[:, :3]) @ a[:, :3], np.eye(3))
)"),
                                      folder);
  EXPECT_THAT(run.forwarded, testing::IsEmpty());
  expect_all_taken(run, {"gemm", "potrf", "getrf", "getrs", "geqrf", "orgqr", "syev", "gesvd"});
}

}  // namespace
}  // namespace tw::test
