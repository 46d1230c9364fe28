#pragma once

#include "measure/peers.hpp"
#include "tune/worker.hpp"

namespace tw {

/// What a measuring worker holds: a device, and the operands of one problem at a time.
class Workbench {
 public:
  Workbench(const std::string& device, const std::string& store);

  void prepare(const Problem& problem);
  RaceTimes time(const std::vector<SentCandidate>& sent, bool with_vendor, Effort effort);
  std::optional<std::string> check(const SentCandidate& one);

 private:
  class Delivery;

  Contestant load(const SentCandidate& one);
  std::optional<Contestant> vendor_contestant();

  std::shared_ptr<Device> device_;
  std::shared_ptr<Delivery> delivery_;
  Handle handle_;
  Selector untuned_;
  std::optional<std::unique_ptr<Peer>> vendor_;  ///< Null once it is known that there is none.
  Problem problem_;
  std::optional<Trial> trial_;
};

}  // namespace tw
