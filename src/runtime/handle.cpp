#include "runtime/handle.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "problem/call.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "problem/text.hpp"
#include "runtime/profiled_call.hpp"

namespace tw {
namespace {

/// Bounds the memory of a program whose sizes never repeat. Its kernels stay loaded.
constexpr std::size_t kMostPrepared = 1 << 13;

std::set<KernelSource> kernels_of(const Schedule& schedule) {
  std::set<KernelSource> sources;
  for (const Launch& launch : schedule.launches) sources.insert(launch.kernel);
  return sources;
}

}  // namespace

Index default_scratch_limit() {
  const std::optional<std::string> text = environment("TILEWRIGHT_SCRATCH_MB");
  if (!text) return kDefaultScratchLimit;
  std::uint32_t mebibytes = 0;
  const char* const end = text->data() + text->size();
  const auto result = std::from_chars(text->data(), end, mebibytes);
  require(result.ec == std::errc() && result.ptr == end,
          "TILEWRIGHT_SCRATCH_MB is '{}', but must be a whole number", *text);
  return mebibytes * kMiB;
}

Handle::Handle(std::shared_ptr<Device> device, std::shared_ptr<Catalog> catalog, Index scratch_limit)
    : device_(std::move(device)),
      catalog_(std::move(catalog)),
      scratch_limit_(scratch_limit),
      selector_(device_->info(), catalog_) {}

void Handle::run(const Problem& problem, const Arguments& arguments, const Submission& submission) {
  const ProfiledCall profiled(problem);
  const auto [prepared, compiled] = enqueue(problem, arguments, submission);
  if (!log_.enabled()) return;
  const auto parts = operation_of(problem.op).parts;
  if (parts == nullptr) return log_.write(problem, prepared->kernel, prepared->reason, compiled);
  for (const Problem& part : parts(problem)) {
    if (is_empty(part)) continue;
    const Selection selection = select(part);
    log_.write(part, selection.candidate.text(), selection.reason(), compiled);
  }
}

Receipt Handle::enqueue(const Problem& problem, const Arguments& arguments, const Submission& submission) {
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
  for (Index limit = has_workspace ? submission.workspace_bytes : scratch_limit_;;) {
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
  auto prepared = std::make_shared<Prepared>(Prepared{.kernel = "none", .reason = "nothing to compute"});
  Schedule schedule;
  if (!is_empty(problem)) {
    const std::lock_guard lock(selector_mutex_);
    const Selection selection = selector_.select(problem, scratch_limit);
    prepared->kernel = selection.candidate.text();
    prepared->reason = selection.reason();
    schedule = selector_.schedule(problem, selection.candidate, scratch_limit);
  }
  if (const Stock* stock = catalog_->stock(device_->info()); stock != nullptr && stock->print_selection)
    fmt::print(stderr, "tilewright: {}: {} ({})\n", describe(problem), prepared->kernel, prepared->reason);
  prepared->scratch_bytes = schedule.scratch_bytes;
  prepared->executable = load(std::move(schedule), compiled);

  const std::lock_guard lock(prepared_mutex_);
  if (prepared_.size() >= kMostPrepared) prepared_.clear();
  return prepared_.try_emplace(key, std::move(prepared)).first->second;
}

bool Handle::is_compiled(const Problem& problem) {
  if (is_empty(problem)) return true;
  return std::ranges::all_of(kernels_of(schedule(problem, select(problem).candidate)),
                             [&](const KernelSource& source) {
                               std::unique_lock lock(kernels_mutex_);
                               if (kernels_.contains(source)) return true;
                               lock.unlock();
                               return catalog_->binary(binary_key(device_->compiler(), source)).has_value();
                             });
}

std::vector<Estimate> Handle::rank(const Problem& problem) {
  const std::lock_guard lock(selector_mutex_);
  return selector_.rank(problem, scratch_limit_);
}

Selection Handle::select(const Problem& problem) {
  const std::lock_guard lock(selector_mutex_);
  return selector_.select(problem, scratch_limit_);
}

Plan Handle::plan(const Problem& problem, const Candidate& candidate) {
  const std::lock_guard lock(selector_mutex_);
  return selector_.plan(problem, candidate, scratch_limit_);
}

Schedule Handle::schedule(const Problem& problem, const Candidate& candidate) {
  const std::lock_guard lock(selector_mutex_);
  return selector_.schedule(problem, candidate, scratch_limit_);
}

std::unique_ptr<Executable> Handle::load(Schedule schedule) {
  bool compiled = false;
  return load(std::move(schedule), compiled);
}

std::unique_ptr<Executable> Handle::load(Schedule schedule, bool& compiled) {
  std::vector<std::shared_ptr<Kernel>> kernels;
  kernels.reserve(schedule.launches.size());
  for (const Launch& launch : schedule.launches) kernels.push_back(kernel(launch.kernel, compiled));
  return device_->link(std::move(schedule), std::move(kernels));
}

std::shared_ptr<Kernel> Handle::kernel(const KernelSource& source, bool& compiled) {
  // The first thread to ask does the work, outside the lock; the others wait for that kernel alone.
  std::promise<std::shared_ptr<Kernel>> promise;
  std::unique_lock lock(kernels_mutex_);
  const auto [entry, is_first] = kernels_.try_emplace(source, promise.get_future());
  const std::shared_future<std::shared_ptr<Kernel>> future = entry->second;
  lock.unlock();
  if (is_first) {
    try {
      promise.set_value(load_or_compile(source, compiled));
    } catch (...) {
      promise.set_exception(std::current_exception());
      lock.lock();
      kernels_.erase(source);  // the cause, such as a full device, may pass
    }
  }
  return future.get();
}

std::shared_ptr<Kernel> Handle::load_or_compile(const KernelSource& source, bool& compiled) {
  // A stocked kernel needs no key, which would load the compiler to ask for its version.
  const Stock* const stock = catalog_->stock(device_->info());
  if (stock == nullptr && wants_source_lines()) {
    compiled = true;
    return device_->load(source, device_->compiler().compile(source));
  }
  const std::string key = stock != nullptr ? Stock::name_of(source) : binary_key(device_->compiler(), source);
  if (const std::optional<Binary> stored =
          stock != nullptr ? Binary(stock->binaries.at(key)) : catalog_->binary(key)) {
    try {
      return device_->load(source, *stored);
    } catch (const Error& error) {
      if (error.status() == TW_OUT_OF_MEMORY) throw;  // else the driver rejects it: build it again
    }
  }
  const Binary binary = device_->compiler().compile(source);
  compiled = true;
  ++compilations_;
  std::shared_ptr<Kernel> loaded = device_->load(source, binary);
  catalog_->keep_binary(device_->info(), key, binary);
  return loaded;
}

void Handle::forget() {
  const std::scoped_lock lock(selector_mutex_, prepared_mutex_);
  selector_.forget();
  prepared_.clear();
}

}  // namespace tw
