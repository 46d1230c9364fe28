#include "shapes/shapes.hpp"

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "problem/json.hpp"

namespace tw::cli {
namespace {

struct ShapesOptions {
  std::vector<std::string> files;
  std::string json_path;
};

Json shapes_as_json(const std::vector<Shape>& shapes) {
  Json results = Json::array();
  for (const Shape& shape : shapes) {
    Json result = {{"group", shape.group}};
    result.update(to_json(shape.problem));
    result["calls"] = shape.calls;
    if (!shape.hints.empty()) result["hints"] = shape.hints;
    results.push_back(std::move(result));
  }
  return {{"results", std::move(results)}};
}

int print_shapes(const ShapesOptions& options) {
  const std::vector<Shape> shapes = read_shapes(options.files, warn);
  report(options.json_path == "-" ? "" : to_csv(shapes),
         options.json_path.empty() ? Json() : shapes_as_json(shapes), options.json_path);
  return kDone;
}

}  // namespace

void add_shapes(Command& root) {
  auto options = std::make_shared<ShapesOptions>();
  root.subcommand("shapes", "Print the distinct problems in shape files, configs and logs as CSV")
      .inputs(options->files, "Any supported format; - is standard input")
      .json(options->json_path)
      .examples(
          "tilewright shapes calls.jsonl > shapes.csv\n"
          "tilewright shapes tensile-config.yaml rocblas.log --json -")
      .action([options](const Common& /*common*/) { return print_shapes(*options); });
}

}  // namespace tw::cli
