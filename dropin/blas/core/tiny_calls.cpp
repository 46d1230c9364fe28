#include "blas/core/tiny_calls.hpp"

#include "common/dropin.hpp"
#include "common/guest.hpp"
#include "common/level3.hpp"
#include "problem/invariance.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::dropin {
namespace {

/// A routine's sizes stand side by side. With fewer than three, the first counts more than once.
TinyCalls with_sizes(TinyCalls tiny, std::ptrdiff_t first, std::ptrdiff_t count) {
  for (std::ptrdiff_t i = 0; i < 3; ++i) tiny.sizes[i] = first + std::max<std::ptrdiff_t>(0, i + count - 3);
  return tiny;
}

}  // namespace

TinyCalls tiny_calls_of(Op op, bool is_cblas) {
  const auto is_size = [](Argument one) { return one >= Argument::m && one <= Argument::k; };
  const std::span<const Argument> form = arguments_of(op);
  const int layouts = is_cblas ? 1 : 0;
  return with_sizes({.limit = 100 * 100 * 100, .by_address = !is_cblas},
                    layouts + (std::ranges::find_if(form, is_size) - form.begin()),
                    std::ranges::count_if(form, is_size));
}

TinyCalls tiny_calls_of(std::span<const LapackArgument> form) {
  const auto is_extent = [](LapackArgument one) { return is_size(one) && one <= LapackArgument::nrhs; };
  return with_sizes({.limit = 32 * 32 * 32, .by_address = true},
                    std::ranges::find_if(form, is_extent) - form.begin(),
                    std::ranges::count_if(form, is_extent));
}

void open_shortcut(const Target& target, TinyCalls tiny) {
  const Unnoticed unnoticed;
  const bool sees_every_call = forwarding() != Forwarding::automatic || is_logged() ||
                               ProfiledCall::is_on() || is_process_batch_invariant();
  if (sees_every_call || target.shortcut == nullptr || target.function == nullptr) return;
  note_shortcut();
  target.shortcut->tiny = tiny;
  target.shortcut->function = target.function;
}

}  // namespace tw::dropin
