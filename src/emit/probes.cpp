#include "emit/probes.hpp"

#include <algorithm>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"

namespace tw {
namespace {

struct Sizes {
  Index m, n, k, batch;
};

Problem resized(Problem kind, const Sizes& sizes, bool aligned) {
  kind.m = sizes.m;
  kind.n = sizes.n;
  kind.k = sizes.k;
  kind.batch = sizes.batch;
  kind.gram = false;  // the ordinary kernels serve its other sizes
  for (const Slot slot : kMatrixSlots)
    kind.layout(slot) = {.alignment = aligned ? kMaxAlignment : size_of(type_of(kind, slot))};
  for (const Slot slot : kVectorSlots)
    kind.vector(slot) = {.inc = kind.vector(slot).inc,
                         .alignment = aligned ? kMaxAlignment : size_of(type_of(kind, slot))};
  try {
    return normalized(kind);
  } catch (const Error&) {
    // Some operations, such as ORGQR, take only sizes that descend.
    kind.n = std::min(kind.n, kind.m);
    kind.k = std::min(kind.k, kind.n);
    return normalized(kind);
  }
}

/// A copy of each problem for every value of a column.
void vary(std::vector<Problem>& problems, std::string_view column, std::span<const std::string_view> values) {
  std::vector<Problem> varied;
  for (const Problem& problem : problems) {
    for (const std::string_view value : values) set_column(varied.emplace_back(problem), column, value);
  }
  problems = std::move(varied);
}

}  // namespace

bool Scope::admits(const Problem& problem) const {
  const auto allows = [](const auto& list, const auto& value) {
    return list.empty() || std::ranges::find(list, value) != list.end();
  };
  const Operation& operation = operation_of(problem.op);
  const auto is_same = [&](char letter, Trans trans) {
    return name(trans)[0] == (letter == 'C' && !is_complex(problem.type) ? 'T' : letter);
  };
  const auto matches = [&](const std::string& pair) {
    return (!operation.has(Field::trans_a) || is_same(pair[0], problem.trans_a)) &&
           (!operation.has(Field::trans_b) || is_same(pair[1], problem.trans_b));
  };
  return allows(ops, problem.op) && allows(types, problem.type) &&
         (transposes.empty() || std::ranges::any_of(transposes, matches));
}

std::vector<Problem> kinds_in(const Scope& scope, const std::vector<Problem>& shapes) {
  std::map<std::string, Problem> bases;
  const auto add_base = [&](const Problem& base) { bases.try_emplace(kind_of(base), base); };
  std::vector<Problem> pairs;
  for (const Problem& shape : shapes) {
    add_base(resized(shape, {1, 1, 1, 1}, true));
    pairs.push_back({.op = shape.op, .type = shape.type});
  }
  if (pairs.empty()) pairs.emplace_back();
  for (const Problem& pair : pairs) {
    for (const Op op : scope.ops.empty() ? std::vector{pair.op} : scope.ops) {
      for (const Type type : scope.types.empty() ? std::vector{pair.type} : scope.types) {
        try {
          add_base(normalized({.op = op, .type = type}));
        } catch (const Error&) {
          continue;  // such as HERK of a real type
        }
      }
    }
  }

  std::vector<Problem> problems;
  problems.reserve(bases.size());
  for (const auto& base : bases) problems.push_back(base.second);
  vary(problems, "trans_a", names<Trans>());
  vary(problems, "trans_b", names<Trans>());
  vary(problems, "side", names<Side>());
  vary(problems, "uplo", names<Uplo>());
  vary(problems, "diag", names<Diag>());
  vary(problems, "vectors", names<Vectors>());
  std::map<std::string, Problem> kinds;
  for (const Problem& problem : problems) {
    try {
      const Problem kind = resized(problem, {1, 1, 1, 1}, true);
      if (scope.admits(kind)) kinds.try_emplace(kind_of(kind), kind);
    } catch (const Error&) {
      continue;  // such as HERK with T
    }
  }
  std::vector<Problem> list;
  list.reserve(kinds.size());
  for (const auto& kind : kinds) list.push_back(kind.second);
  return list;
}

std::vector<Problem> typical_probes(const Problem& kind) {
  return {resized(kind, {2048, 2048, 2048, 1}, true), resized(kind, {384, 384, 384, 1}, true),
          resized(kind, {1537, 1537, 1537, 1}, true)};
}

std::vector<Problem> awkward_probes(const Problem& kind) {
  constexpr Sizes kSizes[] = {
      {333, 277, 199, 3}, {1, 1, 1, 1},       {3, 5, 7, 1001}, {5003, 1, 3001, 1}, {1, 5003, 3001, 1},
      {9, 9, 100003, 1},  {2051, 2053, 1, 1}, {64, 64, 64, 1}, {24, 40, 16, 2},    {1024, 1024, 1024, 1}};
  std::vector<Problem> probes;
  for (const bool aligned : {false, true}) {
    for (const Sizes& sizes : kSizes) probes.push_back(resized(kind, sizes, aligned));
  }
  Problem indirect = probes.front();
  indirect.indirect = true;
  probes.push_back(indirect);
  return probes;
}

}  // namespace tw
