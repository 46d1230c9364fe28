#pragma once

#include "problem/example.hpp"

namespace tw::qr {

/// Dense random inputs. Square roots make no result exact, so `fault` judges it.
Example example(const Problem& problem, Index entry);
/// The example with these inputs.
Example example_from(const Problem& problem, Example::Values before);

/// What is wrong with one matrix's results: their form, the orthogonality of Q, or the residual. Each column
/// counts against its own norm, within bounds that are never wider than those of LAPACK's testers.
std::optional<std::string> fault_of(const Problem& problem, const Example::Values& before,
                                    const Example::Values& found);

}  // namespace tw::qr
