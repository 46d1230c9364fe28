#include "emit/inventory.hpp"

#include <algorithm>

#include "emit/probes.hpp"
#include "problem/call.hpp"
#include "problem/columns.hpp"
#include "problem/gram.hpp"
#include "problem/operation.hpp"
#include "runtime/selector.hpp"

namespace tw {
namespace {

/// Notes the winners that a selection looks at, so that the library will see the same ones.
class Recorder final : public WithoutWinners {
 public:
  Recorder(std::shared_ptr<Catalog> catalog, Inventory& inventory)
      : WithoutWinners(std::move(catalog)), inventory_(inventory) {}

  std::optional<Winner> winner(const DeviceInfo& device, const Problem& problem) override {
    std::optional<Winner> found = whole_->winner(device, problem);
    if (found) inventory_.winners[to_key(problem)] = *found;
    return found;
  }
  std::vector<Winner> neighbours(const DeviceInfo& device, const Problem& problem) override {
    std::vector<Winner> found = whole_->neighbours(device, problem);
    for (const Winner& near : found) inventory_.winners[to_key(near.problem)] = near;
    return found;
  }

 private:
  Inventory& inventory_;
};

struct StockOnly final : Catalog {
  const Stock* stock(const DeviceInfo& /*device*/) override { return &held; }
  Stock held;
};

class Stocktaker {
 public:
  Stocktaker(const DeviceInfo& device, const std::shared_ptr<Catalog>& catalog,
             const CompilerIdentity& compiler)
      : tuned_(device, std::make_shared<Recorder>(catalog, inventory_), compiler),
        untuned_(device, std::make_shared<WithoutWinners>(catalog), compiler),
        library_(device, stocked_) {}

  Inventory take() && { return std::move(inventory_); }

  void add_shape(const Problem& shape) { add_choice(tuned_, shape); }

  void add_typical(const Problem& kind) {
    for (const Problem& probe : typical_probes(kind)) add_choice(untuned_, probe);
  }

  /// Adds kernels until the library serves every awkward size of the kind, even with the least scratch.
  void add_general(const Problem& kind) {
    if (!general_kinds_.insert(kind_of(kind)).second) return;
    for (const Problem& probe : awkward_probes(kind)) {
      // The one family of a batch-invariant product may need aligned copies.
      if (!probe.batch_invariant) cover(probe, least_scratch(probe));
      cover(probe, ScratchCap().of(probe));
      if (operation_of(probe.op).drop_product == nullptr) continue;
      Call scaling{probe};  // what alpha 0 and k 0 come to
      drop_product(scaling.problem, scaling.arguments);
      cover(scaling.problem, 0);
    }
  }

 private:
  static Index least_scratch(const Problem& problem) {
    const auto workspace = operation_of(problem.op).workspace;
    return workspace != nullptr ? workspace(problem) : 0;
  }

  void add_kernel(const KernelSource& kernel) {
    if (inventory_.kernels.insert(kernel).second) stocked_->held.binaries.try_emplace(Stock::name_of(kernel));
  }

  void add_choice(Selector& selector, const Problem& problem) {
    const Candidate candidate = selector.select(problem, ScratchCap().of(problem)).candidate;
    for (const Launch& launch : selector.schedule(problem, candidate, ScratchCap().of(problem)).launches)
      add_kernel(launch.kernel);
    library_.forget();

    // A shapes file seldom gives beta, and some plans are only for a beta of 0.
    Problem with_c = problem;
    with_c.reads_c = true;
    with_c = normalized(with_c);
    if (with_c.reads_c != problem.reads_c && !selector.estimate(with_c, candidate, ScratchCap().of(with_c)))
      add_choice(selector, with_c);
  }

  KernelSet own_kernels(const Problem& problem, const Candidate& candidate, Index scratch_limit) {
    return kernels_of(untuned_.plan(problem, candidate, scratch_limit));
  }

  /// Of each family's favourite, the one whose kernels serve the most awkward sizes too.
  Candidate most_general(const Problem& problem, Index scratch_limit) {
    const std::vector<Problem> probes = awkward_probes(problem);
    std::set<const Family*> seen;
    Candidate best;
    Index most_served = -1;
    for (const Estimate& estimate : untuned_.rank(problem, scratch_limit)) {
      const Candidate& candidate = estimate.candidate;
      if (!seen.insert(candidate.family).second) continue;
      const std::set<KernelSource> kernels = own_kernels(problem, candidate, scratch_limit);
      const Index served = std::ranges::count_if(probes, [&](const Problem& probe) {
        return untuned_.estimate(probe, candidate, least_scratch(probe)) &&
               std::ranges::includes(kernels, own_kernels(probe, candidate, least_scratch(probe)));
      });
      if (served <= most_served) continue;
      best = candidate;
      most_served = served;
    }
    return best;
  }

  void cover(const Problem& problem, Index scratch_limit) {
    if (library_.try_select(problem, scratch_limit)) return;
    const Candidate candidate = most_general(problem, scratch_limit);
    if (inventory_.general.insert(candidate.text()).second)
      stocked_->held.general.push_back(candidate.text());
    const Plan plan = untuned_.plan(problem, candidate, scratch_limit);
    for (const Step& step : plan.steps) {
      if (const auto* launch = std::get_if<Launch>(&step)) add_kernel(launch->kernel);
    }
    library_.forget();
    for (const Step& step : plan.steps) {
      const auto* child = std::get_if<Child>(&step);
      if (child == nullptr) continue;
      add_general(child->problem);
      cover(child->problem, scratch_limit - plan.scratch_bytes);
    }
  }

  Inventory inventory_;
  std::shared_ptr<StockOnly> stocked_ = std::make_shared<StockOnly>();
  Selector tuned_;
  Selector untuned_;
  Selector library_;  ///< Chooses as the library would with the kernels so far.
  std::set<std::string> general_kinds_;
};

}  // namespace

Stock Inventory::stock() const {
  Stock stock{.general = {general.begin(), general.end()}};
  for (const KernelSource& kernel : kernels) stock.binaries.try_emplace(Stock::name_of(kernel));
  return stock;
}

Inventory take_inventory(const DeviceInfo& device, const std::shared_ptr<Catalog>& catalog,
                         const std::vector<Problem>& shapes, const Scope& scope,
                         const CompilerIdentity& compiler) {
  Stocktaker stocktaker(device, catalog, compiler);
  // General kernels come first, so that no gap is hidden by a kernel made for one probe's size.
  const std::vector<Problem> kinds = kinds_in(scope, shapes);
  for (const Problem& kind : kinds) stocktaker.add_general(kind);

  std::set<std::string> in_use;
  for (const Problem& shape : shapes) {
    stocktaker.add_shape(shape);
    in_use.insert(kind_of(without_gram(shape)));
  }
  for (const Problem& kind : kinds) {
    if (shapes.empty() || !scope.transposes.empty() || in_use.contains(kind_of(kind)))
      stocktaker.add_typical(kind);
  }
  return std::move(stocktaker).take();
}

}  // namespace tw
