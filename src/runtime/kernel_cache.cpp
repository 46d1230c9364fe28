#include "runtime/kernel_cache.hpp"

#include "problem/error.hpp"

namespace tw {

KernelCache::Entry& KernelCache::load(const KernelSource& source, bool& compiled) {
  // The first thread to ask does the work, outside the lock; the others wait for that kernel alone.
  std::promise<std::shared_ptr<Entry>> promise;
  std::unique_lock lock(mutex_);
  const auto [position, is_first] = entries_.try_emplace(source, promise.get_future());
  const std::shared_future<std::shared_ptr<Entry>> future = position->second;
  lock.unlock();
  if (is_first) {
    try {
      promise.set_value(load_or_compile(source, compiled));
    } catch (...) {
      lock.lock();
      entries_.erase(source);  // the cause, such as a full device, may pass
      promise.set_exception(std::current_exception());
    }
  }
  return *future.get();
}

bool KernelCache::is_ready(const KernelSource& source) {
  {
    const std::lock_guard lock(mutex_);
    if (entries_.contains(source)) return true;
  }
  return catalog_->binary(binary_key(device_->compiler(), source)).has_value();
}

std::shared_ptr<Kernel> KernelCache::try_load(const KernelSource& source, const Binary& binary) {
  try {
    return device_->load(source, binary);
  } catch (const Error& error) {
    if (error.status() == TW_OUT_OF_MEMORY) throw;
    return nullptr;
  }
}

std::shared_ptr<KernelCache::Entry> KernelCache::load_or_compile(const KernelSource& source, bool& compiled) {
  auto entry = std::make_shared<Entry>();
  if (const Stock* const stock = catalog_->stock(device_->info())) {
    // A stocked kernel needs no key, which would load the compiler to ask for its version.
    const std::string name = Stock::name_of(source);
    entry->kernel = try_load(source, Binary(stock->binaries.at(name)));
    if (entry->kernel && stock->tested.contains(name)) entry->standing = Standing::passed;
  } else if (!wants_source_lines()) {
    entry->key = binary_key(device_->compiler(), source);
    if (const std::optional<Binary> tested = catalog_->binary(entry->key)) {
      entry->kernel = try_load(source, *tested);
      if (entry->kernel) entry->standing = Standing::passed;
    } else if (std::optional<Binary> untested = catalog_->binary(untested_key(entry->key))) {
      entry->binary = std::move(*untested);
      entry->kernel = try_load(source, entry->binary);
    }
  }
  entry->is_kept = entry->kernel != nullptr;
  if (entry->kernel) return entry;

  entry->binary = device_->compiler().compile(source);
  compiled = true;
  ++compilations_;
  entry->kernel = device_->load(source, entry->binary);
  return entry;
}

void KernelCache::keep_untested(Entry& entry) {
  if (!entry.is_kept.exchange(true) && !entry.key.empty())
    catalog_->keep_binary(device_->info(), untested_key(entry.key), entry.binary);
}

void KernelCache::approve(Entry& entry) {
  entry.is_kept = true;
  if (!entry.key.empty()) catalog_->keep_binary(device_->info(), entry.key, entry.binary);
  entry.standing = Standing::passed;
}

}  // namespace tw
