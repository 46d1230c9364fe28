#include "runtime/miniature.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "problem/error.hpp"
#include "problem/operation.hpp"

namespace tw {
namespace {

/// Sizes, leading dimensions and strides that leave the same remainder by this are aligned alike.
constexpr Index kModulus = kMaxAlignment;
constexpr Index kWidestTile = 256;
/// The tile that is assumed where no parameter suggests a wider one.
constexpr Index kNarrowTile = 32;
constexpr Index kLeastTile = 8;
constexpr Index kVectorTile = 4096;
/// No size is enlarged beyond this many elements in all.
constexpr double kMostElements = 400e3;
/// A miniature that needs more scratch is made smaller.
constexpr Index kMostScratch = 16 * kMiB;

/// The least number from `least` on that is aligned as `model` is.
Index congruent(Index least, Index model) {
  return least + ((model - least) % kModulus + kModulus) % kModulus;
}

/// One tile of this size, and a piece of another.
Index ragged(Index tile) { return tile + std::min<Index>(tile / 2 + 1, 21); }

double elements_of(const Problem& problem) { return bytes_of(problem) / size_of(problem.type); }

/// Gives `problem` the alignments of `real`, and gaps between columns and matrices where that has them.
Problem laid_out_like(Problem problem, const Problem& real) {
  if (problem.gram) problem.m = problem.n;
  for (const Slot slot : kMatrixSlots) problem.layout(slot) = {};
  for (const Slot slot : kVectorSlots) {
    const Index model = real.vector(slot).stride;
    const Index span = layout_of(problem, slot).ld * extent_of(problem, slot).columns;
    problem.vector(slot).stride = model <= 0 ? model : congruent(span + 1, model);
  }
  problem = normalized(problem);
  for (const Slot slot : kMatrixSlots) {
    const Extent extent = extent_of(problem, slot);
    const Extent real_extent = extent_of(real, slot);
    if (real_extent.empty()) continue;
    const Layout& model = real.layout(slot);
    const Index ld =
        congruent(std::max<Index>(extent.rows, 1) + (model.ld != real_extent.rows ? 1 : 0), model.ld);
    const Index gap = model.stride != model.ld * real_extent.columns ? 1 : 0;
    const Index stride = model.stride == 0 ? 0 : congruent(ld * extent.columns + gap, model.stride);
    problem.layout(slot) = {ld, stride, model.alignment};
  }
  return normalized(problem);
}

/// Sizes to try in place of `size`, the best first: from a little over `tile`, by steps towards `size`.
std::vector<Index> sizes_to_try(Index size, Index tile) {
  const bool shrinks = ragged(tile) < size;
  std::vector<Index> sizes;
  for (; tile > 0 && (shrinks ? ragged(tile) < size : ragged(tile) > size);
       tile = shrinks ? tile * 2 : tile / 2) {
    // Just under a power of two, K still makes as many slices as a long one.
    const auto power = static_cast<Index>(std::bit_ceil<std::uint64_t>(tile + 1));
    sizes.insert(sizes.end(), {ragged(tile), congruent(tile + 1, size), power - 1});
  }
  return sizes;
}

/// The problem under every choice of options, as each of the operations. Not normalized.
std::vector<Problem> with_all_options(const Problem& problem, Set<Op> operations) {
  std::vector<Problem> all;
  for (std::size_t op = 0; op < names<Op>().size(); ++op) {
    if (operations.contains(static_cast<Op>(op))) all.emplace_back(problem).op = static_cast<Op>(op);
  }
  const auto vary = [&]<class Option>(Field field, Option Problem::*member) {
    for (const Problem& one : std::exchange(all, {})) {
      const std::size_t count = operation_of(one.op).has(field) ? names<Option>().size() : 1;
      for (std::size_t i = 0; i < count; ++i) all.emplace_back(one).*member = static_cast<Option>(i);
    }
  };
  vary(Field::trans_a, &Problem::trans_a);
  vary(Field::trans_b, &Problem::trans_b);
  vary(Field::side, &Problem::side);
  vary(Field::uplo, &Problem::uplo);
  vary(Field::diag, &Problem::diag);
  vary(Field::vectors, &Problem::vectors);
  return all;
}

/// Looks for small problems that launch one of a subproblem's own kernels.
class MiniatureSearch {
 public:
  MiniatureSearch(const DeviceInfo& device, std::span<const Subproblem> parts, const Subproblem& part,
                  const KernelSource& wanted)
      : device_(device), part_(part), wanted_{wanted} {
    for (const Subproblem& one : parts) {
      allowed_.insert(one.kernels.begin(), one.kernels.end());
      if (std::ranges::find(candidates_, one.candidate) == candidates_.end())
        candidates_.push_back(one.candidate);
    }
  }

