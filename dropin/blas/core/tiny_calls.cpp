#include "blas/core/tiny_calls.hpp"

#include "common/dropin.hpp"
#include "common/guest.hpp"
#include "common/level3.hpp"
#include "problem/invariance.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::dropin {
namespace {

/// The calls whose sizes multiply to no more than they would if each were `order`.
TinyCalls up_to(std::uint32_t order, const auto& form, const auto& is_size) {
  TinyCalls tiny{.limit = 1,
                 .first = static_cast<std::uint8_t>(std::ranges::find_if(form, is_size) - form.begin()),
                 .count = static_cast<std::uint8_t>(std::ranges::count_if(form, is_size)),
                 .by_address = true};
  for (int size = 0; size < tiny.count; ++size) tiny.limit *= order;
  return tiny;
}

}  // namespace

TinyCalls tiny_calls_of(Op op, bool is_cblas) {
  TinyCalls tiny =
      up_to(100, arguments_of(op), [](Argument one) { return one >= Argument::m && one <= Argument::k; });
  if (is_cblas) ++tiny.first;  // after the layout
  tiny.by_address = !is_cblas;
  return tiny;
}

TinyCalls tiny_calls_of(LapackRoutine routine, std::span<const LapackArgument> form) {
  using enum LapackRoutine;
  // Their work grows faster with one size alone: the order of a system, or the long side of full vectors.
  const bool is_lopsided = routine == gesv || routine == posv || routine == gesvd || routine == gesdd;
  return up_to(is_lopsided ? 16 : 64, form,
               [](LapackArgument one) { return one >= LapackArgument::m && one <= LapackArgument::nrhs; });
}

void open_shortcut(const Target& target, TinyCalls tiny) {
  const Unnoticed unnoticed;
  const bool sees_every_call = !allows_shortcuts() || ProfiledCall::is_on() || is_process_batch_invariant();
  if (sees_every_call || target.shortcut == nullptr || target.function == nullptr) return;
  note_shortcut();
  target.shortcut->tiny = tiny;
  target.shortcut->function = target.function;
}

}  // namespace tw::dropin
