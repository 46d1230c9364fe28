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

CompiledCandidate Rig::enter(PlannedCandidate planned, double expected_us) {
  CompiledCandidate candidate{std::move(planned), expected_us};
  for (const auto& kernel : candidate.planned.kernels) {
    candidate.builds.push_back(session_.pool.request(toolchain_, kernel.first, kernel.second,
                                                     [&] { return stored_binary(kernel.first); }));
  }
  return candidate;
}

void Rig::await_kernels(const CompiledCandidate& candidate, const GiveUp& give_up) {
  session_.pool.wait_until([&] { return are_done(candidate.builds) || give_up(); });
  if (!are_done(candidate.builds)) throw Abandoned();
  for (const auto& build : candidate.builds) {
    if (build->error) throw Mishap(outcome::kFailed, *build->error);
  }
}

SentCandidate Rig::to_send(const CompiledCandidate& candidate, const GiveUp& give_up) {
  await_kernels(candidate, give_up);
  SentCandidate sent{candidate.planned.candidate.text(), candidate.planned.untuned};
  for (const auto& build : candidate.builds) sent.binaries[build->key] = build->binary;
  return sent;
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

double Rig::time_limit(const Problem& problem, const CompiledCandidate& candidate, int samples) const {
  return session_.options.time_limit_s.value_or(kLeastLimitSeconds +
                                                bytes_of(problem) / kSlowestBytesPerSecond +
                                                kSlowdownAllowed * samples * candidate.expected_us * 1e-6);
}

RaceTimes Rig::time(const Problem& problem, const std::vector<CompiledCandidate>& candidates,
                    bool with_vendor, Effort effort, const GiveUp& give_up) {
  std::vector<SentCandidate> sent;
  double limit_s = with_vendor ? set_up_limit(problem) : 0;
  for (const CompiledCandidate& candidate : candidates) {
    sent.push_back(to_send(candidate, give_up));
    limit_s += time_limit(problem, candidate, effort.samples);
  }
  RaceTimes times;
  on_device(problem, give_up, [&] { times = worker_.time(sent, with_vendor, effort, {limit_s, give_up}); });
  return times;
}

void Rig::check(const Problem& problem, const CompiledCandidate& candidate, const GiveUp& give_up) {
  if (!planner_.is_usable(problem, candidate.planned.candidate))
    throw Mishap(outcome::kFailed, "it has a kernel that has failed a check");
  const SentCandidate one = to_send(candidate, give_up);
  const double limit_s = set_up_limit(problem) + time_limit(problem, candidate, Effort{}.samples);
  on_device(problem, give_up, [&] { worker_.check(one, {limit_s, give_up}); });
}

Measurement Rig::record(const Problem& problem, const PlannedCandidate& planned, std::string_view outcome,
                        std::optional<double> us, const std::string& detail) {
  constexpr std::size_t kLongestDetail = 2000;  // a compiler's log can go on and on
  Measurement measurement{kind_,
                          to_key(problem),
                          planned.candidate.text(),
                          planned.fingerprint,
                          std::string(outcome),
                          us,
                          detail.substr(0, kLongestDetail),
                          current_timestamp()};
  session_.store.record(measurement);
  if (!measurement.is_timed()) planner_.forget();
  session_.observer.measured(problem, measurement);
  return measurement;
}

void Rig::store_winner(const CompiledCandidate& candidate, const WinnerRecord& winner) {
  std::vector<StoredBinary> missing;
  for (const auto& build : candidate.builds) {
    if (!stored_binary(build->key)) missing.push_back({build->key, kind_, build->binary});
  }
  session_.store.keep_binaries(missing);
  session_.store.set_winner(winner);
}

}  // namespace tw