  /// Starts from a problem that has the kernel, and changes one size at a time for as long as that stays.
  Problem resized(Problem problem, Index tile) const {
    const Operation& operation = operation_of(problem.op);
    std::vector<std::pair<Index Problem::*, Index>> dimensions;
    if (problem.batch > 1) dimensions.emplace_back(&Problem::batch, 1);
    if (operation.has(Field::m) && !problem.gram) dimensions.emplace_back(&Problem::m, tile);
    dimensions.emplace_back(&Problem::n,
                            operation.has_only_vectors() && tile > kLeastTile ? kVectorTile : tile);
    if (operation.has(Field::band))
      dimensions.insert(dimensions.end(), {{&Problem::kl, kLeastTile}, {&Problem::ku, kLeastTile / 2}});
    if (operation.has(Field::k)) dimensions.emplace_back(&Problem::k, tile + tile / 2);

    // First the large sizes shrink, which makes room for the small ones to grow.
    for (const double room : {0.0, tile > kLeastTile ? kMostElements : 0.0}) {
      for (const auto& [member, span] : dimensions) {
        for (const Index size : sizes_to_try(problem.*member, span)) {
          Problem other = problem;
          other.*member = size;
          if (other.gram) other.m = other.n;
          if (elements_of(other) > std::max(room, elements_of(problem))) continue;
          if (const std::optional<Miniature> found = miniature(other)) {
            problem = found->problem;
            break;
          }
        }
      }
    }
    return problem;
  }

  /// The last steps of a factorization have kernels that depend on m - n, so there both sizes must shrink.
  Problem last_steps(const Problem& problem, Index tile) const {
    if (problem.m <= problem.n) return problem;
    for (const Index size : sizes_to_try(problem.n, tile)) {
      Problem other = problem;
      other.n = std::min(size, problem.n);
      other.m -= problem.n - other.n;
      if (const std::optional<Miniature> found = miniature(other)) return found->problem;
    }
    return problem;
  }

  /// Nothing where the problem is not valid, or gets other kernels.
  std::optional<Miniature> miniature(const Problem& sketch) const {
    Problem problem;
    try {
      problem = laid_out_like(sketch, part_.problem);
    } catch (const Error&) {
      return std::nullopt;
    }
    // On few compute units, a small problem too has several waves of tiles, and splits K as the real one
    // does.
    DeviceInfo device = device_;
    for (int units = 3;; units += units / 2 + 1) {
      device.compute_units = std::min(units, device_.compute_units);
      if (auto found = schedule(problem, part_.candidate, device, part_.scratch_limit, wanted_))
        return Miniature{problem, std::move(*found)};
      if (units >= device_.compute_units) return std::nullopt;
    }
  }

  /// The call's own problem, with its own layouts.
  Miniature full_size() const {
    return {part_.problem,
            schedule(part_.problem, part_.candidate, device_, part_.scratch_limit, wanted_).value()};
  }

