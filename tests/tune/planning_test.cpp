// What the tuner decides before it runs anything, on a described H100.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "tune/agenda.hpp"
#include "tune/shortlist.hpp"

namespace tw {
namespace {

class TunePlanning : public testing::Test {
 protected:
  static Planner planner_for(const std::string& compiler) {
    return {described_device("sm_90a"), std::make_shared<Catalog>(), compiler};
  }
  std::vector<Task> tasks_of(const std::vector<Shape>& shapes) {
    return make_agenda(shapes, described_device("sm_90a"), planner_, [] { return false; }).tasks;
  }

  Planner planner_ = planner_for("compiler 1; driver 1");
  const Problem square_ = normalized({.type = Type::bf16, .m = 2048, .n = 2048, .k = 2048});
};

TEST_F(TunePlanning, TheShortlistStartsWithTheFavouriteAndSpreadsOut) {
  const std::vector<Estimate> ranking = planner_.rank(square_);
  const std::vector<Estimate> shortlist = explore(ranking, {}, 16);
  const auto variety = [](const std::vector<Estimate>& list) {
    std::set<std::tuple<const Family*, std::size_t, int>> values;
    for (std::size_t place = 0; place < 16; ++place) {
      const Candidate& candidate = list.at(place).candidate;
      for (std::size_t i = 0; i < candidate.parameters.size(); ++i)
        values.emplace(candidate.family, i, candidate.parameters[i]);
    }
    return values.size();
  };
  EXPECT_EQ(shortlist.front().candidate, ranking.front().candidate);
  EXPECT_GT(variety(shortlist), variety(ranking));
}

TEST_F(TunePlanning, RefiningFollowsMeasurementsOverTheModel) {
  const std::vector<Estimate> ranking = planner_.rank(square_);
  const Estimate& favourite = ranking.front();
  const Estimate& outsider = ranking.back();
  ASSERT_NE(favourite.candidate.family, outsider.candidate.family);
  const Candidate next =
      refine(ranking, {favourite.candidate, outsider.candidate}, {{favourite, 100}, {outsider, 10}}, 1)
          .at(0)
          .candidate;
  EXPECT_EQ(next.family, outsider.candidate.family);
  EXPECT_NE(next, outsider.candidate);
}

TEST_F(TunePlanning, AHintLeadsToItsCandidate) {
  const std::vector<Estimate> ranking = planner_.rank(square_);
  const std::string text = ranking.back().candidate.text();
  EXPECT_EQ(follow_hint(ranking, text.substr(text.find(':') + 1)).at(0).text(), text);
  EXPECT_TRUE(follow_hint(ranking, "unknown=1").empty());
}

TEST_F(TunePlanning, AFewChildrenComeBeforeTheirParent) {
  const std::vector<Task> tasks = tasks_of({{normalized({.op = Op::trsm, .m = 16384, .n = 16384})}});
  ASSERT_GT(tasks.size(), 1);
  EXPECT_LE(tasks.size(), 7);
  EXPECT_TRUE(tasks.back().is_shape);
  EXPECT_GT(tasks.back().level, tasks.front().level);
}

TEST_F(TunePlanning, ACostlyParentComesBeforeCheapShapes) {
  const Problem cheap = normalized({.m = 64, .n = 64, .k = 64});
  const Problem solve = normalized({.op = Op::trsm, .m = 16384, .n = 16384});
  const std::vector<Task> tasks = tasks_of({{cheap}, {solve}});
  ASSERT_GT(tasks.size(), 2);
  EXPECT_EQ(tasks.back().problem, cheap);
  EXPECT_EQ(tasks[tasks.size() - 2].problem, solve);
}

TEST_F(TunePlanning, TheBudgetFollowsTheTime) {
  const Problem small = normalized({.m = 64, .n = 64, .k = 64});
  const std::vector<Task> tasks = tasks_of({{square_}, {.problem = small, .calls = 100'000}});
  EXPECT_EQ(tasks.at(0).problem, small);
  EXPECT_GT(tasks[0].share, 2 * tasks.at(1).share);
  EXPECT_GE(tasks[1].share, 0.25);
}

TEST_F(TunePlanning, TheBudgetGoesWhereTheProgramsLibraryCanBeBeaten) {
  const Problem small = normalized({.m = 64, .n = 64, .k = 64});
  const auto prior_of = [&](const Problem& problem) {
    return problem == small ? Prior{2, 5} : Prior{3000, 1000};
  };
  const Agenda agenda = make_agenda(
      {{square_}, {small}}, described_device("sm_90a"), planner_, [] { return false; }, prior_of);
  EXPECT_EQ(agenda.tasks.at(0).problem, small);
  EXPECT_EQ(agenda.tasks[0].share, 0.75);
  EXPECT_EQ(agenda.tasks.at(1).stake_us, 0);
}

TEST_F(TunePlanning, AnotherCompilerOrDriverMakesKernelsStale) {
  const Candidate candidate = planner_.rank(square_).front().candidate;
  const PlannedCandidate first = planner_.planned(square_, candidate);
  EXPECT_EQ(planner_for("compiler 1; driver 1").planned(square_, candidate).fingerprint, first.fingerprint);
  for (const char* identity : {"compiler 2; driver 1", "compiler 1; driver 2"}) {
    const PlannedCandidate later = planner_for(identity).planned(square_, candidate);
    EXPECT_NE(later.fingerprint, first.fingerprint);
    EXPECT_FALSE(later.kernels.contains(first.kernels.begin()->first));
  }
}

}  // namespace
}  // namespace tw
