#include "tune/workbench.hpp"

#include "problem/error.hpp"

namespace tw {

/// The store's winners, for children, with the binaries that came with the request. It keeps nothing, so the
/// losers' kernels stay out of the store.
class Workbench::Delivery final : public WithoutWinners {
 public:
  explicit Delivery(const std::string& store) : WithoutWinners(open_catalog(store)) {}

  std::optional<Winner> winner(const DeviceInfo& device, const Problem& problem) override {
    return whole_->winner(device, problem);
  }
  std::vector<Winner> neighbours(const DeviceInfo& device, const Problem& problem) override {
    return whole_->neighbours(device, problem);
  }
  std::optional<Binary> binary(const std::string& key) override {
    const auto found = binaries_.find(key);
    return found == binaries_.end() ? whole_->binary(key) : found->second;
  }
  void keep_binary(const DeviceInfo& /*device*/, const std::string& /*key*/,
                   const Binary& /*binary*/) override {}

  void deliver(const std::map<std::string, Binary>& binaries) {
    binaries_.clear();
    for (const auto& [key, binary] : binaries) binaries_[untested_key(key)] = binary;
  }

 private:
  std::map<std::string, Binary> binaries_;
};

Workbench::Workbench(const std::string& device, const std::string& store)
    : device_(open_device(device)),
      delivery_(std::make_shared<Delivery>(store)),
      handle_(device_, delivery_),
      untuned_(device_->info(), std::make_shared<WithoutWinners>(delivery_),
               [this] { return device_->compiler().identity(); }) {}

void Workbench::prepare(const Problem& problem) {
  problem_ = problem;
  trial_.emplace(handle_, problem_);
}

Contestant Workbench::load(const SentCandidate& one) {
  const Candidate candidate = Candidate::parse(one.candidate);
  delivery_->deliver(one.binaries);
  return contestant_of(
      handle_.load(one.untuned ? untuned_.schedule(problem_, candidate, handle_.scratch_limit(problem_))
                               : handle_.schedule(problem_, candidate)));
}

std::optional<Contestant> Workbench::vendor_contestant() {
  try {
    if (!vendor_) vendor_ = open_vendor(*device_);
    if (*vendor_) return (*vendor_)->best(problem_, *trial_);
  } catch (const Error&) {
    // Tuning does not depend on the vendor's time.
  }
  return std::nullopt;
}

RaceTimes Workbench::time(const std::vector<SentCandidate>& sent, bool with_vendor, Effort effort) {
  std::vector<Contestant> contestants;
  contestants.reserve(sent.size() + 1);
  for (const SentCandidate& one : sent) contestants.push_back(load(one));
  if (const auto vendor = with_vendor ? vendor_contestant() : std::nullopt) contestants.push_back(*vendor);

  RaceTimes times;
  for (const Timing& timing : trial_->time(contestants, effort)) {
    if (times.us.size() < sent.size()) {
      times.us.push_back(timing.us);
    } else {
      times.vendor_us = timing.us;
    }
  }
  return times;
}

std::optional<std::string> Workbench::check(const SentCandidate& one) {
  const std::optional<std::string> fault = trial_->check(load(one));
  return handle_.conclude_check(handle_.expand(problem_, Candidate::parse(one.candidate)).parts, fault);
}

}  // namespace tw
