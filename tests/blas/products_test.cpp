// Gram products and batch-invariant ones, in a program that calls the host's BLAS.

#include <csignal>

#include "undisturbed.hpp"

namespace tw::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(HostProductsSlow, RunTakesEveryBatchInvariantOneHoweverSmall) {
  const LoggedRun run = run_undisturbed({"columns"}, {}, {"run", "--batch-invariant"});
  EXPECT_EQ(run.out, "same same same ");
  EXPECT_THAT(run.err, HasSubstr("3 calls taken, 0 forwarded"));
  EXPECT_THAT(run.taken, Each(HasSubstr("\"batch_invariant\":1")));
}

TEST(HostProducts, ABatchInvariantOneThatCannotBeServedEndsTheProgram) {
  const Outcome outcome =
      run_tilewright({"run", "--batch-invariant", "--", "env", "TILEWRIGHT_DEVICE=opencl:99",
                      build_folder() / "bin" / "undisturbed_subject", "columns"});
  EXPECT_EQ(outcome.status, 128 + SIGABRT);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("gemm f64 NT 40x1x700 batch_invariant=1 ldb=40 fails"));
  EXPECT_THAT(outcome.err, HasSubstr("0 calls taken, 0 forwarded, 1 failed"));
}

TEST(HostProducts, AGramProductIsLoggedAsOne) {
  const auto is_gram = HasSubstr("\"gram\":1");
  EXPECT_THAT(run_undisturbed({"columns"}, {}).forwarded, ElementsAre(Not(is_gram), Not(is_gram), is_gram));
}

}  // namespace
}  // namespace tw::test
