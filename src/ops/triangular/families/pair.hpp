#pragma once

#include "plan/small_batch.hpp"

// Solving with a factorization is solving with two triangles of one matrix, one after the other.
namespace tw {

struct TrianglePair {
  /// A triangle of A as it is stored, and how it is applied.
  struct Factor {
    Uplo uplo;
    Trans trans = Trans::n;
    Diag diag = Diag::non_unit;
  };

  Factor forward;   ///< Lower, once transposed.
  Factor backward;  ///< Upper, once transposed.
};

/// TRSM of all of B by one of A's triangles.
Child solve_child(const Problem& p, const TrianglePair::Factor& factor);

/// Both solves for a batch of small matrices, in one launch of `kernels/portable/triangle_pair.cl`. It also
/// applies the problem's pivots, and makes the inverse where B is only written.
struct SmallPairSolve {
  int matrices = 1;  ///< In a block.
  int columns = 1;   ///< Of B, for each of them.
  int threads = 32;

  static bool serves(const Problem& p, const DeviceInfo& device);
  static std::vector<SmallPairSolve> settings(const Problem& p);
  bool fits(const Problem& p, const Target& target) const;
  double estimate(const Problem& p, const Target& target) const;
  Plan plan(const Problem& p, const TrianglePair& pair) const;

 private:
  Index blocks(const Problem& p) const;
  Index shared_bytes(const Problem& p) const;
};

/// That as a family. `Config` adds a name, a domain, and `static TrianglePair pair(const Problem&)`.
template <class Config>
struct SmallPairConfig : SmallPairSolve {
  static constexpr auto parameters() {
    return std::to_array<Parameter<Config>>(
        {{"matrices", &Config::matrices}, {"columns", &Config::columns}, {"threads", &Config::threads}});
  }

  static std::vector<Config> space(const Problem& p, const Target& /*target*/) {
    std::vector<Config> configs;
    for (const SmallPairSolve& setting : settings(p)) configs.push_back({{setting}});
    return configs;
  }

  Plan plan(const Problem& p, const Target& /*target*/) const {
    return SmallPairSolve::plan(p, Config::pair(p));
  }
};

}  // namespace tw
