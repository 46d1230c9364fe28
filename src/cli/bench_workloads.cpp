#include <algorithm>
#include <csignal>

#include "cli/bench.hpp"
#include "cli/output.hpp"
#include "cli/program.hpp"
#include "problem/error.hpp"

namespace tw::cli {
namespace {

/// Refuses a name that is not one of `known`.
void require_known(const std::vector<std::string>& given, const std::set<std::string>& known,
                   const char* what) {
  std::string choices;
  for (const std::string& name : known) choices += ' ' + name;
  for (const std::string& name : given)
    require(known.contains(name), "there is no {} '{}'; choose from:{}", what, name, choices);
}

std::vector<Workload> chosen_workloads(const BenchFlags& flags) {
  std::vector<Workload> workloads =
      read_workloads(library_folder() / "tilewright" / "workloads", flags.folders);
  const auto keep_only = [](auto& list, const std::vector<std::string>& names) {
    std::erase_if(
        list, [&](const auto& item) { return !names.empty() && std::ranges::count(names, item.name) == 0; });
  };
  std::set<std::string> names;
  for (const Workload& workload : workloads) names.insert(workload.name);
  require_known(flags.names, names, "workload");
  keep_only(workloads, flags.names);

  std::set<std::string> implementations;
  std::set<std::string> sizes;
  for (Workload& workload : workloads) {
    for (const Implementation& implementation : workload.implementations)
      implementations.insert(implementation.name);
    for (const auto& [size, parameters] : workload.sizes) sizes.insert(size);
    keep_only(workload.implementations, flags.implementations);
  }
  require_known(flags.implementations, implementations, "implementation");
  require_known(flags.sizes, sizes, "size");
  require_known(flags.types, {"f32", "f64"}, "type");
  std::erase_if(workloads, [](const Workload& workload) { return workload.implementations.empty(); });
  return workloads;
}

std::optional<int> invoke_program(const Invocation& invocation, const std::string& device_id,
                                  const BenchFlags& flags, const Common& common) {
  constexpr double kDefaultTimeout = 600;
  // Through env, a program that cannot be started is one more failed implementation.
  Program program{.command = {"env"},
                  .variables = invocation.variables,
                  .limit_seconds = flags.timeout.value_or(kDefaultTimeout),
                  .output = STDERR_FILENO};
  program.variables["TILEWRIGHT_DEVICE"] = device_id;
  if (common.store) program.variables["TILEWRIGHT_STORE"] = *common.store;
  if (invocation.is_measured && !flags.wrapper.empty()) {
    program.command = {"sh", "-c", flags.wrapper + " \"$@\"", "sh"};
  } else if (invocation.is_measured && flags.analysis == "hotspots") {
    program.command = {std::filesystem::canonical("/proc/self/exe"), "profile", "--"};
  }
  program.command.insert(program.command.end(), invocation.command.begin(), invocation.command.end());
  const Ending ending = run_to_end(program);
  if (ending.timed_out) return std::nullopt;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (ending.status == 128 + signal) fail(TW_INTERNAL_ERROR, "interrupted");
  }
  return ending.status;
}

std::string workloads_table(std::span<const WorkloadResult> results) {
  Table table({"workload", "size", "type", "implementation", "check", "us", "spread", "over openmp", "note"});
  for (const WorkloadResult& result : results) {
    const auto baseline = std::ranges::find_if(results, [&](const WorkloadResult& other) {
      return other.implementation == "openmp" && other.timing && other.workload == result.workload &&
             other.size == result.size && other.type == result.type;
    });
    const std::optional<Timing>& timing = result.timing;
    table.add(
        {result.workload, result.size, std::string(name(result.type)), result.implementation,
         std::string(name(result.verdict)), timing ? fmt::format("{:.1f}", timing->us) : "-",
         timing ? fmt::format("{:.1f}%", 100 * timing->spread) : "-",
         timing && baseline != results.end() ? fmt::format("{:.2f}", baseline->timing->us / timing->us) : "-",
         result.error});
  }
  return table.text();
}

}  // namespace

BenchOutcome bench_workloads(const DeviceInfo& device, const BenchFlags& flags, const Common& common) {
  const auto or_default = [](const std::vector<std::string>& given, const char* usual) {
    return given.empty() ? std::vector<std::string>{usual} : given;
  };
  const Index repeats = flags.analysis == "check" ? 0 : flags.repeats.value_or(10);
  const std::string device_id = resolve_device(common.device()).id;
  const Invoke invoke = [&](const Invocation& invocation) {
    return invoke_program(invocation, device_id, flags, common);
  };
  const bool shows_progress =
      common.verbose || flags.analysis == "hotspots" || !flags.wrapper.empty() || isatty(STDERR_FILENO) != 0;
  std::vector<WorkloadResult> results;
  const auto on_result = [&](const WorkloadResult& result) {
    results.push_back(result);
    if (!shows_progress) return;
    tell(fmt::format("{} {} {} {}: {}{}\n", result.workload, result.size, name(result.type),
                     result.implementation, name(result.verdict),
                     result.timing ? fmt::format(", {:.1f} us", result.timing->us) : ""));
  };
  for (const Workload& workload : chosen_workloads(flags)) {
    for (const std::string& size : or_default(flags.sizes, "S")) {
      for (const std::string& type : or_default(flags.types, "f32"))
        run_workload(workload, size, type == "f64" ? Type::f64 : Type::f32, repeats, invoke, on_result);
    }
  }
  return {workloads_table(results), bench_report(device, results), "workloads"};
}

}  // namespace tw::cli
