#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "shapes/shapes.hpp"
#include "store/records.hpp"

namespace tw {

constexpr Index kDefaultCandidates = 24;
constexpr double kDefaultSecondsPerShape = 60;

/// What one call of a shape takes where we leave it to another library, if that is known. It is told the
/// vendor's time, once there is one.
using Rival = std::function<std::optional<double>(const Problem&, std::optional<double> vendor_us)>;

struct TunerOptions {
  std::vector<std::string> devices;  ///< As for `open_device`; none means the default one.
  std::string store;
  /// For everything. Given without `candidates`, the search goes on for as long as it finds better kernels.
  std::optional<double> budget_s;
  std::optional<Index> candidates;  ///< For each shape, those of earlier runs included.
  std::optional<double>
      time_limit_s;  ///< For timing one candidate; by default it follows the problem's size.
  Rival rival_us;    ///< With it, the budget goes where that library can be beaten.
};

/// Hears of results as they are committed, from any thread.
class TunerObserver {
 public:
  virtual ~TunerObserver() = default;
  virtual void measured(const Problem& /*problem*/, const Measurement& /*measurement*/) {}
  virtual void won(const Problem& /*problem*/, const WinnerRecord& /*winner*/) {}
  virtual void refused(const Problem& /*problem*/, const std::string& /*cause*/) {}
  virtual void renewing(Index /*stale_winners*/) {}
};

enum class StaleWinners : std::uint8_t { renewed, skipped };

struct TuneResult {
  Shape shape;
  std::string device;                  ///< Its name.
  std::optional<WinnerRecord> winner;  ///< From this run or an earlier one.
  std::optional<std::string> error;    ///< With neither, the shape is empty or the time ran out.
  Index measured = 0;                  ///< Candidates, in this run.
};

struct RefreshResult {
  Index current = 0;  ///< Winners that needed nothing.
  Index renewed = 0;  ///< Rebuilt and rechecked.
  Index dropped = 0;  ///< They failed the check. Their measurements stay.
  Index skipped = 0;  ///< They could not be built or run now.
};

struct TunerProgress {
  double fraction = 0;
  std::optional<double> seconds_left;
};

/// Every `count`th shape, from `index` on.
std::vector<Shape> shard_of(const std::vector<Shape>& shapes, std::size_t index, std::size_t count);

struct Session;

/// Searches for each problem's fastest right kernel, and keeps it in a store. It starts this program again as
/// `worker`, which must then call `serve_as_worker`.
class Tuner {
 public:
  /// Finds the devices, and starts the budget's clock. Setting `interrupted` ends any work within moments.
  Tuner(TunerOptions options, TunerObserver& observer, const std::atomic<bool>& interrupted);
  ~Tuner();

  /// One result for each shape and kind of device. Devices of one kind split the shapes between them.
  std::vector<TuneResult> tune(const std::vector<Shape>& shapes);
  /// Rebuilds and rechecks the devices' winners whose kernel source, compiler or driver has changed, or whose
  /// binaries are missing. Where there are none, it makes no context for running and writes nothing.
  RefreshResult refresh(StaleWinners stale = StaleWinners::renewed);

  /// The first device's.
  std::string device_name() const;
  /// May be called from another thread.
  TunerProgress progress() const;

 private:
  std::unique_ptr<Session> session_;
};

}  // namespace tw
