#include "bench/report.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "problem/error.hpp"

namespace tw::cli {
namespace {

struct ExplainFlags {
  std::vector<std::string> files;
  bool untuned = false;
  std::string json_path;
};

/// A plan's steps in words, with the kernel that each child gets.
std::vector<std::string> steps_of(Handle& handle, const Plan& plan) {
  std::vector<std::string> steps;
  for (const Step& step : plan.steps) {
    if (const auto* launch = std::get_if<Launch>(&step)) {
      steps.push_back(fmt::format("launch {} ({}): {} blocks of {} threads", launch->kernel.entry,
                                  launch->kernel.file, launch->blocks, launch->threads));
    } else {
      const Problem& child = std::get<Child>(step).problem;
      const Selection selection = handle.select(child);
      steps.push_back(
          fmt::format("{}: {} ({})", describe(child), selection.candidate.text(), name(selection.source)));
    }
  }
  return steps;
}

/// Adds the plan and the runners-up to `result`, and returns them as lines.
std::string add_details(Handle& handle, const Problem& problem, const Candidate& chosen, Json& result) {
  constexpr std::size_t kRunnersUp = 5;
  std::string text;
  const std::vector<std::string> steps = steps_of(handle, handle.plan(problem, chosen));
  for (const std::string& step : steps) text += fmt::format("  step       {}\n", step);
  const Index scratch = handle.schedule(problem, chosen).scratch_bytes;
  if (scratch > 0) text += fmt::format("  scratch    {} bytes\n", scratch);
  Json others = Json::array();
  for (const Estimate& other : handle.rank(problem)) {
    if (other.candidate == chosen || others.size() == kRunnersUp) continue;
    others.push_back({{"kernel", other.candidate.text()}, {"estimated_us", other.us}});
    text += fmt::format("  runner-up  {} at {:.1f} us\n", other.candidate.text(), other.us);
  }
  result.update({{"steps", steps}, {"scratch_bytes", scratch}, {"runners_up", others}});
  return text;
}

int explain_shapes(const ExplainFlags& flags, const Common& common) {
  const std::vector<Shape> shapes = read_shapes(flags.files, warn);
  const std::shared_ptr<Catalog> catalog = open_catalog(common.store);
  Handle handle(open_device(common.device()),
                flags.untuned ? std::make_shared<WithoutWinners>(catalog) : catalog);

  Table table({"group", "problem", "source", "kernel", "why"});
  std::string details;
  Json results = Json::array();
  for (const Shape& shape : shapes) {
    const Problem& problem = shape.problem;
    Json result = to_json(shape);
    try {
      if (is_empty(problem)) fail(TW_UNSUPPORTED, "there is nothing to compute");
      const Selection selection = handle.select(problem);
      const std::string kernel = selection.candidate.text();
      result.update({{"kernel", kernel},
                     {"source", name(selection.source)},
                     {"reason", selection.reason()},
                     {"estimated_us", selection.estimated_us}});
      if (common.verbose)
        details += fmt::format("\n{}: {}\n{}", describe(problem), kernel,
                               add_details(handle, problem, selection.candidate, result));
      table.add(
          {shape.group, describe(problem), std::string(name(selection.source)), kernel, selection.reason()});
    } catch (const Error& error) {
      if (error.status() != TW_UNSUPPORTED) throw;
      result.update({{"kernel", nullptr}, {"source", nullptr}, {"reason", error.what()}});
      table.add({shape.group, describe(problem), "-", "-", error.what()});
    }
    results.push_back(std::move(result));
  }
  const std::string& device = handle.device().info().name;
  report(fmt::format("device: {}\n{}{}", device, table.text(), details),
         {{"device", device}, {"results", results}}, flags.json_path);
  return kDone;
}

}  // namespace

void add_explain(Command& root) {
  auto flags = std::make_shared<ExplainFlags>();
  root.subcommand("explain", "Say which kernel each problem gets, and why")
      .inputs(flags->files, "Shapes in any supported format; - is standard input")
      .flag("--untuned", flags->untuned, "Ignore tuned entries")
      .json(flags->json_path)
      .examples(
          "tilewright explain shapes.csv\n"
          "tilewright explain shapes.csv -v    # with each plan's steps and the runners-up")
      .action([flags](const Common& common) { return explain_shapes(*flags, common); });
}

}  // namespace tw::cli
