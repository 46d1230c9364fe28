#pragma once

#include "tune/rig.hpp"

namespace tw {

/// Tuner::refresh, for some winners of the rig's kind of device.
RefreshResult refresh_winners(Rig& rig, const std::vector<WinnerRecord>& winners, StaleWinners stale);

}  // namespace tw
