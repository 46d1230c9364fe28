#include "cli/profile.hpp"

#include <fstream>
#include <sstream>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "device/shared_library.hpp"
#include "problem/text.hpp"
#include "profile/disassembly.hpp"
#include "profile/monitor.hpp"
#include "profile/oclgrind.hpp"
#include "profile/periodic.hpp"
#include "profile/summary.hpp"
#include "profile/symbols.hpp"
#include "profile/trace.hpp"
#include "system/private_folder.hpp"

namespace tw::cli {
namespace {

using profile::Kind;
using profile::Record;
using profile::Section;

/// The file of the usual OpenCL loader, if it never reads the variable that names layers.
std::optional<std::string> loader_without_layers() {
  const std::optional<SharedLibrary> loader = SharedLibrary::open({"libOpenCL.so.1"});
  if (!loader) return std::nullopt;
  const std::string file = file_that_holds(loader->get<void>("clGetPlatformIDs"));
  std::ostringstream code;
  code << std::ifstream(file, std::ios::binary).rdbuf();
  return code.view().find("OPENCL_LAYERS") == std::string::npos ? std::optional(file) : std::nullopt;
}

/// One run of the program, from attaching the collectors to the report.
class ProfileRun {
 public:
  ProfileRun(const ProfileOptions& options, const Common& common) : options_(options), common_(common) {
    if (!options.json.empty()) json_.emplace(options.json);
    if (!options.trace.empty()) trace_.emplace(options.trace, start_);
  }

  int run() {
    const int status = run_program();
    wall_us_ = static_cast<double>(profile::now() - start_) / 1000;
    if (json_) {
      json_->add("program", profile::command_line(common_.program));
      json_->add("status", std::int64_t{status});
      json_->add("wall_us", wall_us_);
      if (options_.calls) json_->begin_list("calls");
    }
    profile::read_records(folder_.path(), [&](const Record& record) { take(record); });
    report();
    if (trace_) trace_->finish();
    return status;
  }

 private:
  int run_program() {
    Program program{common_.program};
    if (options_.json == "-" || options_.trace == "-") program.output = STDERR_FILENO;
    if (!common_.devices.empty()) program.variables["TILEWRIGHT_DEVICE"] = common_.device();
    if (common_.store) program.variables["TILEWRIGHT_STORE"] = std::filesystem::absolute(*common_.store);
    attach_collectors(program, options_, folder_.path(), notices_);

    std::optional<profile::OclgrindFilter> filter;
    if (const auto simulator = options_.instructions ? profile::find_oclgrind() : std::nullopt) {
      program.variables["OCL_ICD_VENDORS"] = *simulator;
      program.variables["OCLGRIND_INST_COUNTS"] = "1";
      program.output = filter.emplace(program.output, [&](const Record& record) { take(record); }).input();
    }
    std::optional<profile::Periodic> sampler;
    if (options_.sample) {
      sampler.emplace(std::chrono::milliseconds(50), [this, monitors = profile::open_monitors()] {
        for (const profile::Monitor& monitor : monitors) sample(monitor);
      });
    }
    return run_to_end(program).status;
  }

  void sample(const profile::Monitor& monitor) {
    const profile::Vitals vitals = monitor.read();
    for (const auto& [name, figure] : profile::kVitals) {
      if (vitals.*figure)
        take(
            {{.kind = Kind::sample, .begin = profile::now(), .amount = *(vitals.*figure)}, name, monitor.id});
    }
  }

  void take(const Record& record) {
    const profile::Event& event = record.event;
    summary_.add(record);
    if (trace_) trace_->add(record);
    if (event.kind == Kind::process) process_ = event.thread;
    if (event.kind != Kind::call || !options_.calls) return;

    const double begin = static_cast<double>(event.begin - start_) / 1000;
    const double duration = static_cast<double>(event.end - event.begin) / 1000;
    if (json_) {
      json_->add_row({"process", "thread", "begin_us", "us", "name", "detail"},
                     {process_, std::int64_t{event.thread}, begin, duration, std::string(record.name),
                      std::string(record.detail)});
    }
    tell(fmt::format("{}/{} {:12.1f} {:9.1f} us  {}{}\n", process_, event.thread, begin, duration,
                     record.name, printable(record.detail)));
  }

  void explain_gaps() {
    notices_.insert(summary_.notices().begin(), summary_.notices().end());
    if (const auto loader = summary_.has(Kind::kernel) ? std::nullopt : loader_without_layers())
      notices_.insert(fmt::format(
          "{} takes no layers: to see any OpenCL calls, put ocl-icd's libOpenCL.so.1 on LD_LIBRARY_PATH",
          *loader));
    if (!options_.metrics.empty() && !options_.sample && !summary_.has(Kind::metric))
      notices_.emplace(
          "no hardware counters were read: --metrics takes a CUDA or Level Zero GPU that permits them");
    if (options_.instructions && !summary_.has(Kind::instructions))
      notices_.emplace(
          "no instructions were counted: that takes a CUDA GPU that permits counters, or Oclgrind for "
          "OpenCL");
    if (options_.sample && !summary_.has(Kind::sample))
      notices_.emplace("nothing was sampled: --sample takes an NVIDIA or Level Zero GPU");
    if (summary_.has(Kind::metric) || summary_.has(Kind::instructions))
      notices_.emplace(
          "counting slows kernels, so take times from a run without --metrics and --instructions");
  }

