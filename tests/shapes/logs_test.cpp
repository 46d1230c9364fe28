#include "runtime/call_log.hpp"
#include "shapes/reading.hpp"

namespace tw::test {
namespace {

TEST(CallLogFormat, ReadsWhatTheLibraryWrites) {
  const Problem gemm =
      normalized({.type = Type::f16, .m = 8, .n = 2, .k = 3, .a = {.ld = 9, .alignment = 2}, .bias = true});
  const Problem trsm = normalized({.op = Op::trsm, .side = Side::right, .m = 4, .n = 5});
  const TemporaryFolder folder;
  setenv("TILEWRIGHT_LOG", (folder.path() / "log").c_str(), 1);
  const CallLog log;
  unsetenv("TILEWRIGHT_LOG");
  log.write(gemm, "tiled", "a reason", true);
  log.write(trsm, std::nullopt, "too small", false);
  log.write(gemm, "tiled", "a reason", false);

  const Reading reading(read_file(folder.path() / "log"));
  ASSERT_EQ(reading.shapes.size(), 2) << reading.error;
  EXPECT_EQ(reading.shapes[0].problem, gemm);
  EXPECT_EQ(reading.shapes[0].calls, 2);
  EXPECT_EQ(reading.shapes[1].problem, trsm);
  EXPECT_EQ(reading.warnings, Strings{});
}

TEST(CallLogFormat, ForgivesOnlyALastLineThatIsCutShort) {
  const std::string good = "{\"m\":1,\"n\":2,\"k\":3,\"hue\":4}\n";
  const Reading killed(good + "{\"m\":1,\"n");
  EXPECT_EQ(killed.problems, Strings{"gemm f32 NN 1x2x3"});
  EXPECT_EQ(killed.warnings, Strings{"input: ignored key 'hue', the last line, which is cut short"});
  expect_refusal(good + "{\"m\":1,\"n\n" + good, "input:2: the line is not a JSON object");
  expect_refusal(good + "{\"m\":1,\"n\":2}\n", "input:2: k is missing");
  expect_refusal(good + "{\"m\":1.5,\"n\":2,\"k\":3}\n", "input:2: m is '1.5'");
  expect_refusal("{\"n\":" + repeated("[", 100000) + "\n", "input:1: the line nests too deeply");
}

TEST(VendorLogs, TheThreeLayersOfRocblasAgree) {
  const Reading reading(
      "starting up, rank 0\n"
      "rocblas_create_handle,atomics_allowed\n"
      "rocblas_dgemm,T,N,50,60,70,1,0x1000,72,0x2000,70,0,0x3000,50,atomics_allowed\n"
      "step 1 done\n"
      "./rocblas-bench -f gemm -r f64_r --transposeA T --transposeB N -m 50 -n 60 -k 70 --alpha -1 --lda 72 "
      "\\\n"
      "  --atomics_not_allowed --ldb 70 --beta 0 --ldc 50\n"
      "[rank 1] rocblas_dgemm_64,T,N,50,60,70,1,0x1000,72,0x2000,70,0,0x3000,50,atomics_allowed\n"
      "rocblas_saxpy,100,2,0x1000,1,0x2000,1,atomics_allowed\n"
      "- { rocblas_function: \"rocblas_dgemm\", transA: 'T', transB: 'N', M: 50, N: 60, K: 70, lda: 72, ldb: "
      "70, "
      "ldc: 50, call_count: 40 }\n");
  ASSERT_EQ(reading.problems, Strings{"gemm f64 TN 50x60x70 lda=72"}) << reading.error;
  EXPECT_EQ(reading.shapes[0].calls, 40);
  EXPECT_EQ(reading.warnings, Strings{"input: ignored rocblas_create_handle, rocblas_saxpy"});
}

TEST(VendorLogs, ReadsEachKindOfRecord) {
  const std::pair<const char*, const char*> records[] = {
      {"rocblas_cgemm,C,N,2,3,4,(1,0),0x1,4,0x2,5,(0,0),0x3,2,atomics_allowed", "gemm c32 CN 2x3x4 ldb=5"},
      {"rocblas_hgemm_strided_batched,N,N,2,3,4,1,0x1,2,0,0x2,4,12,0,0x3,2,8,9,atomics_allowed",
       "gemm f16 NN 2x3x4 batch=9 stride_a=0 stride_c=8"},
      {"rocblas_gemm_strided_batched_ex,N,T,2,3,4,1,0x1,bf16_r,2,8,0x2,bf16_r,3,12,0,0x3,f32_r,2,6,0x4,f32_r,"
       "2,6,7,f32_r,0,0",
       "gemm bf16 NT 2x3x4 batch=7 out_type=f32"},
      {"rocblas_zgemm_batched,N,N,2,3,4,(1,0),0x1,2,0x2,4,(0,0),0x3,2,5",
       "gemm c64 NN 2x3x4 batch=5 indirect=1 stride_a=0 stride_b=0 stride_c=0"},
      {"rocblas_strsm,R,U,T,U,6,4,1,0x1,4,0x2,6,atomics_allowed", "trsm f32 RUTU 6x4"},
      {"rocblas_zherk,U,C,6,4,1,0x1,4,0,0x2,6", "herk c64 UC 6x6x4"},
      {"rocblas-bench -f trsm -r f64_r --side L --uplo U --transposeA N --diag N -m 32 -n 8 --lda 40 --ldb "
       "32",
       "trsm f64 LUNN 32x8 lda=40"},
      {"rocblas-bench --function=syrk --precision s --sizen 7", "syrk f32 UN 7x7x128"},
      {"rocblas-bench -f gemm_ex -m 2 -n 3 -k 4 --a_type i8_r --b_type i8_r --c_type i32_r --d_type i32_r "
       "--ldd 8",
       "gemm i8 NN 2x3x4 ldd=8"},
      {"hipblaslt-bench --api_method c -m 2 -n 3 -k 4 --lda 4  --stride_a 0 --stride_c 0 --transA T "
       "--batch_count 1  "
       "--a_type bf16_r --b_type bf16_r --d_type bf16_r --bias_vector --activation_type gelu",
       "gemm bf16 TN 2x3x4 bias=1 activation=gelu"},
      {"hipblaslt-bench -m 2 -n 3 -k 4 --precision f32_r --compute_type xf32_r", "gemm tf32 NN 2x3x4"},
      {"- {function: matmul, M: 2, N: 3, K: 4, transB: T, bias_vector: false, a_type: f8_r, b_type: f8_r, "
       "d_type: f16_r}",
       "gemm e4m3 NT 2x3x4 out_type=f16"},
      {"rocblas_sgemm,N,N,2,3,4,1,0x1,2,0x2,4,0.5,0x3,2", "gemm f32 NN 2x3x4 beta=1"},
      {"rocblas_sgemm,N,N,2,3,4,0x8,0x1,2,0x2,4,0x7f00,0x3,2", "gemm f32 NN 2x3x4 beta=1"},
      {"rocblas-bench -f gemm -r c -m 2 -n 3 -k 4 --beta 0 --betai -.5", "gemm c32 NN 2x3x4 beta=1"},
      {"hipblaslt-bench -m 2 -n 3 -k 4 --beta -0.000000", "gemm f16 NN 2x3x4"},
      {"rocblas_sgemm,111,112,2,3,4,1,0x1,2,0x2,3,0,0x3,2", "gemm f32 NT 2x3x4"},
      {"rocblas_dtrsm,142,122,113,132,6,4,1,0x1,4,0x2,6", "trsm f64 RLTU 6x4"},
      {"rocblas_gemm_ex,111,111,2,3,4,1,0x1,150,2,0x2,150,4,0,0x3,151,2,0x3,151,2,151,0,0",
       "gemm f16 NN 2x3x4 out_type=f32"},
      {" 50%|## | 1/2 [00:01<00:01, 1it/s]rocblas_sgemm,N,N,2,3,4,1,0x1,2,0x2,4,0,0x3,2",
       "gemm f32 NN 2x3x4"},
      {"rocblas-bench -f gemm -m 2 -n 3 -k 4 --batch_count 5 --math_mode 1", "gemm tf32 NN 2x3x4"},
      {"rocblas-bench -f gemm_strided_batched -m 2 -n 3 -k 4 --bsa 16 --batch 5",
       "gemm f32 NN 2x3x4 batch=5 stride_a=16"},
      {"rocblas-bench -f gemm_ex -m 2 -n 3 -k 4 --a_type bf16_r --b_type bf16_r",
       "gemm bf16 NN 2x3x4 out_type=f32"},
      {"hipblaslt-bench -m 2 -n 3 -k 4 --batch_count 5 --stride_a 0", "gemm f16 NN 2x3x4 batch=5"},
      {"hipblaslt-bench -m 2 -n 3 -k 4 --batch_count 5 --stride_a 0 --any_stride",
       "gemm f16 NN 2x3x4 batch=5 stride_a=0"},
      {"GemmAndBiasTunableOp_Half_TN,tn_2_3_4_ld_4_4_2,Default,0.1,BLAS_PARAMS: - { function: matmul, M: 2, "
       "N: 3, K: 4, "
       "transA: t, transB: n, a_type: f16_r, c_type: f16_r, activation: GELU, bias_type: f16_r }",
       "gemm f16 TN 2x3x4 bias=1 activation=gelu"},
      {"GemmTunableOp_c10::complex<float>_NN,nn_2_3_4_ld_2_4_2,BLAS_PARAMS: - { function: matmul, M: 2, N: "
       "3, K: 4, "
       "alpha: (1.0000, 0.0000), beta: (0.0000, 0.0000), a_type: f32_r, b_type: f32_r, c_type: f32_r, "
       "d_type: f32_r }",
       "gemm c32 NN 2x3x4"},
      {"GemmStridedBatchedTunableOp_Half_NN,nn_2_3_4_B_5_ld_2_4_2,BLAS_PARAMS: - { function: matmul, "
       "stride_a: 0, "
       "a_type: f16_r, c_type: f32_r, d_type: f16_r }",
       "gemm f16 NN 2x3x4 batch=5 out_type=f32 stride_a=0"},
      {"- { function: matmul, M: 2, N: 3, K: 4, a_type: f64_r, d_type: f64_r, compute_type: f64_c }",
       "gemm c64 NN 2x3x4"},
      {"GemmTunableOp_BFloat16_TN,tn_20_30_40_ld_48_40_20", "gemm bf16 TN 20x30x40 lda=48"},
      {"Validator,PT_VERSION,2.6.0\nGemmTunableOp_c10::complex<float>_NN,nn_2_3_4,Default,0.01",
       "gemm c32 NN 2x3x4"},
      {"GemmStridedBatchedTunableOp_Half_NT,nt_2_3_4_B_5_ld_2_3_2", "gemm f16 NT 2x3x4 batch=5"},
      {"GemmAndBiasTunableOp_tf32_TN,tn_2_3_4_ld_4_4_2", "gemm tf32 TN 2x3x4 bias=1"},
      {"ScaledGemmTunableOp_Float8_e4m3fn_Float8_e4m3fn_Half_TN,tn_2_3_4_ld_4_4_2_rw_0_bias_None",
       "gemm e4m3 TN 2x3x4 out_type=f16"},
  };
  for (const auto& [line, problem] : records) {
    const Reading reading(line);
    EXPECT_EQ(reading.problems, Strings{problem}) << line << reading.error;
    EXPECT_EQ(reading.warnings, Strings{}) << line;
  }
}

TEST(VendorLogs, ACallCountsOnceHoweverManyLayersLogIt) {
  const std::string log =
      repeated("rocblas_sgemm,N,N,2,3,4,1,0x1,2,0x2,4,0,0x3,2\n./rocblas-bench -f gemm -m 2 -n 3 -k 4\n", 3);
  EXPECT_EQ(Reading(log).shapes.at(0).calls, 3);
  EXPECT_EQ(Reading(log + "- { rocblas_function: rocblas_sgemm, M: 2, N: 3, K: 4, call_count: 3 }")
                .shapes.at(0)
                .calls,
            3);
}

TEST(VendorLogs, KeepsEveryProductOfALine) {
  for (const char* line :
       {"hipblaslt-bench --api_method c --grouped_gemm  -m 2 -n 3 -k 4 --lda 2 -m 5 -n 6 -k 4 --lda 8 "
        "--transB T",
        "hipblaslt-bench --grouped_gemm -m 2 -m 5 -n 3 -n 6 -k 4 --lda 2 --lda 8 --transB T",
        "- { function: matmul, grouped_gemm: \" m: 2, n: 3, k: 4, lda: 2, m: 5, n: 6, k: 4, lda: 8\", "
        "transB: T }",
        "hipblaslt-bench -m 2 -n 3 -k 4 --transB T ./hipblaslt-bench -m 5 -n 6 -k 4 --lda 8 --transB T"}) {
    EXPECT_EQ(problems_in(line), (Strings{"gemm f16 NT 2x3x4", "gemm f16 NT 5x6x4 lda=8"})) << line;
  }
}

TEST(VendorLogs, ForgivesTheLastLineOfAKilledProgram) {
  const Reading reading("rocblas_sgemm,N,N,2,3,4,1,0x1,2,0x2,4,0,0x3,2\nrocblas_sgemm,N,N,2");
  EXPECT_EQ(reading.problems, Strings{"gemm f32 NN 2x3x4"});
  EXPECT_EQ(reading.warnings, Strings{"input: ignored the last line, which is cut short"});
}

TEST(VendorLogs, AGradientIsNoBias) {
  const Reading reading(
      "hipblaslt-bench -m 2 -n 3 -k 4 --gradient --bias_vector --activation_type gelu --scaleA 2");
  EXPECT_EQ(reading.problems, Strings{"gemm f16 NN 2x3x4"});
  EXPECT_EQ(reading.warnings, Strings{"input: ignored a scale for each row or block, gradient epilogues"});
}

TEST(Reports, ReadBackAsTheirShapes) {
  const TemporaryFolder folder;
  const std::string csv =
      "group,op,type,trans_a,trans_b,m,n,k,batch,lda,calls\na,gemm,f16,T,N,1,2,3,1,8,7\n,gemm,f32,N,N,4,5,6,"
      "1,,1\n";
  const std::string report = run_tilewright({"shapes", folder.write("in.csv", csv), "--json", "-"}).out;
  std::string one_line = report;
  std::erase(one_line, '\n');
  for (const std::string& text : {report, one_line})
    EXPECT_EQ(to_csv(Reading(text).shapes), csv) << Reading(text).error;
  const Reading hinted(
      R"({"device": {"a": 1}, "results": [{"m": 1.0, "n": 2, "k": 3, "hints": ["tile_m=64"]}]})");
  EXPECT_EQ(hinted.shapes.at(0).hints, Strings{"tile_m=64"});
  expect_refusal("{\n  \"results\": [\n{\"m\": 1, \"n\": 2}\n  ]\n}", "input:3: k is missing");
  EXPECT_NE(Reading(report.substr(0, report.size() - 9)).error.find("not valid JSON"), std::string::npos);
}

TEST(VendorLogs, SaysWhatHasNoMeaningHere) {
  const Reading reading(
      "hipblaslt-bench -m 2 -n 3 -k 4 --a_type bf8_r --b_type bf8_r\n"
      "hipblaslt-bench -m 2 -n 3 -k 4 --a_type f8_r --b_type f16_r\n"
      "hipblaslt-bench -m 2 -n 3 -k 4 --a_type f8_r --b_type f8_r --d_type f8_r --activation_type swish\n");
  EXPECT_EQ(reading.problems, Strings{"gemm e4m3 NN 2x3x4"});
  EXPECT_EQ(reading.warnings,
            Strings{"input: ignored problems of type bf8_r, problems that mix f8_r and f16_r, the "
                    "activation swish, the output type f8_r (read as bf16)"});
}

TEST(VendorLogs, NamesTheLineAndTheCause) {
  expect_refusal("noise\nrocblas_sgemm,N,N,2,3\n", "input:2: rocblas_sgemm has 4 arguments, but needs 13");
  expect_refusal("rocblas-bench -f gemm -m $M\n", "input:1: m is '$M'");
  expect_refusal("rocblas-bench -f gemm --transposeA Q\n", "input:1: trans_a is 'Q'");
  expect_refusal("- { rocblas_function: \"rocblas_sgemm\", M: 3\n",
                 "input:1: the record has no closing brace");
  expect_refusal("GemmTunableOp_Half_NN,nn_2_3\n",
                 "input:1: GemmTunableOp_Half_NN must be followed by a signature");
  expect_refusal("GemmTunableOp_Half_NN,nn_2_3_4_ld_2\n",
                 "input:1: the signature nn_2_3_4_ld_2 is cut short");
}

}  // namespace
}  // namespace tw::test
