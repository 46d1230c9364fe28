#include <gtest/gtest.h>

#include <random>

#include "problem/call.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"
#include "problem/text.hpp"

namespace tw {
namespace {

/// Valid problems of every operation, type and layout.
std::vector<Problem> random_problems(std::size_t count) {
  std::mt19937 random(7);
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  const auto pick = [&]<class Enum>(Enum& field) {
    field = static_cast<Enum>(below(std::ssize(names<Enum>())));
  };
  std::vector<Problem> problems;
  while (problems.size() < count) {
    Problem p{.m = below(5), .n = below(5), .k = below(5), .batch = below(4), .indirect = below(4) == 0};
    pick(p.type), pick(p.trans_a), pick(p.trans_b), pick(p.side), pick(p.uplo), pick(p.diag), pick(p.math);
    if (below(2) == 0) pick(p.op);
    if (below(4) == 0) pick(p.out_type);
    if (below(4) == 0) pick(p.activation);
    p.bias = below(4) == 0;
    for (const Slot slot : kMatrixSlots) {
      if (below(2) == 0) p.layout(slot).ld = 1 + below(8);
      if (below(3) == 0) p.layout(slot).stride = below(20);
      if (below(3) == 0) p.layout(slot).alignment = 1 << below(7);
    }
    for (const Slot slot : kVectorSlots) {
      if (below(2) == 0)
        p.vector(slot) = {below(7) - 3, below(2) == 0 ? Layout::kDense : below(20), 1 << below(7)};
    }
    p.kl = below(3), p.ku = below(3), p.conjugated = below(4) == 0;
    try {
      problems.push_back(normalized(p));
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), TW_INVALID_ARGUMENT);
    }
  }
  return problems;
}