  std::string wall_time_text() const {
    std::string text = "\nWall time: " + format_duration(wall_us_);
    for (const auto& [kind, what] :
         {std::pair(Kind::kernel, "kernels"), {Kind::matrix_work, "matrix calls"}}) {
      if (const double us = summary_.total_us(kind); us > 0)
        text += fmt::format("; {}: {} ({})", what, format_duration(us), format_share(us / wall_us_));
    }
    return text + '\n';
  }

  void report() {
    std::vector<Section> sections = summary_.sections();
    if (options_.disassemble) {
      sections.insert(sections.begin(),
                      profile::disassemble(folder_.path(), summary_.kernels(),
                                           [&](const std::string& message) { notices_.insert(message); }));
    }
    std::string text;
    for (const Section& section : sections) text += section_text(section, common_.verbose);
    if (text.empty())
      notices_.emplace(
          "the program made no CUDA, OpenCL, Level Zero, OpenMP or matrix calls that we could see");
    explain_gaps();

    const bool can_tune = summary_.has(Kind::matrix_call);
    const std::string next = "tilewright tune -- " + profile::command_line(common_.program);
    for (const std::string& notice : notices_) warn(printable(notice));
    tell(text + wall_time_text() + (can_tune ? "\nTo tune these:\n" + next + '\n' : ""));
    if (!json_) return;
    for (const Section& section : sections) json_->add(section);
    json_->add("matrix_us", summary_.total_us(Kind::matrix_work));
    json_->add("next", can_tune ? next : profile::Cell());
    json_->begin_list("notices");
    for (const std::string& notice : notices_) json_->add_item(notice);
    json_->finish();
  }

  const ProfileOptions& options_;
  const Common& common_;
  const profile::Time start_ = profile::now();
  std::optional<JsonReport> json_;
  std::optional<profile::Trace> trace_;
  PrivateFolder folder_;
  profile::Summary summary_;
  std::set<std::string> notices_;
  std::int64_t process_ = 0;
  double wall_us_ = 0;
};

int list_metrics(const ProfileOptions& options, const Common& common) {
  Section section{"metrics", "Metrics", {"device", "name", "unit", "description"}, {}, false};
  const profile::MetricVisitor add = [](void* rows, const char* device, const char* name, const char* unit,
                                        const char* about) {
    static_cast<Section*>(rows)->rows.push_back({device, name, unit, about});
  };
  const std::optional<SharedLibrary> collector = SharedLibrary::open({collector_library().string()});
  if (!collector) fail(TW_UNSUPPORTED, "{}", dlerror());
  for (const char* name : {"tw_profile_list_cuda_metrics", "tw_profile_list_level_zero_metrics"}) {
    auto* const list = collector->find<const char*(profile::MetricVisitor, void*)>(name);
    if (const char* failure = list != nullptr ? list(add, &section) : nullptr) warn(failure);
  }
  const std::string device = common.device();
  std::erase_if(section.rows,
                [&](const auto& row) { return !device.empty() && std::get<std::string>(row[0]) != device; });
  if (section.rows.empty()) warn("no device has hardware counters: they take a CUDA or Level Zero GPU");
  print_report(section_text(section, true), options.json);
  if (options.json.empty()) return kDone;
  JsonReport json(options.json);
  json.add(section);
  json.finish();
  return kDone;
}

int profile_command(const ProfileOptions& options, const Common& common) {
  if (options.list_metrics) return list_metrics(options, common);
  require(!common.program.empty(), "name a program: tilewright profile -- PROGRAM...");
  require(options.openmp == "auto" || options.openmp == "llvm" || options.openmp == "own",
          "--openmp is '{}', but must be auto, llvm or own", options.openmp);
  require(options.json.empty() || options.json != options.trace, "--json and --trace need a file each");
  require(!options.sample || !options.instructions,
          "--sample and --instructions need the same counters: run them in turn");
  return ProfileRun(options, common).run();
}

}  // namespace

void add_profile(Command& root) {
  auto options = std::make_shared<ProfileOptions>();
  root.subcommand("profile", "Show where an unmodified program's time goes")
      .takes_program()
      .json(options->json)
      .report("--trace", options->trace, "Write a timeline that opens in Perfetto")
      .flag("--calls", options->calls, "List every API call with its arguments and result")
      .flag("--disassemble", options->disassemble, "Show each kernel's machine code beside its source")
      .flag("--instructions", options->instructions, "Count the instructions that each kernel executes")
      .list("--metrics", "LIST", options->metrics,
            "Read these hardware counters for each kernel; with --sample, over time")
      .flag("--sample", options->sample, "Follow counters, power, clocks and temperature over time")
      .flag("--list-metrics", options->list_metrics, "List the devices' hardware counters")
      .flag("--no-drop-ins", options->no_drop_ins,
            "Preload nothing in front of BLAS and cuBLAS; their calls are then not listed")
      .option(
          "--openmp", "RUNTIME", options->openmp,
          "llvm runs GCC's OpenMP programs on a runtime that reports regions; own never does (default: auto)")
      .examples(
          "tilewright profile -- python train.py\n"
          "tilewright profile --trace trace.json --sample -- ./solver input.dat\n"
          "tilewright profile --metrics dram__bytes_read.sum --json report.json -- ./gemm")
      .action([options](const Common& common) { return profile_command(*options, common); });
}

}  // namespace tw::cli
