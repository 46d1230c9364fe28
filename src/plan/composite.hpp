#pragma once

#include "plan/children.hpp"
#include "problem/operation.hpp"

namespace tw {

/// A family with no parameters, whose time is that of its children. `Config` adds a name, a domain and
/// `plan`.
template <class Config>
struct Composite {
  static constexpr auto parameters() { return std::array<Parameter<Config>, 0>{}; }
  static std::vector<Config> space(const Problem& /*p*/, const Target& /*target*/) { return {{}}; }
  bool fits(const Problem& /*p*/, const Target& /*target*/) const { return true; }

  double estimate(const Problem& p, const Target& target) const {
    return estimate_children(static_cast<const Config&>(*this).plan(p, target), target);
  }
};

/// The one family of a driver such as GESV: its parts in turn, each on its own best kernel.
template <class Config>
struct DriverConfig : Composite<Config> {
  Plan plan(const Problem& p, const Target& /*target*/) const {
    Plan plan;
    for (const Problem& part : operation_of(p.op).parts(p)) plan.add_child(p, {part});
    return plan;
  }
};

}  // namespace tw
