#include <csignal>

#include "device/shared_library.hpp"
#include "profile/disassembly.hpp"
#include "profile/oclgrind.hpp"
#include "profile/symbols.hpp"
#include "profiled.hpp"

namespace tw::test {
namespace {

constexpr int kExampleBytes = 128 * 128 * 4;

class ProfileOpenCl : public testing::Test {
  void SetUp() override {
    if (find_device("opencl_cpu").empty()) GTEST_SKIP() << "no OpenCL device";
  }
};

TEST_F(ProfileOpenCl, AgreesWithTheProgramsOwnEvents) {
  const Profiled run({"--calls"}, {subject("gemm_opencl")});
  ASSERT_TRUE(run.out.ends_with("correct\n")) << run.err;
  EXPECT_EQ(run.row("kernels", "gemm")["calls"], 5);
  EXPECT_NEAR(run.row("kernels", "gemm")["total_us"], std::stod(run.out), 0.01);
  EXPECT_EQ(run.row("transfers", "host to device")["bytes"], 2 * kExampleBytes);
  EXPECT_EQ(run.row("transfers", "device to host")["bytes"], kExampleBytes);
  EXPECT_EQ(run.row("host_calls", "clReleaseEvent")["calls"], 5);  // none of the layer's own
  EXPECT_TRUE(mentions(run.row("calls", "clCreateKernel")["detail"], R"("gemm", &0) = 0x)"));
  EXPECT_TRUE(mentions(run.err, "clWaitForEvents(1, 0x"));
  EXPECT_EQ(run.events("launch", "f"), 8U);
}

// LD_PRELOAD and the lists of layers and tools have no way to quote a colon.
TEST_F(ProfileOpenCl, WorksWhenInstalledUnderAPathWithAColon) {
  const TemporaryFolder folder;
  const std::filesystem::path prefix = folder.path() / "a:b c";
  create_directories(prefix / "bin");
  create_directory_symlink(build_folder() / "lib", prefix / "lib");
  copy_file(subject("tilewright"), prefix / "bin/tilewright");
  const Outcome run =
      run_program({prefix / "bin/tilewright", "profile", "--json", "-", "--", subject("gemm_opencl")});
  EXPECT_EQ(Json::parse(run.out).at("kernels").at(0).at("calls"), 5) << run.err;
  EXPECT_FALSE(mentions(run.err, "cannot be preloaded")) << run.err;
}

TEST_F(ProfileOpenCl, DoesNotHangAProgramThatGatesItsQueue) {
  const Profiled run({}, {"timeout", "120", subject("opencl_subject"), "gated"});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "200\nproperties 0\n");
  EXPECT_EQ(run.row("kernels", "count")["calls"], 200);
}

TEST_F(ProfileOpenCl, TracesManyThreads) {
  const Profiled run({}, {subject("opencl_subject"), "threads"});
  EXPECT_EQ(run.out, "500\n500\n500\n500\n500\n500\n500\n500\n");
  EXPECT_EQ(run.events("kernel"), 4000U);
}

TEST_F(ProfileOpenCl, KeepsWhatWasRecordedBeforeAnAbort) {
  const Profiled run({}, {"sh", "-c", R"(ulimit -c 0; exec "$0" abort)", subject("opencl_subject")});
  EXPECT_EQ(run.status, 128 + SIGABRT);
  EXPECT_EQ(run.events("kernel"), 2000U);
  EXPECT_EQ(run.row("host_calls", "clEnqueueNDRangeKernel")["calls"], 2250);
}

TEST_F(ProfileOpenCl, SeesPastACommandThatNeverRuns) {
  if (!find_device("opencl_gpu").empty()) GTEST_SKIP() << "a GPU's driver need not run commands out of order";
  const Profiled run({}, {subject("opencl_subject"), "out-of-order"});
  EXPECT_EQ(run.row("kernels", "count")["calls"], 1);
  EXPECT_TRUE(run.notes("1 OpenCL commands had not finished"));
}

TEST_F(ProfileOpenCl, GivesAForkedChildItsOwnRecords) {
  const Profiled run({"--calls"}, {subject("opencl_subject"), "fork"});
  EXPECT_EQ(run.row("kernels", "count")["calls"], 7);
  EXPECT_NE(run.report["calls"].front()["process"], run.report["calls"].back()["process"]);
  EXPECT_EQ(run.report["calls"].back()["process"], run.report["calls"].back()["thread"]);
}

TEST_F(ProfileOpenCl, SaysWhereThereAreNoCounters) {
  const Profiled run({"--metrics", "dram__bytes.sum"}, {subject("gemm_opencl")});
  EXPECT_TRUE(run.notes("no hardware counters"));
  EXPECT_EQ(run.row("kernels", "gemm")["calls"], 5);
}

TEST_F(ProfileOpenCl, CountsInstructionsWithOclgrindSlow) {
  if (!profile::find_oclgrind()) GTEST_SKIP() << "no Oclgrind";
  const Profiled run({"--instructions"}, {subject("opencl_subject"), "fork"});
  EXPECT_EQ(run.out, "7\n");
  EXPECT_EQ(run.row("instructions", "ret", "class")["count"], 7);
  EXPECT_EQ(run.row("instructions", "ret", "class")["mean"], 1);
  EXPECT_EQ(run.row("instructions", "all", "class")["mean"], 2);  // the atomic, and the return
}

TEST_F(ProfileOpenCl, DisassemblesPoclsKernelsSlow) {
  if (!find_device("opencl_gpu").empty()) GTEST_SKIP() << "the example would take the GPU";
  const Profiled run({"--disassemble"}, {subject("gemm_opencl")});
  const Json& code = run.row("code", "gemm", "kernel");
  EXPECT_TRUE(mentions(code["listing"], ":5: for (int p = 0; p < n; ++p)")) << run.err;
  EXPECT_TRUE(mentions(code["listing"], "ret"));
  EXPECT_EQ(code["shared_bytes"], 0);
}

class ProfileMatrixCalls : public DeviceTest {};

TEST_P(ProfileMatrixCalls, AreListedByShapeWithTheirRateSlow) {
  const TemporaryFolder folder;
  const std::string log = folder.path() / "own.jsonl";
  // So that the kernel's test at first use is not among the launches.
  run_program({subject("library_subject"), "m=24 n=16 k=8"}, {{"TILEWRIGHT_DEVICE", device_id_}});
  const Profiled run({}, {subject("library_subject"), "m=24 n=16 k=8"},
                     {{"TILEWRIGHT_DEVICE", device_id_}, {"TILEWRIGHT_LOG", log}});
  const Json& gemm = run.row("matrix_calls", "gemm", "op");
  EXPECT_EQ(gemm["calls"], 3);
  EXPECT_EQ(gemm["m"], 24);
  if (device_id_.starts_with("opencl") && run.notes("takes no layers")) GTEST_SKIP() << run.err;
  double kernel_us = 0;
  for (const Json& kernel : run.report["kernels"]) kernel_us += kernel["total_us"].get<double>();
  EXPECT_NEAR(gemm["gflop_s"], 3 * 2 * 24 * 16 * 8 / kernel_us / 1000, 1e-6);
  EXPECT_TRUE(run.err.ends_with("tilewright tune -- " + subject("library_subject") + " 'm=24 n=16 k=8'\n"))
      << run.err;
  EXPECT_EQ(std::ranges::count(read_file(log), '\n'), 3);
}

TW_ON_EVERY_DEVICE(ProfileMatrixCalls);

/// Compiles `source` with `command`, which is followed by the input and `-o` and the output, and disassembles
/// `kernel`.
std::vector<profile::Cell> machine_code(Words command, const std::string& file, const std::string& source) {
  const TemporaryFolder folder;
  command.insert(command.end(), {folder.write(file, source), "-o", folder.path() / "code.elf"});
  if (!profile::output_of(command)) return {};
  bool is_whole = true;
  const profile::Section section = profile::disassemble(
      folder.path(), {{"twice", 0}},
      [&](const std::string& notice) { is_whole = is_whole && !mentions(notice, "not on PATH"); });
  return is_whole ? section.rows.at(0) : std::vector<profile::Cell>{};
}

TEST(ProfileDisassembly, ReadsCubinsSlow) {
  if (!profile::output_of({"nvdisasm", "--version"})) GTEST_SKIP() << "no nvdisasm";
  const auto code = machine_code({"nvcc", "-cubin", "-arch=sm_90", "-lineinfo"}, "twice.cu",
                                 "extern \"C\" __global__ void twice(float* x) {\n  __shared__ float s[64];\n"
                                 "  s[threadIdx.x] = x[0] * x[1]; __syncthreads(); x[0] = s[5];\n}\n"
                                 "extern \"C\" __global__ void other(double* x) { *x += 1; }\n");
  if (code.empty()) GTEST_SKIP() << "no nvcc or cuobjdump";
  const auto& listing = std::get<std::string>(code[4]);
  EXPECT_GT(std::get<Index>(code[0]), 0);
  EXPECT_GE(std::get<Index>(code[2]), 256);
  EXPECT_TRUE(mentions(listing, "twice.cu:3: s[threadIdx.x]") && mentions(listing, "FMUL") &&
              !mentions(listing, "DADD"))
      << listing;
}

TEST(ProfileDisassembly, ReadsAmdCodeObjectsSlow) {
  const auto code = machine_code(
      {"clang", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O2", "-g", "-c"}, "twice.cl",
      "kernel void other(global double* x) { *x += 1; }\n"
      "kernel void twice(global float* x) {\n  volatile local float s[64];\n"
      "  s[__builtin_amdgcn_workitem_id_x()] = x[0] * x[1];\n}\n");
  if (code.empty()) GTEST_SKIP() << "no clang or llvm-objdump";
  const auto& listing = std::get<std::string>(code[4]);
  EXPECT_GT(std::get<Index>(code[0]), 0);
  EXPECT_EQ(std::get<Index>(code[2]), 256);
  EXPECT_TRUE(mentions(listing, "twice.cl:4: s[") && mentions(listing, "v_mul_f32") &&
              !mentions(listing, "v_add_f64"))
      << listing;
}

class ProfileCuda : public testing::Test {
  void SetUp() override {
    if (find_device("cuda").empty() || !std::filesystem::exists(subject("gemm_cuda")))
      GTEST_SKIP() << "no CUDA GPU or nvcc";
  }
};

TEST_F(ProfileCuda, SeesKernelsInAndOutOfGraphs) {
  const Profiled run({"--calls"}, {subject("gemm_cuda")});
  EXPECT_EQ(run.out, "correct\n");
  EXPECT_EQ(run.row("kernels", "gemm(float const*, float const*, float*, int)")["calls"], 10);
  EXPECT_EQ(run.row("transfers", "host to device")["bytes"], 2 * kExampleBytes);
  EXPECT_EQ(run.row("ranges", "direct")["kernels"], 5);
  EXPECT_EQ(run.row("ranges", "graph")["kernels"], 5);
  EXPECT_TRUE(mentions(run.row("calls", "cudaMemcpy")["detail"], "count=65536, kind=1) = 0"));
}

TEST_F(ProfileCuda, CountsAndDisassembles) {
  const std::string stores = "smsp__inst_executed_op_global_st.sum";
  const Profiled run({"--disassemble", "--instructions", "--metrics", stores + ",nonsense"},
                     {subject("gemm_cuda")});
  EXPECT_EQ(run.out, "correct\n");
  EXPECT_EQ(run.report["kernels"].at(0)["calls"], 10);
  if (!run.notes("not on PATH")) {
    EXPECT_TRUE(mentions(run.report["code"].at(0)["listing"], "gemm_cuda.cu:9:")) << run.err;
  }
  if (run.notes("may not read")) GTEST_SKIP() << "counters are not permitted";
  EXPECT_TRUE(run.notes("no metric nonsense"));
  EXPECT_FALSE(run.notes("has no times"));
  EXPECT_EQ(run.row("metrics", stores, "metric")["mean"], 128 * 128 / 32);
  EXPECT_GT(run.row("instructions", "all", "class")["mean"], 128 * 128 * 128 / 32);
}

class ProfileLevelZero : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(mock_) || !SharedLibrary::open({"libze_loader.so.1"})) GTEST_SKIP() << "no Level Zero loader";
  }

  const std::filesystem::path mock_ = build_folder() / "lib/libmock_level_zero.so";
  const Words example_ = {subject("gemm_level_zero"), "/dev/null"};
  Variables variables_ = {{"ZE_ENABLE_ALT_DRIVERS", mock_}};
};

