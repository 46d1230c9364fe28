#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/tally_head.hpp"
#include "problem/problem.hpp"

namespace tw::dropin {

/// The interface that the program called.
enum class Api : std::uint8_t { blas, cublas, clblas, clblast, python, cusolver, pytorch };
constexpr std::size_t kApiCount = 7;
std::string_view name(Api api);

/// Who did a call, and why it was not us.
enum class Verdict : std::uint8_t {
  taken,
  too_small,
  host_faster,
  not_tuned,
  vendor_faster,
  not_compiled,
  unsupported,
  no_device,
  failed,
  told_to,
  other_arithmetic,
  not_finite,
  refused,  ///< Nobody did.
};
constexpr std::size_t kVerdictCount = 13;
/// For the log and the summary: `too small to repay the transfer`.
std::string_view name(Verdict verdict);

/// Which device a problem is for: a hash of DeviceInfo::kind, or kUsualDevice.
using DeviceTag = std::uint64_t;
/// A CUDA GPU for cuBLAS and cuSOLVER calls, and the default device for host calls.
constexpr DeviceTag kUsualDevice = 0;

/// The calls of a product in which A or B was a triangle, and zeros elsewhere.
struct Triangles {
  /// An operand is full, lower or upper, in that order. A's form counts three times B's in a pair's number.
  static constexpr Index kPairs = 9;

  std::optional<Uplo> a;
  std::optional<Uplo> b;
  Index calls = 0;
};

struct TalliedProblem {
  Problem problem;
  DeviceTag device = kUsualDevice;
  Api api = Api::blas;
  Index calls = 0;          ///< With the replays of graphs, as far as those were seen.
  double device_us = 0;     ///< What one of the program's own calls took on its GPU, or 0 if none was timed.
  Index graph_scratch = 0;  ///< The bytes that its last call in a graph could have, or 0 if none was in one.
  Index replays = 0;        ///< The calls that were seen to run in graphs.
  Triangles triangles;      ///< The commonest pair.
};

struct TalliedCalls {
  Api api = Api::blas;
  Verdict verdict = Verdict::taken;
  std::string cause;  ///< May be empty.
  Index calls = 0;
};

/// Counts calls and distinct problems in shared memory of fixed size, which any number of threads and
/// processes share without a lock. A count is there as soon as it is made, however its process ends.
class Tally {
 public:
  static constexpr Index kMostProblems = Index{1} << 17;

  /// Throws an Error where the system refuses. The memory goes with its last user.
  static Tally create();
  /// For a process that is to be counted. Without a tally of that `id`, the result counts nothing.
  static Tally join(const char* id);
  /// For kTallyVariable.
  const std::string& id() const { return id_; }

  explicit operator bool() const { return table_ != nullptr; }
  /// The first few dozen causes are told apart.
  void count_call(Api api, Verdict verdict, std::string_view cause = {}) const;
  void count_problem(Api api, DeviceTag device, const Problem& problem) const;
  void set_device_time(Api api, DeviceTag device, const Problem& problem, double us) const;
  void set_graph_scratch(Api api, DeviceTag device, const Problem& problem, Index bytes) const;

  /// Whole pages that only kernels write, so that they can be pinned. There must be a tally.
  std::span<Index> gpu_counters() const;
  /// The first of so many in a row. Once they run out, these are counters that nobody reads.
  Index new_gpu_counters(Index count) const;
  /// The counter will hold how often one call that is captured has run.
  void add_replays(Api api, DeviceTag device, const Problem& problem, Index counter) const;
  /// From `first` on, there will be the calls with each pair of Triangles.
  void add_triangles(Api api, DeviceTag device, const Problem& problem, Index first) const;

  void count_saving(double us) const;
  /// For a recording that can do without most tiny calls, though it has every call forwarded.
  void allow_shortcuts() const;
  bool allows_shortcuts() const;
  void note_shortcut() const;
  /// The first one that is named for an interface stays.
  void name_library(Api api, const char* file) const;

  /// Empty where none was named.
  std::string library(Api api) const;
  Index calls(Api api, Verdict verdict) const;
  /// Every call, in groups that are not empty.
  std::vector<TalliedCalls> calls_by_cause() const;
  /// What the calls that were taken should have saved, by the times in the store.
  double saved_us() const;
  /// In order of first appearance.
  std::vector<TalliedProblem> problems() const;
  /// Calls whose problem came after kMostProblems others.
  Index overflowed_calls() const;
  /// Whether tiny calls may have gone uncounted, through a Shortcut.
  bool has_shortcuts() const;
  /// Whether any process has loaded a drop-in.
  bool was_joined() const;

 private:
  struct Table;
  std::shared_ptr<Table> table_;
  std::string id_;
};

}  // namespace tw::dropin
