#include "cli/verification.hpp"

#include <fcntl.h>

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "problem/json.hpp"
#include "store/store.hpp"
#include "system/descriptor.hpp"

namespace tw::cli {
namespace {

using Finding = Verification::Finding;

struct Spread {
  double least = 0;
  double median = 0;
  double most = 0;
};

Spread spread_of(const std::vector<Turn>& turns, const std::function<double(const Turn&)>& figure) {
  std::vector<double> values(turns.size());
  std::ranges::transform(turns, values.begin(), figure);
  std::ranges::sort(values);
  return {values.front(), (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2, values.back()};
}

double speedup_in(const Turn& turn) { return turn.plain_us / turn.command_us; }

bool is_stored_win(const Prospect& prospect) {
  return prospect.saved_us() > 0 && !prospect.store_device.empty();
}

/// The kernels stay. Without the other library's time, no drop-in takes their calls.
void withdraw_wins(const Forecast& forecast, const Store& store) {
  for (const Prospect& prospect : forecast.prospects) {
    auto winner =
        is_stored_win(prospect) ? store.winner(prospect.store_device, prospect.problem) : std::nullopt;
    if (!winner) continue;
    winner->vendor_us.reset();
    store.set_winner(*winner);
  }
}

class TurnTaker {
 public:
  TurnTaker(const Common& common, const std::string& store, off_t input_start)
      : input_start_(input_start),
        plain_{.command = common.program, .output = discarded_.get()},
        ours_{.command = {"/proc/self/exe", "run", "--store", store, "--json", summary_},
              .output = discarded_.get(),
              .role = "`run`"} {
    if (common.devices.size() == 1) ours_.command.insert(ours_.command.end(), {"--device", common.device()});
    ours_.command.emplace_back("--");
    ours_.command.insert(ours_.command.end(), common.program.begin(), common.program.end());
  }

  Verification take(Index turns) {
    for (Index i = 0; i < turns; ++i) {
      warn(fmt::format("verifying: turn {} of {}", i + 1, turns));
      Turn turn;
      // They go first by turns, so that a drift in the machine's speed favours neither.
      if (!(i % 2 == 0 ? run_ours(turn) && run_plain(turn) : run_plain(turn) && run_ours(turn))) break;
      verification_.turns.push_back(turn);
    }
    return verification_;
  }

 private:
  bool run_once(const Program& program, std::string_view how, double& us) {
    lseek(STDIN_FILENO, input_start_, SEEK_SET);
    const Ending ending = run_to_end(program);
    us = ending.us;
    if (ending.signal != 0) {
      verification_.obstacle = "interrupted";
    } else if (ending.status != 0) {
      verification_.obstacle = fmt::format("{}, the program {}", how, ending.text());
      verification_.has_failed = true;
    }
    return verification_.obstacle.empty();
  }

  bool run_plain(Turn& turn) { return run_once(plain_, "by itself", turn.plain_us); }

  bool run_ours(Turn& turn) {
    if (!run_once(ours_, "under `run`", turn.command_us)) return false;
    const Json summary = Json::parse(std::ifstream(summary_));
    turn.program_us = summary.at("program_us");
    if (summary.at("taken") == 0)
      verification_.obstacle =
          "no call was taken when the program ran again; its input may have been used up";
    return verification_.obstacle.empty();
  }

  const PrivateFolder folder_;
  const std::string summary_ = folder_.path() / "summary.json";
  const Descriptor discarded_{open("/dev/null", O_WRONLY | O_CLOEXEC)};
  const off_t input_start_;
  Program plain_;
  Program ours_;
  Verification verification_;
};

}  // namespace

Finding finding_of(const std::vector<Turn>& turns, double promised_us) {
  const Spread saved = spread_of(turns, [](const Turn& turn) { return turn.plain_us - turn.program_us; });
  if (saved.least > 0) return Finding::holds;
  // Noise alone must not cost a win: even the luckiest turn has to fall well short of the promise.
  return saved.median <= 0 && saved.most < promised_us / 2 ? Finding::withdrawn : Finding::unclear;
}

Verification verify(const Forecast& forecast, Index turns, const Common& common, const std::string& store,
                    off_t input_start) {
  if (!forecast.run.is_whole) return {.obstacle = "the program did not finish"};
  if (std::ranges::none_of(forecast.prospects, is_stored_win))
    return {.obstacle = "`run` would take no call"};
  Verification verification = TurnTaker(common, store, input_start).take(turns);
  if (!verification.obstacle.empty()) return verification;
  verification.finding = finding_of(verification.turns, forecast.gain_us());
  if (verification.finding == Finding::withdrawn) withdraw_wins(forecast, Store(store));
  return verification;
}

std::string verification_text(const Verification& verification) {
  if (verification.finding == Finding::not_verified)
    return fmt::format("Not verified: {}.\n", verification.obstacle);
  constexpr std::array<std::string_view, 3> kConclusions = {
      "The wins hold: with them, the program itself was faster in every turn.",
      "The turns differ too much to tell whether the wins hold, so they stay. More --turns, a longer run or "
      "an idle machine would tell.",
      "The wins do not hold, and are withdrawn: `run` now forwards those calls."};
  const std::vector<Turn>& turns = verification.turns;
  const Spread speedup = spread_of(turns, speedup_in);
  return fmt::format(
      "\nMeasured: {} by itself and {} under `run`, which is {:.2f} times as fast ({:.2f} to {:.2f} in "
      "{}).\n{}\n",
      format_duration(spread_of(turns, &Turn::plain_us).median),
      format_duration(spread_of(turns, &Turn::command_us).median), speedup.median, speedup.least,
      speedup.most, counted(std::ssize(turns), "turn"),
      kConclusions.at(static_cast<std::size_t>(verification.finding)));
}

Json verification_json(const Verification& verification) {
  constexpr std::array<std::string_view, 4> kFindings = {"holds", "unclear", "withdrawn", "not verified"};
  Json json = {{"finding", kFindings[static_cast<std::size_t>(verification.finding)]},
               {"turns", Json::array()}};
  for (const Turn& turn : verification.turns) {
    json["turns"].push_back(
        {{"plain_us", turn.plain_us}, {"run_us", turn.command_us}, {"program_us", turn.program_us}});
  }
  if (verification.finding == Finding::not_verified) {
    json["reason"] = verification.obstacle;
  } else {
    const Spread speedup = spread_of(verification.turns, speedup_in);
    json.update({{"speedup", speedup.median}, {"least", speedup.least}, {"most", speedup.most}});
  }
  return json;
}

}  // namespace tw::cli
