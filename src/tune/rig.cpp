#include "tune/rig.hpp"

#include "problem/columns.hpp"

namespace tw {
namespace {

// Limits only have to tell a hang from a slow candidate on a busy machine.
constexpr double kLeastLimitSeconds = 10;
constexpr double kSlowdownAllowed = 100;
constexpr double kSlowestBytesPerSecond = 20e6;
/// For what is not a candidate's doing: a context, operands, the reference, the vendor's own search.
constexpr double kSetUpSeconds = 120;

double set_up_limit(const Problem& problem) {
  return kSetUpSeconds + 10 * bytes_of(problem) / kSlowestBytesPerSecond;
}

}  // namespace

Rig::Rig(Session& session, DeviceEntry device, const Budget& budget)
    : session_(session),
      budget_(budget),
      device_(std::move(device)),
      kind_(device_.info.kind()),
      toolchain_(Toolchain::of(device_)),
      planner_(device_.info, open_catalog(session.store.path()), toolchain_.open()->identity()) {}

std::optional<Binary> Rig::stored_binary(const std::string& key) const {
  std::optional<StoredBinary> stored = session_.store.binary(key);
  return stored && stored->intact ? std::optional(std::move(stored->bytes)) : std::nullopt;
}

Contender Rig::enter(Variant variant, double expected_us) {
  Contender contender{std::move(variant), expected_us};
  for (const auto& kernel : contender.variant.kernels) {
    contender.builds.push_back(session_.pool.request(toolchain_, kernel.first, kernel.second,
                                                     [&] { return stored_binary(kernel.first); }));
  }
  return contender;
}

void Rig::await_kernels(const Contender& contender, const GiveUp& give_up) {
  session_.pool.wait_until([&] { return are_done(contender.builds) || give_up(); });
  if (!are_done(contender.builds)) throw Abandoned();
  for (const auto& build : contender.builds) {
    if (build->error) throw Mishap(outcome::kFailed, *build->error);
  }
}

Entrant Rig::entrant_of(const Contender& contender, const GiveUp& give_up) {
  await_kernels(contender, give_up);
  Entrant entrant{contender.variant.candidate.text(), contender.variant.untuned};
  for (const auto& build : contender.builds) entrant.binaries[build->key] = build->binary;
  return entrant;
}

void Rig::on_device(const Problem& problem, const GiveUp& give_up, const std::function<void()>& work) {
  if (give_up()) throw Abandoned();
  try {
    worker_.prepare({device_.id, session_.store.path(), problem}, {set_up_limit(problem), give_up});
  } catch (const Mishap& mishap) {
    throw Unfit(mishap.what());
  }
  std::optional<CompilePool::Pause> pause;
  if (info().is_cpu) pause.emplace(session_.pool, give_up);
  work();
}

double Rig::time_limit(const Problem& problem, const Contender& contender, int samples) const {
  return session_.options.time_limit_s.value_or(kLeastLimitSeconds +
                                                bytes_of(problem) / kSlowestBytesPerSecond +
                                                kSlowdownAllowed * samples * contender.expected_us * 1e-6);
}

RaceTimes Rig::time(const Problem& problem, const std::vector<Contender>& contenders, bool with_vendor,
                    Effort effort, const GiveUp& give_up) {
  std::vector<Entrant> entrants;
  double limit_s = with_vendor ? set_up_limit(problem) : 0;
  for (const Contender& contender : contenders) {
    entrants.push_back(entrant_of(contender, give_up));
    limit_s += time_limit(problem, contender, effort.samples);
  }
  RaceTimes times;
  on_device(problem, give_up, [&] {
    times = worker_.time(entrants, with_vendor, effort, {limit_s, give_up});
  });
  return times;
}

void Rig::check(const Problem& problem, const Contender& contender, const GiveUp& give_up) {
  if (!planner_.is_usable(problem, contender.variant.candidate))
    throw Mishap(outcome::kFailed, "it has a kernel that has failed a check");
  const Entrant entrant = entrant_of(contender, give_up);
  const double limit_s = set_up_limit(problem) + time_limit(problem, contender, Effort{}.samples);
  on_device(problem, give_up, [&] { worker_.check(entrant, {limit_s, give_up}); });
}

Measurement Rig::record(const Problem& problem, const Variant& variant, std::string_view outcome,
                        std::optional<double> us, const std::string& detail) {
  constexpr std::size_t kLongestDetail = 2000;  // a compiler's log can go on and on
  Measurement measurement{kind_,
                          to_key(problem),
                          variant.candidate.text(),
                          variant.fingerprint,
                          std::string(outcome),
                          us,
                          detail.substr(0, kLongestDetail),
                          current_timestamp()};
  session_.store.record(measurement);
  if (!measurement.is_timed()) planner_.forget();
  session_.observer.measured(problem, measurement);
  return measurement;
}

void Rig::crown(const Contender& contender, const WinnerRecord& winner) {
  std::vector<StoredBinary> missing;
  for (const auto& build : contender.builds) {
    if (!stored_binary(build->key)) missing.push_back({build->key, kind_, build->binary});
  }
  session_.store.keep_binaries(missing);
  session_.store.set_winner(winner);
}

}  // namespace tw
