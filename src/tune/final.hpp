#pragma once

#include "tune/field.hpp"

namespace tw {

/// Whether the store's winner still holds: its kernels are unchanged, and no rival has come close since.
bool is_settled(Field& field);

/// A guess at how long `hold_final` takes at the least. Its race, which it can skip, counts for
/// `most_race_s` or less.
double final_seconds(Field& field, double most_race_s);

/// Times the few best, the incumbent, the untuned choice and the vendor side by side, for about `seconds` if
/// the problem is large, and stores the fastest of ours that passes the check. Throws Abandoned or Unfit.
void hold_final(Rig& rig, Field& field, bool with_vendor, double seconds);

}  // namespace tw
