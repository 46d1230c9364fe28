#pragma once

#include <CL/cl.h>

#include <optional>

#include "common/dropin.hpp"
#include "common/target.hpp"
#include "problem/call.hpp"

// The way of a clBLAS or CLBlast call, which runs on the program's own queue and buffers.
namespace tw::dropin {

/// Throws an Error for what is no buffer.
Index size_of_buffer(void* buffer);

/// Checks a call, and offers its problem for tuning. Throws an Error.
Call accept(Api api, const Target& target, const tw_call& given);

/// Enqueues an accepted call if it is to be taken, as all are that have no library to go to. Where it
/// returns false, nothing was enqueued. Throws an Error for a call that can no longer be forwarded.
bool take(Api api, const Target& target, const Call& call);

/// Lets go of the program's contexts, which our kernels keep alive. Calls under way are not disturbed.
void release_contexts();

}  // namespace tw::dropin
