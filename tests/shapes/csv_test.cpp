#include "shapes/reading.hpp"

namespace tw::test {
namespace {

TEST(ShapeCsv, ReadsWhatSpreadsheetsSaveAndPeopleType) {
  const Strings expected = {"gemm bf16 TN 1024x8x4096", "gemm f32 NN 3x4x5 batch=6"};
  for (const char* file : {
           "type,trans_a,m,n,k,batch\nbf16,T,1024,8,4096,1\nf32,N,3,4,5,6\n",
           "\xEF\xBB\xBFtype,trans_a,m,n,k,batch\r\nbf16,T,1024,8,4096,1\r\nf32,N,3,4,5,6",
           "type,trans_a,m,n,k,batch\rbf16,T,1024,8,4096,1\rf32,N,3,4,5,6\r",
           "sep=;\ntype;trans_a;m;n;k;batch\nbf16;T;1024,0;8;4 096;\n;;3;4;5;6\n",
           "type\ttrans_a\tm\tn\tk\tbatch\nbf16\tT\t1024.00\t8\t4096\t\n\t\t3\t4\t5\t6\n",
           "type  trans_a    m n    k batch\nbf16  T       1024 8 4096 1\n f32  N          3 4    5 6 \n",
           "\"type\",\"trans_a\",\"m\",\"n\",\"k\",\"batch\"\n\"bf16\",\"T\",\"1,024\",8,4096,1\nf32,N,3,4,5,"
           "6\n",
           "DType , Trans A , M , N , K , Batch Size\nBFloat16, TRUE, 1024, 8, 4096, 1\nfp32, n, 3, 4, 5, "
           "6\n",
           "Our shapes, by m n "
           "k,,\n,,,\n\n,type,trans_a,m,n,k,batch,,\n,bf16,T,1024,8,4096,1,,\n,,,,,,,,\n,f32,N,3,4,5,6,,\n",
           "# type,trans_a,m,n,k,batch\nbf16,T,1024,8,4096,1\n# f32,N,9,9,9,9\nf32,N,3,4,5,6\n",
           "k,n,m,trans_a,type\n4096,8,1024,C,bf16\n4096,8,1024,T,bf16\nm,n,k,batch\n3,4,5,6\n",
       }) {
    const Reading reading(file);
    EXPECT_EQ(reading.problems, expected) << file << reading.error;
    EXPECT_EQ(reading.warnings, Strings{}) << file;
  }
}

TEST(ShapeCsv, ReadsOtherOperationsWithoutTheSizesThatTheyLack) {
  EXPECT_EQ(problems_in("op,m,n,k,side,uplo,diag\ntrsm,8,4,,right,Upper,unit\nsyrk,,5,3,,,\ntrtri,7,7,,,,\n"),
            (Strings{"trsm f32 RUNU 8x4", "syrk f32 LN 5x5x3", "trtri f32 LN 7x7"}));
  EXPECT_EQ(problems_in("op,m,n\ntrsm,8,4\n"), Strings{"trsm f32 LLNN 8x4"});
}

TEST(ShapeCsv, ReadsFactorizationsWithLapacksSizes) {
  EXPECT_EQ(problems_in("op,n\npotrf,9\nGETRF,8\ngetri,7\n"),
            (Strings{"potrf f32 L 9x9", "getrf f32  8x8", "getri f32  7x7"}));
  for (const char* file : {"op,n,nrhs\ngesv,9,2\ngetrf,8,0\n", "op,M,N,NRHS\ngesv,9,9,2\ngetrf,8,8,\n",
                           "op,m,n,nrhs\ngesv,9,,2\ngetrf,,8,\n", "op,m,n\ngesv,9,2\ngetrf,8,8\n"})
    EXPECT_EQ(problems_in(file), (Strings{"gesv f32  9x2", "getrf f32  8x8"})) << file;
  expect_refusal("op,n\ngesv,9\n", "input:2: gesv needs its order and its right-hand sides");
  expect_refusal("op,m,n,nrhs\nposv,9,5,2\n",
                 "input:2: n is 5, which is neither the order m (9) nor nrhs (2)");
  expect_refusal("op,n\ngemm,9\n", "input:2: m is missing");
}

TEST(ShapeCsv, TakesTheTypeFromARoutinesFirstLetter) {
  EXPECT_EQ(problems_in("type,op,n,k\n,dgetrf,8,\nc64,ZPOTRF,9,\n,ssyrk,5,3\nf64,syrk,5,3\n"),
            (Strings{"getrf f64  8x8", "potrf c64 L 9x9", "syrk f32 LN 5x5x3", "syrk f64 LN 5x5x3"}));
  expect_refusal("op,type,n\ndpotrf,f32,9\n", "input:2: type is f32, but the first letter of op means f64");
  expect_refusal("op,n\ndpotrff,9\n", "input:2: op is 'dpotrff', but must be one of");
}

TEST(ShapeCsv, ListsRightHandSidesThatItCannotUse) {
  EXPECT_EQ(Reading("m,n,k,nrhs,rhs\n1,2,3,4,weights\n").warnings,
            Strings{"input: ignored column 'rhs', nrhs where op has none"});
}

TEST(ShapeCsv, ReadsExponentsThatHideNoDigit) {
  EXPECT_EQ(problems_in("m,n,k\n2.56E+02,8.00E+00,1e6\n"), Strings{"gemm f32 NN 256x8x1000000"});
  expect_refusal("m,n,k\n1.02E+03,1,1\n", "input:2: m is '1.02E+03', which may be rounded");
  expect_refusal("m,n,k\n1.25E+01,1,1\n", "input:2: m is '1.25E+01', but must be a whole number");
}

TEST(ShapeCsv, ListsForeignColumnsOnce) {
  const Reading reading("m,n,k,cublas_us,size,note\n1,2,3,6.0,large,\"two\nlines\"\n4,5,6,7.5,small,\n");
  EXPECT_EQ(reading.problems, (Strings{"gemm f32 NN 1x2x3", "gemm f32 NN 4x5x6"}));
  EXPECT_EQ(reading.warnings, Strings{"input: ignored column 'cublas_us', column 'note', column 'size'"});
}

TEST(ShapeCsv, PassesOverARowOfTotals) {
  const Reading reading("group,m,n,k\na,1,2,3\nb,4,5,6\nTotal,5,7,9\n");
  EXPECT_EQ(reading.problems, (Strings{"gemm f32 NN 1x2x3", "gemm f32 NN 4x5x6"}));
  EXPECT_EQ(reading.warnings, Strings{"input: ignored the row of totals"});
  EXPECT_EQ(problems_in("group,m,n,k\na,1,2,3\ntotal,4,5,6\n").size(), 2);
  EXPECT_EQ(problems_in("group,m,n,k\na,1,2,3\ntotal_attn,5,2,7\n").size(), 2);
  EXPECT_EQ(problems_in("group,m,n,k\na,1,2,3\nTotal,5,2,7\n").size(), 2);
  EXPECT_EQ(problems_in("group,m,n,k\na,1,2,3\nb,1,2,3\ntotal_attn,2,4,6\n").size(), 2);
}

TEST(ShapeCsv, TellsLabelsFromComments) {
  const Reading reading("group,m,n,k\n#1 layer,1,2,3\n# a note\n#old,9,9,9\n\"#new\",4,5,6\n");
  ASSERT_EQ(reading.problems, (Strings{"gemm f32 NN 1x2x3", "gemm f32 NN 4x5x6"}));
  EXPECT_EQ(reading.shapes[0].group, "#1 layer");
  EXPECT_EQ(reading.warnings,
            Strings{"input: ignored line 4 as a comment (quote a label that starts with #)"});
  EXPECT_EQ(problems_in("m,n,k\n#9,9,9\n1,2,3\n").size(), 1);
}

TEST(ShapeCsv, ReadsOtherLibrariesSpellings) {
  for (const auto& [cells, problem] :
       std::map<std::string, std::string>{{"torch.float16,CblasTrans", "f16 TN"},
                                          {"np.complex64,113", "c32 CN"},
                                          {"torch.cdouble,CUBLAS_OP_C", "c64 CN"},
                                          {"<class 'numpy.float64'>,111", "f64 NN"},
                                          {"CUDA_R_16BF,rocblas_operation_none", "bf16 NN"},
                                          {"torch.float8_e4m3fn,T", "e4m3 TN"}}) {
    EXPECT_EQ(problems_in("type,trans_a,m,n,k\n" + cells + ",1,2,3"), Strings{"gemm " + problem + " 1x2x3"});
  }
}

TEST(ShapeCsv, ReadsTheTablesOfTheVendorsClients) {
  EXPECT_EQ(problems_in("transA,M,N,K,beta,a_type,b_type,d_type,activation_type,bias_vector,us\nT,1,2,3,0.5,"
                        "f16_r,f16_r,f32_r,gelu,1,7.9"),
            Strings{"gemm f16 TN 1x2x3 out_type=f32 bias=1 activation=gelu beta=1"});
}

TEST(ShapeLimits, AreMetEarly) {
  expect_refusal("m,n,k\n" + std::string(17 * kMiB, 'x') + '\n', "input:2: the line is longer than 16 MiB");
  expect_refusal("m,n,k\n1" + std::string(2 * kMiB, ',') + '\n', "input:2: the row is longer than 1 MiB");
  expect_refusal("m,n,k\n" + std::string(128 * kKiB, ' ') + 'x' + std::string(128 * kKiB, '"'),
                 "input:2: the row has 1 cells");
  expect_refusal("BenchmarkProblems:\n- " + std::string(15 * kMiB, '['),
                 "input:2: the file nests more than 64");
  expect_refusal("rocblas_sgemm" + std::string(2 * kMiB, ','), "input:1: the record is longer than 1 MiB");
  expect_refusal("{\"n\":[" + repeated("1,", 20'000), "input:1: the record has too many values");
}

TEST(ShapeCsv, NamesTheLineAndTheCause) {
  expect_refusal("m,n,k,bacth\n1,2,3,4\n", "input:1: there is no column 'bacth': did you mean batch?");
  expect_refusal("m,n,k,trans_a,tran_b\n1,2,3,N,T\n",
                 "input:1: there is no column 'tran_b': did you mean trans_b?");
  expect_refusal("title\nm,n,kk\n1,2,3\n", "input:2: the header has no column k");
  expect_refusal("m,n,k,M\n1,2,3,4\n", "input:1: the header has the column m twice");
  expect_refusal("1,2,3\n", "input:1: a header such as m,n,k must come");
  expect_refusal("m,n,k\r\n\r\n1,2,x\r\n", "input:3: k is 'x', but must be a whole number");
  expect_refusal("m,n,k\n-1,2,3\n", "input:2: m is '-1'");
  expect_refusal("m,n,k\n1.5,2,3\n", "input:2: m is '1.5'");
  expect_refusal("m,n,k\n1,,3\n", "input:2: n is missing");
  expect_refusal("m,n,k\n1,024,2,3\n", "input:2: the row has 4 cells, but the header on line 1 has 3");
  expect_refusal("m,n,k,batch\n1,2,3\n", "input:2: the row has 3 cells");
  expect_refusal("m,n,k\n1.000,2,3\n", "input:2: m is '1.000', where '.' may mark decimals or thousands");
  expect_refusal("m;n;k\n1,000;2;3\n", "input:2: m is '1,000', where ',' may mark decimals or thousands");
  expect_refusal("m,n,k\n99999999999999999999,2,3\n",
                 "input:2: m is 99999999999999999999, which is too large");
  expect_refusal("m,n,k,lda\n8,2,3,7\n", "input:2: lda is 7, but must be from 8");
  expect_refusal("m,n,k,type\n1,2,3,f33\n", "input:2: type is 'f33', but must be one of: f16");
  expect_refusal("op,m,n,k\nsyrk,4,5,6\n", "input:2: m is 4 and n is 5, but syrk has a square result");
  expect_refusal("group,m,n,k\n\"open,1,2,3\nx,1,2,3\n", "input:2: a quote is never closed");
  expect_refusal(std::string("\xFF\xFEm\0,\0", 6), "input: this is not UTF-8 text");
  expect_refusal("Dear reader\n", "input: no format fits");
  expect_refusal("m,n,k\n", "there are no problems in input");
  expect_refusal("", "there are no problems in input");
  expect_refusal(std::string(40 * kMiB, 'x'), "input:1: the line is longer than 16 MiB");
}

TEST(ShapeCsv, CountsLinesAcrossTheReadersBuffers) {
  for (int shift = 0; shift < 7; ++shift) {  // one of these parts a CR from its LF
    expect_refusal("m,n,k" + std::string(shift, ' ') + "\r\n" + repeated("1,2,3\r\n", 9400) + "1,2,x\r\n",
                   "input:9402:");
  }
}

TEST(ShapeCsv, WritesOnlyTheColumnsThatSomeRowNeeds) {
  EXPECT_EQ(to_csv(Reading("m,n,k\n1,2,3\n1,2,3\n").shapes),
            "group,op,type,trans_a,trans_b,m,n,k,batch\n,gemm,f32,N,N,1,2,3,1\n");
  const std::string file =
      "group,op,type,trans_a,trans_b,m,n,k,batch,uplo,ldc,ldd,calls\n"
      "a,gemm,f16,N,T,8,2,3,1,,16,8,7\n"
      "b,trsm,f64,T,,8,2,,1,U,,,1\n";
  EXPECT_EQ(to_csv(Reading(file).shapes), file);
}

TEST(ShapeCsv, KeepsLabelsAsText) {
  for (const char* label :
       {"a,b", "say \"hi\"", "two\nlines", "#1", "=1+1", "'=1", "-x", "it's", "größe;x"}) {
    const std::string file = to_csv({{.problem = normalized({.m = 1, .n = 2, .k = 3}), .group = label}});
    EXPECT_EQ(file.find("\n="), std::string::npos);
    const Reading reading(file);
    ASSERT_EQ(reading.shapes.size(), 1) << file;
    EXPECT_EQ(reading.shapes[0].group, label);
  }
}

TEST(ShapesCommand, JoinsFilesAndReportsAsJson) {
  const TemporaryFolder folder;
  const std::string csv = folder.write("a.csv", "group,m,n,k\nfirst,1,2,3\n");
  const std::string log =
      folder.write("b.txt", repeated("{\"m\":1,\"n\":2,\"k\":3}\n", 2) + "{\"m\":4,\"n\":5,\"k\":6}\n");
  const Outcome printed = run_tilewright({"shapes", csv, log});
  EXPECT_EQ(printed.status, 0);
  EXPECT_EQ(printed.out,
            "group,op,type,trans_a,trans_b,m,n,k,batch,calls\nfirst,gemm,f32,N,N,1,2,3,1,2\n,gemm,f32,N,N,4,"
            "5,6,1,1\n");
  const Outcome json = run_tilewright({"shapes", csv, "--json", "-"});
  EXPECT_TRUE(json.out.starts_with(
      "{\n  \"results\": [\n    {\n      \"group\": \"first\",\n      \"op\": \"gemm\""));
  EXPECT_EQ(json.err, "");
}

TEST(ShapesCommand, ExitsWithTwoOnBadInput) {
  const TemporaryFolder folder;
  for (const std::string& path :
       {folder.write("bad.csv", "m,n,k\n1,2\n"), (folder.path() / "none").string(), folder.path().string()}) {
    const Outcome outcome = run_tilewright({"shapes", path});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    EXPECT_NE(outcome.err.find(path), std::string::npos) << outcome.err;
  }
  EXPECT_EQ(run_tilewright({"shapes"}).status, 2);
}

}  // namespace
}  // namespace tw::test
