#include "blas/core/tiny_calls.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "blas/core/host_call.hpp"
#include "common/call_size.hpp"
#include "common/dropin.hpp"
#include "problem/text.hpp"
#include "support/support.hpp"

namespace tw::dropin {
namespace {

using Sizes = std::array<Index, 3>;

/// Visits a grid of the first, second and third size, as far as a stub would call them tiny.
void for_each_tiny(const TinyCalls& tiny, const std::function<void(const Sizes&)>& visit) {
  Sizes sizes = {1, 1, 1};
  const std::function<void(int)> vary = [&](int which) {
    for (; sizes[0] * sizes[1] * sizes[2] <= tiny.limit; sizes[which] += 1 + sizes[which] / 4)
      which + 1 == tiny.count ? visit(sizes) : vary(which + 1);
    sizes[which] = 1;
  };
  vary(0);
}

TEST(TinyCalls, OfBlasAreTooSmallEverToBeTaken) {
  for (const Op op :
       {Op::gemm, Op::symm, Op::hemm, Op::syrk, Op::herk, Op::syr2k, Op::her2k, Op::trmm, Op::trsm}) {
    const TinyCalls tiny = tiny_calls_of(op, /*is_cblas=*/false);
    ASSERT_LT(tiny_calls_of(op, /*is_cblas=*/true).first + tiny.count - 1, 7);
    for (const char* which_side : {"L", "R"}) {
      for_each_tiny(tiny, [&](const Sizes& sizes) {
        const Index ld = std::ranges::max(sizes);
        const std::complex<double> one = 1;
        std::vector<Word> words;
        for (const Argument argument : arguments_of(op)) {
          using enum Argument;
          if (argument <= diag)
            words.emplace_back(argument == side ? which_side : argument == uplo ? "L" : "N");
          if (argument >= m && argument <= k) words.emplace_back(&sizes.at(words.size() - tiny.first));
          if (argument >= alpha) words.emplace_back(&one);
          if (argument == a || argument == b || argument == c) words.emplace_back(&ld);
        }
        const Reading reading = read_host_call({op, Type::c64, Naming::plain, false, true}, words);
        ASSERT_EQ(reading.illegal, 0);
        ASSERT_TRUE(is_too_small(reading.call.problem)) << describe(reading.call.problem);
      });
    }
  }
}

TEST(TinyCalls, OfLapackAreTooSmallEverToBeTaken) {
  using enum LapackArgument;
  for (std::size_t i = 0; i < kLapackRoutineCount; ++i) {
    const auto routine = static_cast<LapackRoutine>(i);
    const std::span<const LapackArgument> form = LapackWords(routine, Type::c64, {}).form();
    const TinyCalls tiny = tiny_calls_of(routine, form);
    int legal = 0;
    for_each_tiny(tiny, [&](Sizes sizes) {
      Index large = 1 << 20;
      std::string letters = "LNVA";
      std::vector<void*> words;
      for (const LapackArgument argument : form) {
        void* word = &large;
        if (is_letter(argument)) word = &letters[std::min(static_cast<int>(argument), 3)];
        if (argument >= m && argument <= nrhs) word = &sizes.at(words.size() - tiny.first);
        words.push_back(word);
      }
      const LapackReading reading = read_lapack_call(routine, Type::c64, true, {routine, Type::c64, words});
      if (reading.illegal != 0) return;
      ++legal;
      ASSERT_TRUE(is_too_small(reading.call.problem)) << describe(reading.call.problem);
    });
    EXPECT_GT(legal, 10) << lapack_name(routine, Type::c64);
  }
}

/// The summary of `tiny_subject` under `run`, where it prints what it prints alone.
nlohmann::json summary_of(const std::vector<std::string>& arguments,
                          const std::map<std::string, std::string>& variables = {}) {
  std::vector<std::string> subject = {test::build_folder() / "bin" / "tiny_subject"};
  subject.insert(subject.end(), arguments.begin(), arguments.end());
  const test::Outcome alone = test::run_program(subject);
  EXPECT_EQ(alone.status, 0) << alone.err;

  const test::TemporaryFolder folder;
  subject.insert(subject.begin(), {"run", "--store", folder.path() / "store.db", "--json", "-", "--"});
  const test::Outcome run = test::run_tilewright(subject, variables);
  EXPECT_THAT(run.err, testing::StartsWith(alone.out));
  return nlohmann::json::parse(run.out);
}

TEST(TinyCallsCommand, GoStraightToTheHostAfterTheFirstThousand) {
  for (const char* routine : {"dgemm", "dlsym", "cblas_dtrsm"}) {
    const nlohmann::json summary = summary_of({routine, "100", "100", "100"});
    EXPECT_EQ(summary["forwarded"], kCallsBeforeShortcut) << routine;
    EXPECT_EQ(summary["all_counted"], false);
  }
  EXPECT_EQ(summary_of({"dgesv", "16", "16", "0"})["forwarded"], 2 * kCallsBeforeShortcut);  // two parts each
}

TEST(TinyCallsCommand, DoNotHideALargerCallFromTheSameCaller) {
  for (const std::vector<std::string>& call : {std::vector<std::string>{"dgemm", "101", "100", "100"},
                                               {"dgemm", "100", "100", "101"},
                                               {"dlsym", "100", "101", "100"},
                                               {"dgemm", "65536", "65536", "1"},  // 0 in 32 bits
                                               {"cblas_dtrsm", "100", "101", "0"}}) {
    EXPECT_EQ(summary_of(call)["forwarded"], kCallsBeforeShortcut + 1) << testing::PrintToString(call);
  }
  EXPECT_EQ(summary_of({"dgesv", "16", "17", "0"})["forwarded"], 2 * kCallsBeforeShortcut + 2);
}

TEST(TinyCallsCommand, AreAllCountedUnderALogOrAnotherForwarding) {
  for (const auto& [variable, value] :
       {std::pair{"TILEWRIGHT_LOG", "/dev/null"}, {"TILEWRIGHT_FORWARD", "always"}}) {
    const nlohmann::json summary = summary_of({"dgemm", "3", "3", "3"}, {{variable, value}});
    EXPECT_EQ(summary["forwarded"], 1501) << variable;
    EXPECT_EQ(summary["all_counted"], true);
  }
}

TEST(TinyCallsCommand, AreAllRecordedOnlyForAListOfShapes) {
  const test::TemporaryFolder folder;
  const auto record = [&](std::vector<std::string> words) {
    words.insert(words.end(), {"--budget", "0.001", "--store", folder.path() / "store.db", "--",
                               test::build_folder() / "bin" / "tiny_subject", "dgemm", "4", "5", "6"});
    return test::run_tilewright(words).err;
  };
  EXPECT_THAT(record({"tune"}), testing::HasSubstr("recorded 1000 calls of 1 problem"));
  EXPECT_THAT(record({"tune", "--save-shapes", folder.path() / "shapes.csv"}),
              testing::HasSubstr("recorded 1501 calls of 2 problems"));
}

}  // namespace
}  // namespace tw::dropin
