#pragma once

#include "measure/trial.hpp"
#include "store/store.hpp"

// A rematch times a winner again, against another library or on other data. The store keeps it as a winner of
// its own `setting`, in place of a device.
namespace tw::cli {

/// It belongs in a process of its own, since the library may crash or hang.
WinnerRecord hold_rematch(const WinnerRecord& winner, const Contestant& theirs, Handle& handle, Trial& trial,
                          const std::string& setting);

/// The stored rematch of this very winner.
std::optional<WinnerRecord> rematch_of(const WinnerRecord& winner, const Store& store,
                                       const std::string& setting);

}  // namespace tw::cli
