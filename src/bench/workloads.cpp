#include "bench/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>

#include "measure/preload.hpp"
#include "measure/timing.hpp"
#include "problem/error.hpp"
#include "system/private_folder.hpp"
#include "system/process.hpp"

namespace tw {
namespace {

using Path = std::filesystem::path;

struct Agreement {
  bool compared_any = false;
  std::optional<std::string> fault;
};

/// Over elements [first, end). A NaN in the reference's output stands for an element with several right
/// values.
template <class Real>
Agreement agreement(const Path& expected_file, const Path& file, Index first, Index end, double tolerance,
                    double scale) {
  constexpr Index kChunk = 1 << 16;
  constexpr Index kBytes = sizeof(Real);
  const std::string name = file.filename();
  std::array streams = {std::ifstream(expected_file, std::ios::binary),
                        std::ifstream(file, std::ios::binary)};
  std::array chunks = {std::vector<Real>(kChunk), std::vector<Real>(kChunk)};
  Agreement found;
  for (; first < end; first += kChunk) {
    const Index count = std::min(kChunk, end - first);
    for (const std::size_t i : {0, 1}) {
      if (!streams[i].seekg(first * kBytes).read(reinterpret_cast<char*>(chunks[i].data()), count * kBytes))
        return {.fault = "cannot read " + name};
    }
    for (Index i = 0; i < count; ++i) {
      const Real expected = chunks[0][i];
      const Real got = chunks[1][i];
      if (std::isnan(expected)) continue;
      found.compared_any = true;
      const double allowed = std::isinf(expected) ? 0 : tolerance * (std::abs(expected) + scale);
      if (got != expected && !(std::abs(got - expected) <= allowed))
        return {.fault =
                    fmt::format("element {} of {} is {}, but should be {}", first + i, name, got, expected)};
    }
  }
  return found;
}

/// What is wrong with an output.
template <class Real>
std::optional<std::string> difference(const Path& expected_file, const Path& file, double tolerance,
                                      double scale) {
  constexpr Index kStretch = 1 << 22;
  const std::string name = file.filename();
  if (!std::filesystem::is_regular_file(file)) return fmt::format("it wrote no {}", name);
  const std::uintmax_t bytes = std::filesystem::file_size(expected_file);
  if (std::filesystem::file_size(file) != bytes)
    return fmt::format("{} has {} bytes, but should have {}", name, std::filesystem::file_size(file), bytes);

  const auto elements = static_cast<Index>(bytes / sizeof(Real));
  std::vector<Agreement> stretches(ceil_div(elements, kStretch));
  on_all_cores(stretches.size(), [&](std::size_t i) {
    const Index first = static_cast<Index>(i) * kStretch;
    stretches[i] =
        agreement<Real>(expected_file, file, first, std::min(first + kStretch, elements), tolerance, scale);
  });
  for (const Agreement& stretch : stretches) {
    if (stretch.fault) return stretch.fault;
  }
  if (std::ranges::any_of(stretches, &Agreement::compared_any)) return std::nullopt;
  return fmt::format("the reference's {} holds no number to compare with", name);
}

std::vector<double> numbers_in(const Path& file) {
  std::ifstream stream(file);
  std::vector<double> numbers;
  for (double number = 0; stream >> number;) numbers.push_back(number);
  return numbers;
}

/// One workload at one size and type.
class WorkloadRun {
 public:
  WorkloadRun(const Workload& workload, const std::string& size, Type type, Index repeats,
              const Invoke& invoke)
      : workload_(workload), repeats_(repeats), invoke_(invoke), base_{workload.name, "", size, type} {
    if (!workload.sizes.contains(size) || !workload.tolerances.contains(type)) {
      base_.verdict = Verdict::skipped;
      base_.error = fmt::format("the workload has no size {} in {}", size, name(type));
      return;
    }
    execute(workload.reference, expected_.path(), false, base_);
    if (base_.verdict != Verdict::ok) base_.error = "the reference: " + base_.error;
    if (const std::vector<double> work = numbers_in(expected_.path() / "work.txt"); work.size() == 2) {
      base_.flops = work[0];
      base_.bytes = work[1];
    }
  }

