#pragma once

#include "common/dropin.hpp"
#include "problem/invariance.hpp"

// Another library's product would have other bits, so a batch-invariant one is ours or it fails.
namespace tw::dropin {

/// TILEWRIGHT_FORWARD=always comes first, since that is how `tune -- PROGRAM` records a program's calls.
inline bool must_take(Op op) {
  return is_process_batch_invariant() && can_be_batch_invariant(op) && forwarding() != Forwarding::always;
}

/// Counts, logs and warns of such a call that fails. `problem` is null for one that we do not understand.
void note_refused(Api api, const Problem* problem, std::string_view cause);

}  // namespace tw::dropin
