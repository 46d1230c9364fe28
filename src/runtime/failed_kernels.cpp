#include "runtime/failed_kernels.hpp"

#include "device/device.hpp"

namespace tw {

const std::set<std::string>& FailedKernels::stored() {
  if (!stored_) stored_ = compiler_ ? catalog_->failures() : std::set<std::string>();
  return *stored_;
}

std::optional<std::string> FailedKernels::culprit(const KernelSet& kernels) {
  for (const KernelSource& kernel : kernels) {
    if (seen_here_.contains(kernel)) return Stock::name_of(kernel);
  }
  if (stored().empty() || kernels.empty()) return std::nullopt;
  std::set<std::string> keys;
  for (const KernelSource& kernel : kernels) {
    std::string& key = keys_[kernel];
    if (key.empty()) key = binary_key(compiler_(), kernel);
    if (stored().contains(fingerprint_of({key}))) return Stock::name_of(kernel);
    keys.insert(key);
  }
  const std::string together = fingerprint_of(keys);
  return stored().contains(together) ? std::optional(together) : std::nullopt;
}

}  // namespace tw
