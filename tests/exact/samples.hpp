#pragma once

#include <algorithm>
#include <random>

#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "runtime/selector.hpp"

namespace tw::test {

/// Any operation, type, options and layout, with sizes up to `largest`.
inline Problem random_problem(std::mt19937& random, double largest) {
  const auto below = [&](std::size_t count) { return static_cast<int>(random() % count); };
  const auto size = [&] {
    const auto any = static_cast<Index>(std::pow(largest, std::uniform_real_distribution()(random)));
    return below(2) == 0 ? any : round_up(any, 16);
  };
  const auto one_of = [&]<class Option>(Option& option) {
    option = static_cast<Option>(below(names<Option>().size()));
  };
  for (;;) {
    Problem p{.m = size(), .n = size(), .k = below(30) == 0 ? 0 : size()};
    if (below(2) == 0) one_of(p.op);
    if (below(4) == 0) one_of(p.activation);
    std::apply([&](auto&... options) { (one_of(options), ...); },
               std::tie(p.type, p.trans_a, p.trans_b, p.side, p.uplo, p.diag, p.math));
    p.bias = below(4) == 0;
    p.reads_c = below(2) == 0;
    if (below(4) == 0) {
      p.batch = size();
      p.indirect = below(3) == 0;
      for (Index* dimension : {&p.m, &p.n, &p.k}) *dimension %= below(2) == 0 ? 33 : 300;
    }
    try {
      const Problem dense = normalized(p);
      for (const Slot slot : kMatrixSlots) {
        if (below(4) == 0) p.layout(slot).ld = dense.layout(slot).ld + below(20);
        if (below(8) == 0) p.layout(slot).alignment = size_of(type_of(dense, slot));
      }
      p = normalized(p);
      if (!is_empty(p)) return p;
    } catch (const Error&) {
      continue;  // options that do not go together
    }
  }
}

/// A large batch of tiny matrices for each operation that takes f32, since those have families of their own.
inline std::vector<Problem> tiny_batches() {
  std::vector<Problem> problems;
  for (std::size_t i = 0; i < names<Op>().size(); ++i) {
    const auto op = static_cast<Op>(i);
    if (operation_of(op).types.contains(Type::f32))
      problems.push_back(normalized({.op = op, .m = 6, .n = 6, .k = 6, .batch = 5000}));
  }
  return problems;
}

/// Each family's favourite, or with `random` any one of its candidates.
inline std::vector<Candidate> one_of_each_family(std::vector<Estimate> ranking,
                                                 std::mt19937* random = nullptr) {
  if (random != nullptr) std::ranges::shuffle(ranking, *random);
  std::vector<Candidate> candidates;
  for (const Estimate& one : ranking) {
    if (std::ranges::find(candidates, one.candidate.family, &Candidate::family) == candidates.end())
      candidates.push_back(one.candidate);
  }
  return candidates;
}

}  // namespace tw::test
