#include "cli/recording.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <unordered_map>

#include "blas/core/lapack_reading.hpp"
#include "blas/core/thread_limit.hpp"
#include "cli/interception.hpp"
#include "cli/output.hpp"
#include "common/call_size.hpp"
#include "common/dropin.hpp"
#include "common/tiling.hpp"
#include "device/device.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/invariance.hpp"
#include "problem/text.hpp"
#include "store/catalog.hpp"

namespace tw::cli {
namespace {

/// A GPU's roofline, which is enough to order 100,000 problems. The tuner's cost model then splits the
/// budget.
double rough_us(const Problem& problem) {
  const double flops_per_us = is_blas_type(problem.type) ? 5e7 : 5e8;
  return 2 + std::max(flops_of(problem) / flops_per_us, bytes_of(problem) / 3e6);
}

double rough_total_us(const Shape& shape) { return rough_us(shape.problem) * shape.calls; }

/// Those of the user's devices that are of the kind that the call ran on, else the first of that kind.
std::vector<std::string> devices_for(dropin::DeviceTag tag, dropin::Api api, const Common& common) {
  const bool needs_cuda = api == dropin::Api::cublas || api == dropin::Api::cusolver;
  if (tag == dropin::kUsualDevice && !needs_cuda) return common.devices;
  const auto fits = [tag](const DeviceInfo& info) {
    return tag == dropin::kUsualDevice ? info.can(Capability::cuda_cpp) : dropin::tag_of(info) == tag;
  };
  std::vector<std::string> given = common.devices;
  if (const auto named = environment("TILEWRIGHT_DEVICE"); named && given.empty()) given = {*named};
  std::erase_if(given, [&](const std::string& id) { return !fits(resolve_device(id).info); });
  if (!given.empty()) return given;
  for (const DeviceEntry& device : list_devices()) {
    if (fits(device.info)) return {device.id};
  }
  warn(fmt::format("the device of the program's {} calls is not here; tuning them on the default one",
                   name(api)));
  return common.devices;
}

bool is_from_pytorch(const dropin::TalliedProblem& tallied) { return tallied.api == dropin::Api::pytorch; }

/// Adds up the calls of equal problems. A driver on host memory counts as its parts. Where PyTorch has passed
/// a problem on to a library, it counts as that library's.
std::vector<Shape> distinct_shapes(std::vector<dropin::TalliedProblem> problems) {
  std::ranges::stable_sort(problems, {}, is_from_pytorch);
  std::vector<Shape> shapes;
  std::unordered_map<Problem, std::size_t, ProblemHash> places;
  for (const dropin::TalliedProblem& tallied : problems) {
    const bool is_host_call = tallied.api == dropin::Api::blas;
    for (const Problem& part :
         is_host_call ? dropin::parts_of(tallied.problem) : std::vector{tallied.problem}) {
      const auto [place, is_new] = places.try_emplace(part, shapes.size());
      if (is_new) shapes.push_back({part, std::string(name(tallied.api)), 0});
      Shape& shape = shapes[place->second];
      if (!is_from_pytorch(tallied) || shape.group == name(tallied.api)) shape.calls += tallied.calls;
      if (tallied.graph_scratch > 0) shape.graph_scratch = tallied.graph_scratch;
    }
  }
  return shapes;
}

/// A call on host memory reaches the device densely packed, and BLAS's in tiles, so those are what to tune.
std::vector<dropin::TalliedProblem> as_seen_by(const std::vector<std::string>& devices,
                                               const std::vector<dropin::TalliedProblem>& problems) {
  const DeviceInfo device = resolve_device(devices.empty() ? "" : devices.front()).info;
  std::vector<dropin::TalliedProblem> seen;
  for (const dropin::TalliedProblem& tallied : problems) {
    if (tallied.api != dropin::Api::blas) {
      seen.push_back(tallied);
    } else if (dropin::is_lapack(tallied.problem.op)) {
      seen.push_back({dropin::densely_laid_out(tallied.problem), tallied.device, tallied.api, tallied.calls});
    } else {
      for (const auto& [piece, count] : dropin::device_problems(tallied.problem, device))
        seen.push_back({piece, tallied.device, tallied.api, tallied.calls * count});
    }
  }
  return seen;
}

std::vector<TuningJob> jobs_for(const std::vector<dropin::TalliedProblem>& problems, std::size_t most,
                                const Common& common) {
  std::map<std::pair<dropin::DeviceTag, dropin::Api>, std::vector<std::string>> devices;
  std::map<std::vector<std::string>, std::vector<dropin::TalliedProblem>> by_devices;
  for (const dropin::TalliedProblem& tallied : problems) {
    const auto [entry, is_new] = devices.try_emplace({tallied.device, tallied.api});
    if (is_new) entry->second = devices_for(tallied.device, tallied.api, common);
    by_devices[entry->second].push_back(tallied);
  }
  std::vector<TuningJob> jobs;
  for (const auto& [ids, own] : by_devices) {
    const std::vector<Shape> all = distinct_shapes(as_seen_by(ids, own));
    TuningJob& job = jobs.emplace_back(TuningJob{costliest_shapes(all, most), ids, 0});
    for (const Shape& shape : job.shapes) job.weight += rough_total_us(shape);
    if (job.shapes.size() < all.size())
      warn(fmt::format("keeping the costliest {} of {} problems; --top sets how many", job.shapes.size(),
                       all.size()));
  }
  std::ranges::sort(jobs, {}, &TuningJob::weight);  // what a job leaves of its time goes to heavier ones
  return jobs;
}

bool is_large_host_call(const dropin::TalliedProblem& tallied) {
  return tallied.api == dropin::Api::blas && !dropin::is_too_small(tallied.problem);
}

/// Leaves out the host calls that `run` would forward for their size, unless there is nothing else.
std::vector<dropin::TalliedProblem> worth_tuning(std::vector<dropin::TalliedProblem> problems) {
  if (dropin::forwarding() == dropin::Forwarding::never) return problems;
  const auto stays_on_host = [](const dropin::TalliedProblem& tallied) {
    return tallied.api == dropin::Api::blas && !tallied.problem.batch_invariant &&
           dropin::is_too_small(tallied.problem);
  };
  if (std::ranges::all_of(problems, stays_on_host)) {
    warn("every call is too small to repay a transfer: `run` takes them only with TILEWRIGHT_FORWARD=never");
  } else if (const auto count = std::erase_if(problems, stays_on_host); count > 0) {
    warn(fmt::format("leaving out {} too small to repay a transfer",
                     counted(static_cast<Index>(count), "problem")));
  }
  return problems;
}

std::vector<dropin::HostTime> costliest_times(const std::vector<dropin::HostTime>& times, std::size_t most) {
  std::map<std::string, std::vector<Shape>> by_setting;
  for (const dropin::HostTime& time : times)
    by_setting[time.kind()].push_back({time.problem, "", time.calls});
  std::vector<dropin::HostTime> kept;
  for (const auto& setting : by_setting) {
    for (const Shape& shape : costliest_shapes(setting.second, most)) {
      kept.push_back(*std::ranges::find_if(times, [&](const dropin::HostTime& time) {
        return time.problem == shape.problem && time.kind() == setting.first;
      }));
      kept.back().calls = shape.calls;
    }
  }
  return kept;
}

/// A CPU on fewer threads is another kind of device, so tiles are tuned under the limit that the helper will
/// have. A program's own OpenCL device has none.
void adopt_thread_limit(const std::vector<dropin::TalliedProblem>& problems,
                        const std::vector<dropin::HostTime>& times) {
  const auto is_on_own_device = [](const dropin::TalliedProblem& tallied) {
    return tallied.api == dropin::Api::clblas || tallied.api == dropin::Api::clblast;
  };
  if (std::ranges::any_of(problems, is_on_own_device)) return;
  const auto on_host = std::ranges::find_if(times, [](const auto& time) { return time.threads > 0; });
  dropin::limit_cpu_devices(on_host == times.end() ? dropin::thread_limit() : on_host->threads);
}

/// In a process of its own, since a driver that has started here would take no thread limit later.
Ending check_devices(const Common& common, const std::filesystem::path& folder) {
  Program check{.command = {"/proc/self/exe", "refresh", folder / "nvrtc", "--store", folder / "none.db"},
                .output = STDERR_FILENO};
  for (const std::string& id : common.devices) check.command.insert(check.command.end(), {"--device", id});
  return common.devices.empty() ? Ending{} : run_to_end(check);
}

OpenclLibraries opencl_libraries(const dropin::Tally& tally) {
  OpenclLibraries libraries;
  for (const dropin::Api api : {dropin::Api::clblas, dropin::Api::clblast}) {
    if (const std::string file = tally.library(api); !file.empty()) libraries[api] = file;
  }
  return libraries;
}

RecordedRun recorded_run(const std::vector<dropin::TalliedProblem>& problems, const dropin::Tally& tally,
                         const Ending& ending) {
  RecordedRun run{ending.us, ending.status == 0 && !ending.timed_out && ending.signal == 0};
  run.has_more_small_calls = tally.has_shortcuts();
  for (const dropin::TalliedProblem& tallied : problems) {
    run.calls += tallied.calls;
    run.has_unseen_replays |= tallied.graph_scratch > 0 && tallied.replays == 0;
    if (tallied.api == dropin::Api::blas && !is_large_host_call(tallied)) run.small_calls += tallied.calls;
  }
  return run;
}

Sightings sightings_in(std::vector<dropin::TalliedProblem> problems) {
  constexpr double kLeastUs = 25;  // the clock itself takes about 3
  std::erase_if(problems, [](const dropin::TalliedProblem& tallied) {
    return tallied.device_us < kLeastUs && tallied.triangles.calls == 0;
  });
  return problems;
}

std::string why_no_problems(const Interception& interception, const Ending& ending) {
  if (interception.tally().calls(dropin::Api::pytorch, dropin::Verdict::too_small) > 0)
    return "every call is too small to repay a transfer to a device";
  for (std::size_t i = 0; i < dropin::kApiCount * dropin::kVerdictCount; ++i) {
    if (interception.tally().calls(static_cast<dropin::Api>(i / dropin::kVerdictCount),
                                   static_cast<dropin::Verdict>(i % dropin::kVerdictCount)) > 0)
      return "the program's calls were empty, or had arguments that we do not serve";
  }
  return interception.why_no_calls(ending);
}

}  // namespace

std::vector<Shape> costliest_shapes(std::vector<Shape> shapes, std::size_t most) {
  constexpr double kCloseDistance = kNeighbourDistance / 4;
  std::ranges::stable_sort(shapes, std::greater{}, rough_total_us);
  if (shapes.size() <= most) return shapes;

  std::vector<Shape> kept;
  std::map<std::string, std::vector<std::size_t>> places_by_kind;
  for (Shape& shape : shapes) {
    std::vector<std::size_t>& places = places_by_kind[kind_of(shape.problem)];
    const auto close = std::ranges::find_if(places, [&](std::size_t place) {
      return distance(kept[place].problem, shape.problem) <= kCloseDistance;
    });
    if (close != places.end()) {
      kept[*close].calls += std::llround(rough_total_us(shape) / rough_us(kept[*close].problem));
    } else if (kept.size() < most) {
      places.push_back(kept.size());
      kept.push_back(std::move(shape));
    }
  }
  std::ranges::stable_sort(kept, std::greater{}, rough_total_us);
  return kept;
}

Recording record_program(const RecordingOptions& options, const Common& common,
                         const std::string& json_path) {
  Interception interception(common, options.shapes_path == "-" ? "-" : json_path);
  // What can be wrong shows now, not after an hour's recording.
  if (const Ending check = check_devices(common, interception.folder()); check.status != kDone)
    return {.status = check.status};

  const dropin::HostTimes host_times;
  Program& program = interception.program();
  program.variables[dropin::kHostTimesVariable] = host_times.address();
  const std::string torch_notes = interception.folder() / "torch-notes";
  program.variables[kTorchNotesVariable] = torch_notes;
  if (options.batch_invariant) program.variables[kInvarianceVariable] = "1";
  program.limit_seconds = options.seconds;
  program.stops_when_signalled = true;
  if (!environment("TILEWRIGHT_FORWARD")) {
    program.variables["TILEWRIGHT_FORWARD"] = "always";
    // Recording each tiny call would multiply the time of a program that loops over them.
    if (options.shapes_path.empty()) interception.tally().allow_shortcuts();
  }
  warn("recording the program's matrix calls; Ctrl-C ends the program and starts the tuning");
  const Ending ending = run_to_end(program);

  const std::vector<dropin::TalliedProblem> problems = interception.tally().problems();
  const std::vector<Shape> shapes = distinct_shapes(problems);
  Index calls = 0;
  for (const Shape& shape : shapes) calls += shape.calls;
  if (!options.shapes_path.empty() && !shapes.empty()) write_file(options.shapes_path, to_csv(shapes));

  if (ending.signal != 0 && ending.signal != SIGINT) return {.status = 128 + ending.signal};
  const bool has_failed = ending.status != 0 && !ending.timed_out && ending.signal == 0;
  if (has_failed && ending.killed_by == 0)
    warn(fmt::format("the program failed with status {}", ending.status));
  if (problems.empty()) {
    warn((has_failed ? "" : "nothing to gain here: ") + why_no_problems(interception, ending));
    return {.status = kFailed};
  }
  warn(fmt::format("recorded {} of {}", counted(calls, "call"), counted(std::ssize(shapes), "problem")));
  if (const Index lost = interception.tally().overflowed_calls(); lost > 0) {
    warn(fmt::format("left out {} of problems that came after the first {}", counted(lost, "call"),
                     dropin::Tally::kMostProblems));
  }
  const auto top = static_cast<std::size_t>(options.top.value_or(kDefaultTop));
  std::vector<dropin::HostTime> times = costliest_times(host_times.times(), top);
  adopt_thread_limit(problems, times);
  const std::vector<TorchCalls> torch_calls = take_torch_calls(times, torch_notes, top);
  if (times.empty() && std::ranges::any_of(problems, is_large_host_call)) {
    warn(
        "the program's own BLAS was not timed, so `run` takes its calls only with TILEWRIGHT_FORWARD=never: "
        "that variable is set, none of the calls returned, or they ran with other floating-point modes");
  }
  return {jobs_for(worth_tuning(problems), top, common),
          has_failed ? kFailed : kDone,
          times,
          opencl_libraries(interception.tally()),
          recorded_run(problems, interception.tally(), ending),
          torch_calls,
          sightings_in(problems)};
}

}  // namespace tw::cli
