#include "emit/library.hpp"

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "tune/compile_pool.hpp"

namespace tw {
namespace {

std::vector<Problem> problems_for(const DeviceInfo& device, const Store& store,
                                  const std::optional<std::vector<Shape>>& shapes, const Scope& scope) {
  std::vector<Problem> problems;
  if (shapes) {
    for (const Shape& shape : *shapes) problems.push_back(shape.problem);
  } else {
    for (const WinnerRecord& winner : store.winners()) {
      const std::optional<Problem> problem =
          winner.device == device.kind() ? winner.parsed_problem() : std::nullopt;
      if (problem) problems.push_back(*problem);
    }
  }
  std::erase_if(problems,
                [&](const Problem& problem) { return is_empty(problem) || !scope.admits(problem); });
  require(!problems.empty() || !scope.ops.empty() || !scope.types.empty(),
          "there is nothing to build for {}: tune first, or give shapes, --ops or --types", device.name);
  return problems;
}

}  // namespace

Library assemble_library(const std::vector<BuildTarget>& targets, const Store& store,
                         const std::optional<std::vector<Shape>>& shapes, const Scope& scope,
                         const Warn& warn) {
  Library library;
  CompilePool pool;
  Builds builds;
  std::map<std::string, std::string> missing;  // the kind of device, by key
  for (const BuildTarget& target : targets) {
    Library::Part& part = library.parts.emplace_back(Library::Part{target.device});
    part.shapes = problems_for(target.device, store, shapes, scope);
    std::string identity = target.toolchain.open()->identity();
    part.inventory = take_inventory(target.device, open_catalog(store.path()), part.shapes, scope,
                                    [&] { return identity; });
    require(!part.inventory.kernels.empty(), "no operation in --ops takes any of the --types");
    for (const KernelSource& kernel : part.inventory.kernels) {
      const std::string key = binary_key(identity, kernel);
      part.keys[Stock::name_of(kernel)] = key;
      builds.push_back(pool.request(target.toolchain, key, kernel, [&]() -> std::optional<Binary> {
        if (auto stored = store.binary(key); stored && stored->intact) {
          library.tested.insert(key);
          return std::move(stored->bytes);
        }
        if (auto stored = store.binary(untested_key(key)); stored && stored->intact)
          return std::move(stored->bytes);
        missing[key] = target.device.kind();
        return std::nullopt;
      }));
    }
  }

  library.compiled = std::ssize(missing);
  if (!missing.empty()) warn(fmt::format("compiling {} kernels", missing.size()));
  bool is_writable = true;
  for (const auto& build : builds) {
    pool.wait_until([&] { return build->done.load(); });
    if (build->error) throw Error(TW_COMPILE_FAILED, *build->error);
    const bool is_new = library.binaries.try_emplace(build->key, build->binary).second;
    if (!is_new || !missing.contains(build->key) || !is_writable) continue;
    try {
      store.keep_binaries({{untested_key(build->key), missing[build->key], build->binary}});
    } catch (const Error& error) {
      is_writable = false;
      warn(fmt::format("{}; the next build will compile again", error.what()));
    }
  }
  return library;
}

}  // namespace tw
