#include "shapes/reading.hpp"

namespace tw::test {
namespace {

/// A config whose line 5 holds `sizes`.
std::string config(const std::string& type, const std::string& sizes, const std::string& forks = "") {
  return fmt::format(
      "BenchmarkProblems:\n"
      "  - - {{{}}}\n"
      "    - ForkParameters: [{}]\n"
      "      BenchmarkFinalParameters:\n"
      "        - ProblemSizes: [{}]\n",
      type, forks, sizes);
}

std::string plain_config(const std::string& sizes, const std::string& forks = "") {
  return config("DataType: s, TransposeB: False", sizes, forks);
}

std::vector<Index> values_of_range(const std::string& entry) {
  std::vector<Index> values;
  for (const Shape& shape : Reading(plain_config("Range: [" + entry + "]")).shapes)
    values.push_back(shape.problem.m);
  return values;
}

TEST(TensileConfig, ReadsTheBlockStyleAndListsTheRestOnce) {
  const Reading reading(R"(# m, n, k
GlobalParameters:
  PrintLevel: 1
BenchmarkProblems:
  -
    - # the type
      OperationType: GEMM
      DataType: H
      DestDataType: single
      TransposeA: True
      TransposeB: false
      Batched: True
    -
      InitialSolutionParameters:
      BenchmarkCommonParameters:
        - EdgeType: ["ShiftPtr"]
        - DepthU: [8]
      ForkParameters:
        - DepthU: [16, 32]#[64]
        - EdgeType: [Branch]
        - WorkGroup:
          - [16, 8, 1]
        - ThreadTile: [[4, 4]]
      BenchmarkFinalParameters:
        - ProblemSizes:
          - Exact: [96, 48, 2, 300]
          - Exact: [96, 48, 2, 300, 128, 128, 0, 0]
          - MinStride: [1, 1, 1, 1]
  - - {OperationType: TensorContraction, DataType: s}
  - - {DataType: b8}
LibraryClient:
)");
  ASSERT_EQ(reading.problems, Strings{"gemm f16 TN 96x48x300 batch=2 out_type=f32"}) << reading.error;
  EXPECT_EQ(reading.shapes[0].hints,
            (Strings{"tile_m=64,tile_n=32,tile_k=16", "tile_m=64,tile_n=32,tile_k=32"}));
  EXPECT_EQ(reading.warnings,
            Strings{"input: ignored EdgeType, GlobalParameters, MinStride, TensorContraction problems, "
                    "further layouts of the same size, problems of type b8"});
}

TEST(TensileConfig, FollowsTensilesDefaultsAndOrders) {
  EXPECT_EQ(problems_in(config("DataType: 1", "Exact: [2, 3, 4]")), Strings{"gemm f64 NT 2x3x4"});
  EXPECT_EQ(problems_in(config("DataType: z, TransposeA: True, ComplexConjugateA: True", "Exact: [2, 3, 4]")),
            Strings{"gemm c64 CT 2x3x4"});
  EXPECT_EQ(problems_in(plain_config("Exact: [2, 3, 4, 10, 11, 12, -1]")),
            Strings{"gemm f32 NN 2x3x4 lda=12 ldc=11 ldd=10"});
  EXPECT_EQ(
      problems_in(config("DataType: s, Batched: True", "Exact: {sizes: [2, 3, 5, 4], stridesA: [-1, 8, 0]}")),
      Strings{"gemm f32 NT 2x3x4 batch=5 lda=8 stride_a=0"});
  EXPECT_EQ(problems_in("BenchmarkProblems: [[{DataType: s}]]"),
            (Strings{"gemm f32 NT 64x64x64", "gemm f32 NT 128x128x128", "gemm f32 NT 256x256x256",
                     "gemm f32 NT 448x448x448"}));
}

TEST(TensileConfig, ExpandsRanges) {
  using Values = std::vector<Index>;
  EXPECT_EQ(values_of_range("[5]"), Values{5});
  EXPECT_EQ(values_of_range("[5, 17]"), (Values{5, 10, 15}));
  EXPECT_EQ(values_of_range("[5, 2, 9]"), (Values{5, 7, 9}));
  EXPECT_EQ(values_of_range("[16, 16, 16, 200]"), (Values{16, 32, 64, 112, 176}));
  EXPECT_EQ(values_of_range("[9, 1, 3]"), Values{9});
  EXPECT_EQ(problems_in(config("DataType: s, Batched: True", "Range: [[2, 4], [3], [7], 1]")),
            (Strings{"gemm f32 NT 2x3x3 batch=7", "gemm f32 NT 4x3x3 batch=7"}));
  EXPECT_EQ(problems_in(plain_config("Range: [[2], [3], [4], [9]]")), Strings{"gemm f32 NN 2x3x4 ldd=9"});
  EXPECT_EQ(problems_in(plain_config("Range: [[1, 3], [1, 4], [1, 5]]")).size(), 60);
}

TEST(TensileConfig, FollowsAnchorsAndMergeKeys) {
  EXPECT_EQ(problems_in(R"(base: &base {DataType: d, TransposeB: False}
group: &group {BenchmarkFinalParameters: [ProblemSizes: [Exact: [2, 3, 4]]]}
BenchmarkProblems:
  - [*base, *group]
  - [{DataType: h, <<: *base}, *group]
)"),
            (Strings{"gemm f64 NN 2x3x4", "gemm f16 NN 2x3x4"}));
}

TEST(TensileConfig, TurnsPortableParametersIntoHints) {
  const auto hints = [](const std::string& forks) {
    return Reading(plain_config("Exact: [2, 3, 4]", forks)).shapes.at(0).hints;
  };
  EXPECT_EQ(hints("VectorWidth: [2]"), Strings{});
  EXPECT_EQ(hints("DepthU: 16"), Strings{"tile_k=16"});
  EXPECT_EQ(hints("GlobalSplitU: [1, 4], DepthU: [-1]"), (Strings{"slices=1", "slices=4"}));
  EXPECT_EQ(hints("MatrixInstruction: [[16, 16, 4, 1, 1, 4, 2, 2, 2]]"), Strings{"tile_m=128,tile_n=64"});
  EXPECT_EQ(hints("DepthU: [8], Groups: [[{ThreadTile: [2, 8]}, {ThreadTile: [8, 2], DepthU: 16}]]"),
            (Strings{"tile_m=32,tile_n=128,tile_k=8", "tile_m=128,tile_n=32,tile_k=16"}));
  std::string many;
  for (int value = 1; value <= 1000; ++value) many += std::to_string(value) + ',';
  EXPECT_EQ(hints("DepthU: [" + many + "], GlobalSplitU: [" + many + "]").size(), 64);
}

TEST(TensileConfig, NamesTheLineAndTheCause) {
  expect_refusal(plain_config("Exact: [2, 3, 1, 4]"), "input:5: these are 4 sizes, but with Batched: False");
  expect_refusal(plain_config("Exact: [2, x, 4]"), "input:5: Exact has 'x' where a whole number belongs");
  expect_refusal(plain_config("Exact: [-2, 3, 4]"), "input:5: m is -2");
  expect_refusal(plain_config("Range: [[8], 64, [8]]"),
                 "input:5: the bare 64 in a Range must name an earlier index");
  expect_refusal(config("Batched: True", ""), "input:2: the ProblemType has no DataType");
  expect_refusal(config("DataType: s, Batched: perhaps", ""), "input:2: Batched is 'perhaps'");
  expect_refusal("BenchmarkProblems: 3\n", "input:1: BenchmarkProblems must be a list");
  expect_refusal("GlobalParameters: {}\nBenchmarkProblems: ]\n", "input:2: this is not valid YAML");
  expect_refusal("{BenchmarkProblems: []}\n,\n", "input:2: this is not valid YAML");
}

TEST(TensileConfig, RefusesWhatWouldNeverEnd) {
  for (const char* entry : {"[8, 0, 64]", "[0, 64]", "[8, 2, -1, 64]", "[8, -1, 64]"}) {
    expect_refusal(plain_config(fmt::format("Range: [{}]", entry)), "input:5: a Range has a step of");
  }
  for (const char* entries : {"[1, 1, 2000000000]", "[1, 101], [1, 100], [1, 100]"}) {
    expect_refusal(plain_config(fmt::format("Range: [{}]", entries)),
                   "input:5: a Range names more than a million");
  }
  std::string bomb = "GlobalParameters:\n  a0: &a0 [x, x]\n";
  for (int level = 1; level < 60; ++level)
    bomb += fmt::format("  a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  expect_refusal(bomb, "input:22: aliases expand to more than");
  expect_refusal("BenchmarkProblems: &self [*self]\n", "input:1: an alias stands inside its own anchor");
  expect_refusal("BenchmarkProblems: " + repeated("[", 1000) + repeated("]", 1000),
                 "input:1: the file nests more than");
}

TEST(TensileLogic, ReadsBothForms) {
  const std::string type =
      "{OperationType: GEMM, DataType: 7, DestDataType: 0, Batched: true, TransposeB: false}";
  const std::string solutions =
      "[{SolutionIndex: 0, MacroTile0: 64, MacroTile1: 32, DepthU: 8}, {SolutionIndex: 1, GlobalSplitU: 4}]";
  const std::string table = "[[[20, 30, 1, 40], [1, 9.5]], [[5, 6, 7, 8, 5, 5, 16, 8], [0, 1.0]]]";
  for (const std::string& file :
       {fmt::format("- {{MinimumRequiredVersion: 4.33.0}}\n- name\n- gfx90a\n- [Device 1]\n- {}\n- {}\n- [2, "
                    "3, 0, 1]\n- {}\n- null\n",
                    type, solutions, table),
        fmt::format("ProblemType: {}\nSolutions: {}\nLibrary: {{table: {}}}\n", type, solutions, table)}) {
    const Reading reading(file);
    ASSERT_EQ(reading.problems, (Strings{"gemm bf16 NN 20x30x40 out_type=f32",
                                         "gemm bf16 NN 5x6x8 batch=7 out_type=f32 lda=16"}))
        << reading.error;
    EXPECT_EQ(reading.shapes[0].hints, Strings{"slices=4"});
    EXPECT_EQ(reading.shapes[1].hints, Strings{"tile_m=64,tile_n=32,tile_k=8"});
  }
  expect_refusal("- {MinimumRequiredVersion: 4.33.0}\n- name\n",
                 "input:1: a logic file is a list of 8 or more items");
}

TEST(TensileTypes, FollowTheNumberingOfEachTensile) {
  const auto problem_of = [](const std::string& type) {
    const Reading reading("BenchmarkProblems: [[{" + type +
                          "}, {BenchmarkFinalParameters: [ProblemSizes: [Exact: [1, 2, 3]]]}]]");
    return reading.problems.empty() ? "none" : reading.problems.front();
  };
  EXPECT_EQ(problem_of("DataType: 11"), "none");
  EXPECT_EQ(problem_of("DataType: 11, UseBias: 0"), "gemm e4m3 NT 1x2x3");
  EXPECT_EQ(problem_of("DataType: 15, DestDataType: 4, UseBias: 0"), "gemm e4m3 NT 1x2x3 out_type=f16");
  EXPECT_EQ(problem_of("DataType: 0, F32XdlMathOp: 10, UseBias: 0"), "gemm tf32 NT 1x2x3");
  EXPECT_EQ(problem_of("DataType: 0, F32XdlMathOp: 0"), "gemm f32 NT 1x2x3");
  EXPECT_EQ(problem_of("DataType: h, DataTypeA: f8"), "none");
}

}  // namespace
}  // namespace tw::test