TEST_F(ProfileLevelZero, TimesImmediateAndRepeatedLists) {
  const Profiled run({"--calls"}, example_, variables_);
  EXPECT_EQ(run.out, "correct\n") << run.err;
  EXPECT_EQ(run.row("kernels", "gemm")["calls"], 5);
  EXPECT_EQ(run.row("transfers", "copy")["bytes"], 3 * kExampleBytes);
  EXPECT_EQ(run.row("host_calls", "zeEventCreate")["calls"], 1);
  EXPECT_TRUE(mentions(run.row("calls", "zeKernelSetGroupSize")["detail"], ", 128, 1, 1) = 0"));
  // The mock runs a kernel inside the call that submits it, across a wrap of its clock.
  EXPECT_GT(run.row("kernels", "gemm")["least_us"], 0);
  EXPECT_LT(run.row("kernels", "gemm")["total_us"],
            run.row("host_calls", "zeCommandQueueExecuteCommandLists")["total_us"]);
}

TEST_F(ProfileLevelZero, ReadsCountersByKernelAndOverTime) {
  const Profiled counted({"--metrics", "BytesWritten"}, example_, variables_);
  EXPECT_EQ(counted.row("metrics", "gemm", "kernel")["count"], 5);
  EXPECT_EQ(counted.row("metrics", "gemm", "kernel")["mean"], kExampleBytes);

  const Profiled sampled({"--sample"}, example_, variables_);
  EXPECT_EQ(sampled.row("samples", "BytesWritten")["most"], 5 * kExampleBytes);
  EXPECT_EQ(sampled.row("samples", "level_zero:0", "device")["mean"], 1200);
  EXPECT_GT(sampled.events("sample", "C"), 5U);
}