std::string refusal_of_key(std::string_view key) {
  try {
    return "accepted as " + to_key(from_key(key));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Problem, KeysRoundTripAndNormalizingTwiceChangesNothing) {
  for (const Problem& problem : random_problems(3000)) {
    ASSERT_EQ(from_key(to_key(problem)), problem) << to_key(problem);
    ASSERT_EQ(normalized(problem), problem) << to_key(problem);
  }
}

TEST(Problem, KeepsADenseMatrixApartFromAPaddedOne) {
  const Problem dense_d = normalized({.m = 4, .n = 2, .k = 3, .batch = 2, .c = {.ld = 8}, .d = {.ld = 4}});
  const Problem dense_c = normalized({.m = 4, .n = 2, .k = 3, .batch = 2, .d = {.ld = 8}});
  const Problem in_place = normalized({.m = 4, .n = 2, .k = 3, .batch = 2, .c = {.ld = 8}});
  EXPECT_EQ(describe(dense_d), "gemm f32 NN 4x2x3 batch=2 ldc=8 ldd=4");
  EXPECT_EQ(describe(dense_c), "gemm f32 NN 4x2x3 batch=2 ldd=8");
  EXPECT_EQ(describe(in_place), "gemm f32 NN 4x2x3 batch=2 ldc=8");
  for (const Problem& problem : {dense_d, dense_c, in_place}) EXPECT_EQ(from_key(to_key(problem)), problem);
  EXPECT_EQ(dense_d.d, (Layout{4, 8}));
  EXPECT_EQ(in_place.d, (Layout{8, 16}));
}

TEST(Problem, StoredKeysKeepTheirSpelling) {
  EXPECT_EQ(to_key(normalized({.type = Type::bf16, .trans_a = Trans::t, .m = 4, .n = 2, .k = 3})),
            "op=gemm type=bf16 trans_a=T trans_b=N m=4 n=2 k=3 batch=1");
  EXPECT_EQ(to_key(normalized(
                {.op = Op::trsm, .uplo = Uplo::upper, .m = 4, .n = 2, .b = {.ld = 5, .alignment = 4}})),
            "op=trsm type=f32 trans_a=N m=4 n=2 batch=1 uplo=U ldb=5 align_b=4");
}

TEST(Problem, EqualWorkComparesEqual) {
  const Problem plain = from_key("trans_a=T m=4 n=2 k=3");
  for (const char* extra :
       {"trans_a=C", "side=R uplo=U diag=U", "lda=3", "stride_a=99", "align_b=256", "out_type=f32"}) {
    const Problem same = from_key(std::string("trans_a=T m=4 n=2 k=3 ") + extra);
    EXPECT_EQ(same, plain) << extra;
    EXPECT_EQ(ProblemHash{}(same), ProblemHash{}(plain));
  }
}

TEST(Problem, KindsDisregardSizesAndLayoutsOnly) {
  EXPECT_EQ(kind_of(from_key("m=4 n=2 k=3")), kind_of(from_key("m=9 n=8 k=7 batch=6 lda=16 align_c=4")));
  for (const char* other : {"type=f64", "trans_b=T", "bias=1", "indirect=1", "math=split", "op=symm"}) {
    EXPECT_NE(kind_of(from_key("m=4 n=2 k=3")), kind_of(from_key(std::string("m=4 n=2 k=3 ") + other)))
        << other;
  }
}

TEST(Problem, RefusalsNameTheField) {
  const std::pair<const char*, const char*> cases[] = {
      {"m=2147483648", "m is 2147483648"},
      {"type=i32", "type must be"},
      {"op=trsm type=f16", "type is f16, but trsm takes"},
      {"op=herk type=f32", "type is f32, but herk takes"},
      {"op=syrk type=c32 trans_a=C", "trans_a must be N or T"},
      {"type=f64 out_type=f32", "out_type f32 does not go"},
      {"type=c32 bias=1", "bias needs"},
      {"m=4 n=4 k=4 ldb=3", "ldb is 3"},
      {"m=4 n=4 k=4 align_a=12", "align_a is 12"},
      {"m=4 n=4 k=4 batch=2 stride_c=0", "stride_c is 0"},
      {"m=2147483647 n=2147483647", "matrix c spans"},
      {"hue=1", "there is no column 'hue'"},
      {"m", "'m' should read name=value"},
  };
  for (const auto& [key, message] : cases)
    EXPECT_TRUE(refusal_of_key(key).starts_with(message)) << refusal_of_key(key);
}

TEST(Problem, KnowsItsExtentsAndCosts) {
  const Problem gemm = from_key("type=f16 out_type=f32 trans_a=T m=4 n=2 k=3 batch=5 lda=6 stride_b=0");
  EXPECT_EQ(span_of(gemm, Slot::a), 4 * 24 + 3 * 6 + 3);
  EXPECT_EQ(span_of(gemm, Slot::b), 6);
  EXPECT_EQ(column_alignment(gemm, Slot::a), 4);
  EXPECT_EQ(flops_of(gemm), 2 * 4 * 2 * 3 * 5);
  EXPECT_EQ(bytes_of(gemm), 12 * 2 * 5 + 6 * 2 + 8 * 4 * 5);
  const Problem trsm = from_key("op=trsm type=c64 side=R m=4 n=2");
  EXPECT_EQ(extent_of(trsm, Slot::a).rows, 2);
  EXPECT_EQ(output_of(trsm), Slot::b);
  EXPECT_EQ(flops_of(trsm), 4 * 4 * 2 * 2);
}

TEST(Problem, RowMajorCallsBecomeTheirTranspose) {
  alignas(16) static std::array<char, 48> memory;
  const auto transposed = [](tw_op op, tw_transpose trans_a) {
    const tw_call call{.op = op,
                       .type = TW_C32,
                       .layout = TW_ROW_MAJOR,
                       .trans_a = trans_a,
                       .m = 2,
                       .n = 3,
                       .k = 4,
                       .batch = 1,
                       .alpha = {1},
                       .a = {&memory[0], 0, 7},
                       .b = {&memory[16], 0, 8},
                       .c = {&memory[32], 0, 9}};
    const Call checked = checked_call(call, {});
    return describe(checked.problem) + (checked.arguments[Slot::a].base == call.b.data ? " swapped" : "");
  };
  EXPECT_EQ(transposed(TW_GEMM, TW_CONJ_TRANS), "gemm c32 NC 3x2x4 lda=8 ldb=7 ldc=9 swapped");
  EXPECT_EQ(transposed(TW_GEMMT, TW_TRANS), "gemmt c32 UNT 3x3x4 lda=8 ldb=7 ldc=9 swapped");
  EXPECT_EQ(transposed(TW_HEMM, TW_NO_TRANS), "hemm c32 RU 3x2 lda=7 ldb=8 ldc=9");
  EXPECT_EQ(transposed(TW_SYRK, TW_TRANS), "syrk c32 UN 3x3x4 lda=7 ldc=9");
  EXPECT_EQ(transposed(TW_HER2K, TW_NO_TRANS), "her2k c32 UC 3x3x4 lda=8 ldb=7 ldc=9 swapped");
  EXPECT_EQ(transposed(TW_TRSM, TW_TRANS), "trsm c32 RUTN 3x2 lda=7 ldb=8");
}

TEST(Problem, DroppingTheProductKeepsTheOutputsLayout) {
  for (const Problem& problem : random_problems(500)) {
    if (operation_of(problem.op).drop_product == nullptr) continue;
    Problem scaling = problem;
    Arguments arguments;
    drop_product(scaling, arguments);
    EXPECT_EQ(scaling.k, 0);
    EXPECT_EQ(scaling.d, problem.layout(output_of(problem))) << to_key(problem);
    EXPECT_TRUE(extent_of(scaling, Slot::a).empty());
  }
}

TEST(Text, SplitsAndTrims) {
  EXPECT_EQ(split("a,,b,", ','), (std::vector<std::string_view>{"a", "", "b", ""}));
  EXPECT_TRUE(split("", ',').empty());
  EXPECT_EQ(trimmed(" \ta b\r\n"), "a b");
  EXPECT_EQ(lowercase("Größe A"), "größe a");
}

}  // namespace
}  // namespace tw