 private:
  /// Children get whichever of the call's candidates needs no other kernel.
  std::optional<Schedule> schedule(const Problem& problem, const Candidate& candidate,
                                   const DeviceInfo& device, Index scratch_limit,
                                   const KernelSet& wanted) const {
    const Target target{device, scratch_limit, [](const Problem& /*child*/) { return 0.0; }};
    if (!candidate.family->accepts(problem, target, candidate.parameters)) return std::nullopt;
    Plan plan = candidate.family->plan(problem, target, candidate.parameters);
    const KernelSet own = kernels_of(plan);
    if (!std::ranges::includes(own, wanted) || !std::ranges::includes(allowed_, own)) return std::nullopt;
    Schedules children;
    for (const Problem& child : children_of(plan)) {
      std::optional<Schedule> found;
      for (auto next = candidates_.begin(); !found && next != candidates_.end(); ++next)
        found = schedule(child, *next, device, scratch_limit - plan.scratch_bytes, {});
      if (!found) return std::nullopt;
      children.emplace(child, std::move(*found));
    }
    return flatten(std::move(plan), problem.batch, children);
  }

  const DeviceInfo& device_;
  const Subproblem& part_;
  KernelSet wanted_;
  KernelSet allowed_;
  std::vector<Candidate> candidates_;
};

/// No tile is wider than the candidate's largest parameter.
Index tile_of(const Candidate& candidate) {
  Index tile = kNarrowTile;
  for (const Index parameter : candidate.parameters) {
    while (tile < std::min(parameter, kWidestTile)) tile *= 2;
  }
  return tile;
}

/// The largest comes first.
std::vector<Miniature> miniatures_with(const MiniatureSearch& search, const Subproblem& part, Index tile) {
  std::vector<Miniature> miniatures;
  const auto add = [&](const Problem& sketch) {
    std::optional<Miniature> found = search.miniature(sketch);
    if (found && std::ranges::find(miniatures, found->problem, &Miniature::problem) == miniatures.end())
      miniatures.push_back(std::move(*found));
  };

  // Where the kernel needs one size to be large, the others make up for it.
  Problem first = search.resized(part.problem, tile);
  const auto is_too_large = [&] {
    if (elements_of(first) > 2 * kMostElements) return true;
    const std::optional<Miniature> found = search.miniature(first);
    return found && found->schedule.scratch_bytes > kMostScratch;
  };
  while (tile > kLeastTile && is_too_large()) first = search.resized(first, tile /= 2);
  if (tile <= kLeastTile && is_too_large()) first = search.last_steps(first, tile);
  add(first);
  if (miniatures.empty()) miniatures.push_back(search.full_size());
  first.reads_c = !first.reads_c;
  add(first);
  // A kernel that passes will serve ordinary calls too, which ask more of it.
  Problem ordinary = first;
  ordinary.gram = ordinary.batch_invariant = false;
  add(ordinary);
  const Problem small = search.resized(first, std::min(tile, kNarrowTile));
  for (const Problem& other : with_all_options(small, part.candidate.family->domain().operations)) {
    if (other != small) add(other);
  }
  return miniatures;
}

}  // namespace

std::vector<Miniature> miniatures_of(const DeviceInfo& device, std::span<const Subproblem> parts,
                                     const Subproblem& part, KernelSet wanted, MiniatureSize size) {
  constexpr double kSimulatorClockGhz = 0.01;
  const bool is_least = size == MiniatureSize::least || device.clock_ghz < kSimulatorClockGhz;
  std::vector<Miniature> all;
  while (!wanted.empty()) {
    const MiniatureSearch search(device, parts, part, *wanted.begin());
    std::vector<Miniature> some =
        miniatures_with(search, part, is_least ? kLeastTile : tile_of(part.candidate));
    for (const KernelSource& kernel : kernels_of(some.front().schedule)) wanted.erase(kernel);
    std::ranges::move(some, std::back_inserter(all));
  }
  return all;
}

}  // namespace tw
