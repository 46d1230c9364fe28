// POTRS and POSV.
#include "ops/triangular/families/pair.hpp"
#include "plan/composite.hpp"

namespace tw::cholesky {
namespace {

TrianglePair factors_of(const Problem& p) {
  if (p.uplo == Uplo::lower) return {{Uplo::lower}, {Uplo::lower, Trans::c}};
  return {{Uplo::upper, Trans::c}, {Uplo::upper}};
}

struct SmallSolveConfig : SmallPairConfig<SmallSolveConfig> {
  static constexpr std::string_view kName = "potrs_small";
  static constexpr Domain kDomain{.operations = {Op::potrs}};
  static TrianglePair pair(const Problem& p) { return factors_of(p); }
};

struct TrsmSolveConfig : Composite<TrsmSolveConfig> {
  static constexpr std::string_view kName = "potrs_trsm";
  static constexpr Domain kDomain{.operations = {Op::potrs}};

  Plan plan(const Problem& p, const Target& /*target*/) const {
    Plan plan;
    plan.add_child(p, solve_child(p, factors_of(p).forward));
    plan.add_child(p, solve_child(p, factors_of(p).backward));
    return plan;
  }
};

struct PosvConfig : DriverConfig<PosvConfig> {
  static constexpr std::string_view kName = "posv";
  static constexpr Domain kDomain{.operations = {Op::posv}};
};

}  // namespace

const Family* small_solve_family() { return FamilyOf<SmallSolveConfig>::instance(); }
const Family* trsm_solve_family() { return FamilyOf<TrsmSolveConfig>::instance(); }
const Family* driver_family() { return FamilyOf<PosvConfig>::instance(); }

}  // namespace tw::cholesky