  WorkloadResult result_of(const Implementation& implementation) const {
    WorkloadResult result = base_;
    result.implementation = implementation.name;
    result.on_device = implementation.on_device;
    if (result.verdict != Verdict::ok) return result;
    const PrivateFolder outputs;
    execute(implementation, outputs.path(), true, result);
    if (result.verdict != Verdict::ok) return result;

    const std::vector<double> times = numbers_in(outputs.path() / "times.txt");
    if (const std::optional<std::string> fault = fault_in(outputs.path())) {
      result.verdict = Verdict::wrong;
      result.error = *fault;
    } else if (repeats_ > 0 && (times.empty() || std::ranges::min(times) <= 0)) {
      result.verdict = Verdict::failed;
      result.error = "it wrote no positive times to times.txt";
    } else if (repeats_ > 0) {
      result.timing = summarize(times);
    }
    return result;
  }

 private:
  /// Builds and runs, and notes in `result` what went wrong.
  void execute(const Implementation& implementation, const Path& outputs, bool is_measured,
               WorkloadResult& result) const {
    constexpr int kSkipStatus = 77;
    const PrivateFolder build;
    for (const bool building : {true, false}) {
      Invocation invocation{building ? implementation.build : implementation.run,
                            {{"WORKLOAD_TYPE", std::string(name(base_.type))},
                             {"WORKLOAD_PARAMETERS", workload_.sizes.at(base_.size)},
                             {"WORKLOAD_REPEATS", std::to_string(repeats_)},
                             {"WORKLOAD_INPUTS", inputs_.path()},
                             {"WORKLOAD_OUTPUTS", outputs}},
                            is_measured && !building};
      if (invocation.command.empty()) continue;
      substitute(invocation.command, "build", build.path());
      const bool found = find_program(invocation.command.front()).has_value();
      const std::optional<int> status = found ? invoke_(invocation) : kSkipStatus;
      if (status == 0) continue;
      const char* const step = building ? "its build" : "it";
      if (!status) {
        result.verdict = Verdict::timeout;
        result.error = fmt::format("{} ran out of time", step);
      } else if (status == kSkipStatus) {
        result.verdict = Verdict::skipped;
        result.error = !implementation.needs.empty() ? "it needs " + implementation.needs
                       : found                       ? "it cannot run here"
                                                     : "it needs " + invocation.command.front();
      } else {
        result.verdict = Verdict::failed;
        result.error = *status > 128 ? fmt::format("{} was ended by signal {}", step, *status - 128)
                                     : fmt::format("{} exited with status {}", step, *status);
      }
      return;
    }
  }

  std::optional<std::string> fault_in(const Path& outputs) const {
    const auto compare = base_.type == Type::f64 ? difference<double> : difference<float>;
    std::optional<std::string> fault = "the reference wrote no .bin file to compare with";
    for (const Path& expected : std::filesystem::directory_iterator(expected_.path())) {
      if (expected.extension() != ".bin") continue;
      fault = compare(expected, outputs / expected.filename(), workload_.tolerances.at(base_.type),
                      workload_.scale);
      if (fault) break;
    }
    return fault;
  }

  const Workload& workload_;
  Index repeats_;
  const Invoke& invoke_;
  WorkloadResult base_;  ///< What the reference's run settles for every implementation.
  PrivateFolder inputs_;
  PrivateFolder expected_;
};

}  // namespace

std::string_view name(Verdict verdict) {
  constexpr std::array<std::string_view, 5> kVerdicts = {"ok", "wrong", "failed", "timeout", "skipped"};
  return kVerdicts[static_cast<std::size_t>(verdict)];
}

void run_workload(const Workload& workload, const std::string& size, Type type, Index repeats,
                  const Invoke& invoke, const std::function<void(const WorkloadResult&)>& on_result) {
  const WorkloadRun run(workload, size, type, repeats, invoke);
  for (const Implementation& implementation : workload.implementations)
    on_result(run.result_of(implementation));
}

}  // namespace tw
