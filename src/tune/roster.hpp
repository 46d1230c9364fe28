#pragma once

#include <deque>

#include "tune/rig.hpp"

namespace tw {

/// A candidate that has been tried on the problem, or is about to be.
struct Entry {
  Estimate estimate;
  PlannedCandidate planned;
  std::optional<Measurement> result;

  bool is_timed() const { return result && result->is_timed(); }
  bool is_rejected() const { return result && !result->is_timed(); }
  double expected_us() const { return is_timed() ? *result->us : estimate.us; }
};

/// What is known of one problem's candidates on one device, kept in step with the store. Results for kernels
/// that have since changed stay in the store, but do not count here.
class Roster {
 public:
  Roster(Rig& rig, const Problem& problem);

  const Problem& problem() const { return problem_; }
  const std::vector<Estimate>& ranking() const { return ranking_; }
  const std::deque<Entry>& entries() const { return entries_; }
  /// Adds one where there is none. References stay valid.
  Entry& entry(const Estimate& estimate);
  /// The cost model's favourite.
  Entry& untuned() { return entry(ranking_.front()); }

  /// The store's winner when this began, and its entry unless it no longer fits.
  const std::optional<WinnerRecord>& stored_winner() const { return stored_winner_; }
  Entry* incumbent() const { return incumbent_; }

  /// The fastest first.
  std::vector<Entry*> timed();
  Index tried() const;

  void record_time(Entry& entry, double us);
  /// Records the failure. If the entry is the store's winner, the store loses that winner too.
  void reject(Entry& entry, const Mishap& mishap);

 private:
  Rig& rig_;
  Problem problem_;
  std::vector<Estimate> ranking_;
  std::deque<Entry> entries_;
  std::optional<WinnerRecord> stored_winner_;
  Entry* incumbent_ = nullptr;
};

}  // namespace tw