TEST_F(ProfileLevelZero, GivesTheRestWhereCountersAreForbidden) {
  variables_["MOCK_FORBIDS_COUNTERS"] = "1";
  const Profiled run({"--metrics", "BytesWritten"}, example_, variables_);
  EXPECT_TRUE(run.notes("not permitted"));
  EXPECT_EQ(run.row("kernels", "gemm")["calls"], 5);
}

TEST_F(ProfileLevelZero, IsListedAndWatched) {
  const auto last = [&](const Words& arguments, const char* list) {
    return Json::parse(run_tilewright(arguments, variables_).out).at(list).back();
  };
  const Json device = last({"devices", "--json", "-"}, "devices");
  EXPECT_EQ(device["id"], "level_zero:0");
  EXPECT_EQ(device["compute_units"], 64);
  EXPECT_EQ(device["memory_bytes"], 1 << 30);
  const Json vitals = last({"devices", "--watch", "--count", "1", "--json", "-"}, "devices");
  EXPECT_EQ(vitals["power_w"], 40);
  EXPECT_EQ(vitals["temperature_c"], 55);
  EXPECT_EQ(vitals["memory_used_mib"], 256);
  EXPECT_EQ(last({"profile", "--list-metrics", "--json", "-"}, "metrics")["name"], "BytesWritten");
}

}  // namespace
}  // namespace tw::test
