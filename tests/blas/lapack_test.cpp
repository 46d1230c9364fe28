// Cholesky and LU on host memory. netlib_test.cpp has netlib's own tests of them.

#include "host_lapack.hpp"
#include "store/store.hpp"

namespace tw::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class HostLapackSlow : public HostLapackTest {
 protected:
  HostLapackSlow() : HostLapackTest("lapack_subject") {}
};

TEST_F(HostLapackSlow, WritesWhatTheReferenceDoesAndLogsADriverAsItsParts) {
  const LoggedRun regular = expect_as_in_the_reference("regular");
  EXPECT_EQ(operations_in(regular.taken),
            "getrf getrs getrf getri getrs potrf potrs potrs potrf potrs potrs ");
  EXPECT_THAT(regular.forwarded, IsEmpty());

  const LoggedRun failures = expect_as_in_the_reference("failures");
  EXPECT_THAT(failures.out, testing::EndsWith("2 -99 1 99 ; 1 2 3 99 ; 2 ; "));
  EXPECT_THAT(failures.forwarded, IsEmpty());
}

// The reference's DGESV calls DGETRF and BLAS through the drop-in, and none of that is the program's.
TEST_F(HostLapackSlow, LeavesInfinitiesAndStrangePivotsToTheHost) {
  const LoggedRun result = expect_as_in_the_reference("for_the_host");
  EXPECT_THAT(result.taken, IsEmpty());
  EXPECT_THAT(result.forwarded,
              ElementsAre(HasSubstr("not finite"), HasSubstr("not finite"), HasSubstr("its pivots")));
}

TEST_F(HostLapackSlow, GivesLapacksErrorsAndWorkspaceSizes) {
  EXPECT_THAT(
      expect_as_in_the_reference("nothing").out,
      testing::StartsWith("DPOTRF 1; -1 ; DGETRF 4; -4 ; DGETRI 6; -6 ; 0 ; 1 4 2 99 1.5 2 3 99 3 8 6 99 ;"));
}

TEST_F(HostLapackSlow, CountsAndLogsASmallCallEachTimeThatItIsRepeated) {
  const LoggedRun result = run("repeated", {}, {"run", "--"});
  EXPECT_THAT(result.out,
              AllOf(HasSubstr("-1 ; 2 ; "), testing::EndsWith("2 1 6 99 -99 2 5 99 -99 -99 26 99 ; ")));
  ASSERT_EQ(operations_in(result.forwarded), "getrf getrs getrf getrs getrf getrs potrf potrf potrf ");
  for (const int line : {2, 3, 4, 5}) EXPECT_EQ(result.forwarded[line], result.forwarded[line % 2]);
  EXPECT_EQ(result.forwarded[7], result.forwarded[6]);
  EXPECT_THAT(result.forwarded[8], HasSubstr("\"n\":2"));
  EXPECT_THAT(result.err, HasSubstr("9 forwarded"));
}

TEST_F(HostLapackSlow, NeedsNoLibraryAndTakesWideIntegers) {
  EXPECT_EQ(run("alone", {}).out, "DGESV  7; -7 ; 3 2 ; 2 2 ; 0 ; 2 0 ; 0 0.25 0.5 0 ; ");
}

TEST_F(HostLapackSlow, HasTheHostTakeOverFromAFailingDevice) {
  const LoggedRun result =
      expect_as_in_the_reference("regular", with_faulty_device({{"LAUNCHES_LEFT", "1"}}));
  EXPECT_THAT(result.err, HasSubstr("takes over"));
}

TEST_F(HostLapackSlow, KeepsWithinTheLimitOnMemory) {
  EXPECT_THAT(expect_as_in_the_reference("large", {{"TILEWRIGHT_BLAS_MEMORY_MB", "1"}}).forwarded,
              ElementsAre(HasSubstr("1 MiB"), HasSubstr("1 MiB")));
}

TEST_F(HostLapackSlow, TakesADriverOnlyOnAWinOverItsLapackAndTheBlasBeneath) {
  const TemporaryFolder folder;
  Store store(folder.path() / "store.db");
  const std::vector<std::string> under_run = {"run", "--store", store.path(), "--"};
  EXPECT_EQ(operations_in(run("large", {}, under_run).forwarded), "getrf getrs ");

  const Json tuned = Json::parse(
      run("large", {}, {"tune", "--candidates", "1", "--store", store.path(), "--json", "-", "--"}).out);
  ASSERT_EQ(tuned.at("results").size(), 2);
  EXPECT_EQ(tuned.at("host_calls").at(0).at("op"), "gesv");
  WinnerRecord record = store.winners_under("host/").at(0);
  EXPECT_THAT(record.device, testing::ContainsRegex("/liblapack.* on libblas"));

  record.vendor_us = 10 * record.us;  // timings on a busy machine settle nothing
  store.set_winner(record);
  const LoggedRun won = run("large", {}, under_run);
  EXPECT_EQ(won.out, "3 1 ; ");
  EXPECT_EQ(operations_in(won.taken), "getrf getrs ");
  EXPECT_THAT(won.taken, Each(HasSubstr("\"reason\":\"tuned")));

  const std::string on_openblas = SYSTEM_LIBRARIES "/lapack:" SYSTEM_LIBRARIES "/openblas-pthread";
  EXPECT_THAT(run("large", {{"LD_LIBRARY_PATH", on_openblas}}, under_run).taken, IsEmpty());
}

}  // namespace
}  // namespace tw::test
