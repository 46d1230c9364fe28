#pragma once

#include <functional>

#include "blas/core/host_blas.hpp"

namespace tw::dropin {

/// The program's call, untouched, on the library that it would have reached. Empty where there is none.
using Original = std::function<void()>;

/// Checks a call, and has it computed by the device or by the host's BLAS. BLAS cannot report a failure, so
/// where neither can, this says why and aborts.
void dispatch(const Routine& routine, std::span<const Word> words, const HostBlas& host,
              const Original& original);

/// Makes the program's call. While `tune` records the program, one that could be taken is timed. For
/// `driver`, see `kind_with_driver`.
void forward(const Problem& problem, const HostBlas& host, const Original& original, bool could_be_taken,
             std::string_view driver = {});
[[noreturn]] void give_up(std::string_view cause);

}  // namespace tw::dropin
