// QR, eigenvalues and the SVD on host memory. netlib_test.cpp has netlib's own tests of them.

#include "host_lapack.hpp"
#include "store/store.hpp"

namespace tw::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class HostOrthogonal : public HostLapackTest {
 protected:
  HostOrthogonal() : HostLapackTest("orthogonal_subject") {}

  static inline const Variables kAlone = {{"WIDE_NAMES", "1"}};
};
using HostOrthogonalSlow = HostOrthogonal;
using HostOrthogonalThorough = HostOrthogonal;

TEST_F(HostOrthogonalSlow, ServesEveryJobWithOrWithoutALibrary) {
  for (const LoggedRun& result :
       {expect_as_in_the_reference("jobs"), expect_as_in_the_reference("jobs", kAlone)}) {
    EXPECT_THAT(result.taken, SizeIs(6 + 12 + 2 * (4 + 15)));
    EXPECT_THAT(result.forwarded, IsEmpty());
    EXPECT_EQ(result.err, "");
  }
}

TEST_F(HostOrthogonalSlow, ReportsIllegalArgumentsAsTheReferenceDoes) {
  for (const Variables& variables : {Variables{}, kAlone}) {
    const LoggedRun result = expect_as_in_the_reference("illegal", variables);
    EXPECT_THAT(result.out,
                AllOf(HasSubstr("DGESDD 12; -12\n"), HasSubstr("ZUNGQR 3; -3\n"), Not(HasSubstr("written"))));
    EXPECT_THAT(result.taken, IsEmpty());
  }
}

// A launch would fail, and that would be said.
TEST_F(HostOrthogonalSlow, LeavesNanToTheHostAndSparesTheDevice) {
  const LoggedRun result = expect_as_in_the_reference("nan", with_faulty_device());
  EXPECT_THAT(result.forwarded, AllOf(SizeIs(4), Each(HasSubstr("not finite"))));
  EXPECT_THAT(result.err, Not(HasSubstr("takes over")));
}

// The workspace has the size that the query gave, and the host's LAPACK must make do with it.
TEST_F(HostOrthogonalSlow, HasTheHostTakeOverFromAHelperThatDies) {
  for (const char* launches : {"0", "30"}) {
    const LoggedRun result =
        expect_as_in_the_reference("jobs", with_faulty_device({{"DIES", "1"}, {"LAUNCHES_LEFT", launches}}));
    EXPECT_THAT(result.err, HasSubstr("the helper process has ended"));
  }
}

TEST_F(HostOrthogonalThorough, TakesAnSvdOnlyOnAWinOverTheSameDriverAndJob) {
  const TemporaryFolder folder;
  Store store(folder.path() / "store.db");
  const std::vector<std::string> under_run = {"run", "--store", store.path(), "--"};
  EXPECT_EQ(operations_in(run("dgesvd S", {}, under_run).forwarded), "gesvd ");

  const Json tuned = Json::parse(
      run("dgesvd S", {}, {"tune", "--candidates", "1", "--store", store.path(), "--json", "-", "--"}).out);
  EXPECT_EQ(tuned.at("host_calls").at(0).at("error"), nullptr);
  WinnerRecord record = store.winners_under("host/").at(0);
  EXPECT_THAT(record.device, testing::EndsWith("/gesvd SS"));

  record.vendor_us = 10 * record.us;  // timings on a busy machine settle nothing
  store.set_winner(record);
  const LoggedRun won = run("dgesvd S", {}, under_run);
  EXPECT_EQ(won.out, reference_output("dgesvd S"));
  EXPECT_EQ(operations_in(won.taken), "gesvd ");
  for (const char* other : {"dgesdd S", "dgesvd A"}) EXPECT_THAT(run(other, {}, under_run).taken, IsEmpty());
}

}  // namespace
}  // namespace tw::test
