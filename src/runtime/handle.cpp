#include "runtime/handle.hpp"

#include <algorithm>
#include <cstdio>

#include "problem/call.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "runtime/profiled_call.hpp"

namespace tw {
namespace {

/// Bounds the memory of a program whose sizes never repeat. Its kernels stay loaded.
constexpr std::size_t kMostPrepared = 1 << 13;

}  // namespace

Handle::Handle(std::shared_ptr<Device> device, std::shared_ptr<Catalog> catalog, ScratchCap scratch_cap)
    : device_(std::move(device)),
      catalog_(std::move(catalog)),
      scratch_cap_(scratch_cap),
      kernels_(device_, catalog_),
      selector_(device_->info(), catalog_, [this] { return device_->compiler().identity(); }),
      exact_test_(device_) {}

void Handle::run(const Problem& problem, const Arguments& arguments, const Submission& submission) {
  const ProfiledCall profiled(problem);
  const auto [prepared, compiled] = enqueue(problem, arguments, submission);
  log(problem, *prepared, compiled);
}

void Handle::log(const Problem& problem, const Prepared& prepared, bool compiled) {
  if (!log_.enabled()) return;
  const auto parts = operation_of(problem.op).parts;
  if (parts == nullptr) return log_.write(problem, prepared.kernel, prepared.reason, compiled);
  for (const Problem& part : parts(problem)) {
    if (is_empty(part)) continue;
    const Selection selection = select(part);
    log_.write(part, selection.candidate.text(), selection.reason(), compiled);
  }
}

Receipt Handle::enqueue(const Problem& problem, const Arguments& arguments, const Submission& submission) {
  if (!problem.reads_c && !arguments.beta.is_zero() && operation_of(problem.op).beta != ScalarKind::absent) {
    Problem with_c = problem;  // a plan for a beta of 0 would give a wrong result
    with_c.reads_c = true;
    return enqueue(with_c, arguments, submission);
  }
  Receipt receipt;
  if (arguments.alpha.is_zero()) {
    Call scaling{problem, arguments};
    drop_product(scaling.problem, scaling.arguments);
    receipt.prepared = launch(scaling.problem, scaling.arguments, submission, receipt.compiled);
  } else {
    receipt.prepared = launch(problem, arguments, submission, receipt.compiled);
  }
  return receipt;
}

std::shared_ptr<const Prepared> Handle::launch(const Problem& problem, const Arguments& arguments,
                                               const Submission& submission, bool& compiled) {
  const bool has_workspace = arguments[Slot::scratch].present();
  for (Index limit = has_workspace ? submission.workspace_bytes : scratch_cap_.of(problem);;) {
    std::shared_ptr<const Prepared> prepared = prepare(problem, limit, compiled);
    try {
      prepared->executable->run(arguments, submission);
      return prepared;
    } catch (const Error& error) {
      if (error.status() != TW_OUT_OF_MEMORY || prepared->scratch_bytes == 0) throw;
      limit = round_down(prepared->scratch_bytes / 4, kMiB);  // the device is full: try a smaller plan
    }
  }
}

std::shared_ptr<const Prepared> Handle::prepare(const Problem& problem, Index scratch_limit, bool& compiled) {
  const PreparedKey key{problem, scratch_limit};
  {
    const std::shared_lock lock(prepared_mutex_);
    if (const auto found = prepared_.find(key); found != prepared_.end()) return found->second;
  }
  auto prepared = std::make_shared<Prepared>(
      is_empty(problem) ? Prepared{"none", "nothing to compute", 0, link({}, compiled)}
                        : first_that_passes(problem, scratch_limit, compiled));
  if (const Stock* stock = catalog_->stock(device_->info()); stock != nullptr && stock->print_selection)
    fmt::print(stderr, "tilewright: {}: {} ({})\n", describe(problem), prepared->kernel, prepared->reason);

  const std::lock_guard lock(prepared_mutex_);
  if (prepared_.size() >= kMostPrepared) prepared_.clear();
  return prepared_.try_emplace(key, std::move(prepared)).first->second;
}

Prepared Handle::first_that_passes(const Problem& problem, Index scratch_limit, bool& compiled) {
  // Each fault takes a kernel out of the selection, which throws once there is none left.
  for (;;) {
    std::unique_lock lock(selector_mutex_);
    const Selection selection = selector_.select(problem, scratch_limit);
    auto [schedule, parts] = selector_.expand(problem, selection.candidate, scratch_limit);
    lock.unlock();
    if (const std::optional<std::string> fault = test(parts, compiled)) {
      std::fprintf(stderr, "tilewright: warning: a kernel of %s is wrong, and will not be used: %s\n",
                   selection.candidate.text().c_str(), fault->c_str());
      continue;
    }
    const Index scratch_bytes = schedule.scratch_bytes;
    return {selection.candidate.text(), selection.reason(), scratch_bytes,
            link(std::move(schedule), compiled)};
  }
}

bool Handle::is_compiled(const Problem& problem) {
  return is_empty(problem) ||
         std::ranges::all_of(kernels_of(schedule(problem, select(problem).candidate)),
                             [&](const KernelSource& kernel) { return kernels_.is_ready(kernel); });
}

std::vector<Estimate> Handle::rank(const Problem& problem) {
  const std::lock_guard lock(selector_mutex_);
  return selector_.rank(problem, scratch_cap_.of(problem));
}

Selection Handle::select(const Problem& problem) {
  const std::lock_guard lock(selector_mutex_);
  return selector_.select(problem, scratch_cap_.of(problem));
}

Plan Handle::plan(const Problem& problem, const Candidate& candidate) {
  const std::lock_guard lock(selector_mutex_);
  return selector_.plan(problem, candidate, scratch_cap_.of(problem));
}

Expansion Handle::expand(const Problem& problem, const Candidate& candidate) {
  const std::lock_guard lock(selector_mutex_);
  return selector_.expand(problem, candidate, scratch_cap_.of(problem));
}

std::unique_ptr<Executable> Handle::load(Schedule schedule) {
  for (const KernelSource& kernel : kernels_of(schedule)) kernels_.keep_untested(entry_of(kernel));
  bool compiled = false;
  return link(std::move(schedule), compiled);
}

std::unique_ptr<Executable> Handle::link(Schedule schedule, bool& compiled) {
  std::vector<std::shared_ptr<Kernel>> kernels;
  kernels.reserve(schedule.launches.size());
  for (const Launch& launch : schedule.launches)
    kernels.push_back(kernels_.load(launch.kernel, compiled).kernel);
  return device_->link(std::move(schedule), std::move(kernels));
}

KernelCache::Entry& Handle::entry_of(const KernelSource& kernel) {
  bool compiled = false;
  return kernels_.load(kernel, compiled);
}

std::optional<std::string> Handle::test(std::span<const Subproblem> parts, bool& compiled) {
  for (const Subproblem& part : parts) {
    KernelSet doubtful = part.kernels;
    const auto has_passed = [&](const KernelSource& kernel) {
      return kernels_.load(kernel, compiled).standing == Standing::passed;
    };
    std::erase_if(doubtful, has_passed);
    if (doubtful.empty()) continue;

    // Another thread may be testing the same kernels.
    const std::lock_guard lock(test_mutex_);
    std::erase_if(doubtful, has_passed);
    for (const KernelSource& kernel : doubtful) {
      if (entry_of(kernel).standing == Standing::failed) return "it has a kernel that has failed a check";
    }
    if (std::optional<std::string> fault = doubtful.empty() ? std::nullopt : test(parts, part, doubtful)) {
      reject(part, doubtful, *fault);
      return fault;
    }
    for (const KernelSource& kernel : doubtful) kernels_.approve(entry_of(kernel));
  }
  return std::nullopt;
}

std::optional<std::string> Handle::test(std::span<const Subproblem> parts, const Subproblem& part,
                                        const KernelSet& kernels) {
  const auto test_at = [&](MiniatureSize size) {
    std::vector<ExactTest::Case> cases;
    bool compiled = false;
    for (auto& [problem, schedule] : miniatures_of(device_->info(), parts, part, kernels, size))
      cases.push_back({problem, schedule.scratch_bytes, link(schedule, compiled)});
    return exact_test_.run(std::move(cases));
  };
  try {
    return test_at(MiniatureSize::usual);
  } catch (const Error& error) {
    if (error.status() != TW_OUT_OF_MEMORY) throw;
    return test_at(MiniatureSize::least);
  }
}

void Handle::reject(const Subproblem& part, const KernelSet& kernels, const std::string& fault) {
  for (const KernelSource& kernel : kernels) {
    KernelCache::Entry& entry = entry_of(kernel);
    if (!entry.key.empty())
      catalog_->keep_failure(device_->info(),
                             {part.problem, part.candidate.text(), fingerprint_of({entry.key}), fault});
    const std::scoped_lock lock(selector_mutex_, prepared_mutex_);
    selector_.reject(kernel);
    prepared_.clear();
    entry.standing = Standing::failed;
  }
}

std::optional<std::string> Handle::conclude_check(std::span<const Subproblem> parts,
                                                  std::optional<std::string> fault) {
  bool compiled = false;
  if (std::optional<std::string> found = test(parts, compiled)) return fault ? fault : found;
  if (!fault) return std::nullopt;
  // The exact tests have not told which kernel it was, so none of them can be trusted.
  for (const Subproblem& part : parts) reject(part, part.kernels, *fault);
  return fault;
}

void Handle::forget() {
  const std::scoped_lock lock(selector_mutex_, prepared_mutex_);
  selector_.forget();
  prepared_.clear();
}

}  // namespace tw
