#pragma once

#include <map>

#include "common/tally.hpp"
#include "store/catalog.hpp"
#include "store/records.hpp"

// The one rule by which every drop-in takes a call: the store holds a measured win for it.
namespace tw::dropin {

/// Whether a winner's measurements promise that we beat the program's library at `problem`, beyond noise.
bool is_measured_win(const Problem& problem, const Winner& winner);
/// The same for two times of `problem` itself.
inline bool is_win(const Problem& problem, std::optional<double> their_us, double our_us) {
  return is_measured_win(problem, {problem, "", our_us, their_us});
}

/// The winners in the process's store whose WinnerRecord::device starts with `prefix`. A store that cannot be
/// read costs a warning, and has none.
std::vector<WinnerRecord> stored_winners(const std::string& prefix);

/// The WinnerRecord::device of wins over clBLAS or CLBlast. A device's own winners are timed beside its
/// vendor's library, which is another one.
std::string rivalry(Api api, const std::string& device_kind);

/// The WinnerRecord::device of a winner's times as the last recorded program calls it, where those differ
/// from the tuner's. They may grant a win, or take one away.
std::string as_called(const std::string& device_kind);
/// It must not lose beyond noise on the tuner's matrices either, since another run may have such.
bool is_win_as_called(const Winner& tuned, const Winner& as_called);

struct Judgement {
  Verdict verdict = Verdict::not_tuned;
  const Winner* winner = nullptr;  ///< The one that speaks for a call that is taken.
};

/// The winners of one WinnerRecord::device. It never changes, so it needs no lock and survives a fork.
class Wins {
 public:
  explicit Wins(const std::string& device) : Wins(device, stored_winners(device)) {}
  Wins(const std::string& device, const std::vector<WinnerRecord>& records);

  bool empty() const { return by_kind_.empty(); }
  /// The problem's own winner decides. Without one, any neighbour's may speak for it. For a Gram product, so
  /// may those of the ordinary product.
  Judgement judge(const Problem& problem) const;
  /// Whether it was this very kernel, at the problem that it was tuned for, whose win carries to `problem`.
  bool speaks_for(const Winner& kernel, const Problem& problem) const;

 private:
  Judgement judge_by_kind(const Problem& problem) const;
  /// The times by which a winner earns the calls of `problem`, or null.
  const Winner* win_of(const Winner& winner, const Problem& problem) const;

  std::map<std::string, std::vector<Winner>> by_kind_;  ///< By `kind_of`.
  std::vector<Winner> as_called_;
};

}  // namespace tw::dropin
