#include "blas/core/accelerator.hpp"

#include "blas/core/guards.hpp"
#include "common/guest.hpp"

namespace tw::dropin {
namespace {

class Accelerator {
 public:
  void use(int threads, const std::function<void(Offloader&)>& work) {
    const std::lock_guard lock(mutex_);
    if (loss_) throw Error(*loss_);
    Offloader* offloader = nullptr;
    try {
      offloader = &offloader_for(threads);
      work(*offloader);
    } catch (const Error& error) {
      if (offloader == nullptr || (error.status() != TW_OUT_OF_MEMORY && error.status() != TW_UNSUPPORTED)) {
        loss_ = error;
        offloaders_.clear();
      }
      throw;
    }
  }

 private:
  /// A CPU's driver takes its number of threads once, so each limit gets a helper of its own there.
  Offloader& offloader_for(int threads) {
    if (!offloaders_.empty() && !offloaders_.begin()->second.device().is_cpu)
      return offloaders_.begin()->second;
    if (const auto found = offloaders_.find(threads); found != offloaders_.end()) return found->second;
    return offloaders_.try_emplace(threads, HelperOptions{folder_, threads}).first->second;
  }

  const std::filesystem::path folder_ = engine_folder();
  std::mutex mutex_;
  std::map<int, Offloader> offloaders_;  ///< By thread limit.
  std::optional<Error> loss_;
};

}  // namespace

void with_offloader(int threads, const std::function<void(Offloader&)>& work) {
  of_this_process<Accelerator>().use(threads, work);
}

}  // namespace tw::dropin
