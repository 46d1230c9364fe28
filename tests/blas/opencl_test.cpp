// The clBLAS and CLBlast stand-ins, which this program is linked to.

#include <clBLAS.h>
#include <gmock/gmock.h>
#ifdef TILEWRIGHT_WITH_CLBLAST
#include <clblast_c.h>
#endif

#include <algorithm>

#include "problem/json.hpp"
#include "support/logged_run.hpp"

namespace tw::test {
namespace {

using testing::ElementsAre;
using Floats = std::vector<float>;

class OpenclDropIn : public testing::Test {
 protected:
  void SetUp() override {
    setenv("TILEWRIGHT_LOG", log_path().c_str(), 1);
    setenv("TILEWRIGHT_FORWARD", "never", 1);
    ASSERT_EQ(clblasSetup(), clblasSuccess);
  }
  void TearDown() override {
    clblasTeardown();
    unsetenv("TILEWRIGHT_LOG");
    unsetenv("TILEWRIGHT_FORWARD");
  }

  cl_mem buffer_of(const Floats& values) {
    const Buffer& buffer = buffers_.emplace_back(device_->allocate(std::ssize(values) * 4));
    stream_->upload({buffer.get()}, values.data(), std::ssize(values) * 4);
    return static_cast<cl_mem>(buffer.get());
  }

  Floats values_of(cl_mem buffer) {
    Floats values(device_->size_of_buffer(buffer).value_or(0) / 4);
    stream_->download(values.data(), {buffer}, std::ssize(values) * 4);
    return values;
  }

  Index calls_taken() const { return logged_kernels() - kernels_before_; }

  /// One for the process, because a drop-in opens its log once.
  static std::string log_path() {
    static const TemporaryFolder folder;
    return folder.path() / "log";
  }
  static Index logged_kernels() {
    std::ifstream log(log_path());
    Index count = 0;
    for (std::string line; std::getline(log, line);) count += line.find("\"kernel\":\"") != std::string::npos;
    return count;
  }

  Index kernels_before_ = logged_kernels();
  std::shared_ptr<Device> device_ = open_device(find_device("opencl_cpu"));
  std::unique_ptr<Stream> stream_ = device_->create_stream();
  cl_command_queue queue_ = static_cast<cl_command_queue>(stream_->native());
  std::vector<Buffer> buffers_;
};

using Clblas = OpenclDropIn;

TEST_F(Clblas, MultipliesRowMajorMatricesAtOffsets) {
  cl_mem a = buffer_of({-9, 1, 2, 3, -9, 4, 5, 6});
  cl_mem b = buffer_of({-9, -9, 1, 10, 100});
  cl_mem c = buffer_of({-9, -9, -9, 1, -9, 2});
  EXPECT_EQ(clblasSgemm(clblasRowMajor, clblasNoTrans, clblasNoTrans, 2, 1, 3, 2, a, 1, 4, b, 2, 1, 1000, c,
                        3, 2, 1, &queue_, 0, nullptr, nullptr),
            clblasSuccess);
  EXPECT_THAT(values_of(c), ElementsAre(-9, -9, -9, 1642, -9, 3308));
  EXPECT_EQ(calls_taken(), 1);
}

// Its enumerators are in another order than CBLAS's.
TEST_F(Clblas, ReadsEachOptionAndEachFormOfArguments) {
  cl_mem a = buffer_of({2, 3, 5, 4});
  cl_mem x = buffer_of({1, 10});
  cl_mem c = buffer_of({1, 1});
  EXPECT_EQ(clblasSsymm(clblasColumnMajor, clblasRight, clblasUpper, 1, 2, 1, a, 0, 2, x, 0, 1, 100, c, 0, 1,
                        1, &queue_, 0, nullptr, nullptr),
            clblasSuccess);
  EXPECT_THAT(values_of(c), ElementsAre(152, 145));

  cl_mem square = buffer_of({1, 1, 1, 1});
  EXPECT_EQ(clblasSsyrk(clblasColumnMajor, clblasLower, clblasTrans, 2, 2, 1, a, 0, 2, 100, square, 0, 2, 1,
                        &queue_, 0, nullptr, nullptr),
            clblasSuccess);
  EXPECT_THAT(values_of(square), ElementsAre(113, 122, 1, 141));

  EXPECT_EQ(clblasStrsm(clblasColumnMajor, clblasLeft, clblasLower, clblasNoTrans, clblasUnit, 2, 1, 2, a, 0,
                        2, x, 0, 2, 1, &queue_, 0, nullptr, nullptr),
            clblasSuccess);
  EXPECT_THAT(values_of(x), ElementsAre(2, 14));

  // Twice the real part of (1 + 2i) (2 + 3i) (2 - 14i), and 100 times 152.
  EXPECT_EQ(clblasCher2k(clblasColumnMajor, clblasLower, clblasNoTrans, 1, 1, floatComplex(1, 2), a, 0, 1, x,
                         0, 1, 100, c, 0, 1, 1, &queue_, 0, nullptr, nullptr),
            clblasSuccess);
  EXPECT_THAT(values_of(c), ElementsAre(15380, 0));
}

TEST_F(Clblas, WaitsForEventsAndGivesOneForEachQueue) {
  cl_mem a = buffer_of({3});
  cl_mem c = buffer_of({0});
  const std::unique_ptr<Stream> other = device_->create_stream();
  std::array queues = {queue_, static_cast<cl_command_queue>(other->native())};
  cl_event gate = clCreateUserEvent(static_cast<cl_context>(device_->native_context()), nullptr);
  std::array<cl_event, 2> ends{};
  ASSERT_EQ(clblasSgemm(clblasColumnMajor, clblasNoTrans, clblasNoTrans, 1, 1, 1, 1, a, 0, 1, a, 0, 1, 0, c,
                        0, 1, 2, queues.data(), 1, &gate, ends.data()),
            clblasSuccess);
  const float later = 7;
  device_->create_stream()->upload({a}, &later, sizeof later);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(clWaitForEvents(2, ends.data()), CL_SUCCESS);
  EXPECT_THAT(values_of(c), ElementsAre(49));
  for (cl_event event : {gate, ends[0], ends[1]}) clReleaseEvent(event);
}

TEST_F(Clblas, RefusesBadCallsWithItsOwnStatuses) {
  cl_mem four = buffer_of({1, 2, 3, 4});
  cl_mem c = buffer_of({5, 6, 7, 8});
  const auto gemm = [&](size_t m, cl_mem b, size_t ldb, size_t c_offset, cl_uint queues, cl_uint waits) {
    return clblasSgemm(clblasColumnMajor, clblasNoTrans, clblasNoTrans, m, 2, 2, 1, four, 0, 2, b, 0, ldb, 0,
                       c, c_offset, 2, queues, &queue_, waits, nullptr, nullptr);
  };
  EXPECT_EQ(gemm(0, four, 2, 0, 1, 0), clblasInvalidDim);
  EXPECT_EQ(gemm(SIZE_MAX, four, 2, 0, 1, 0), clblasInvalidDim);
  EXPECT_EQ(gemm(3, four, 2, 0, 1, 0), clblasInvalidLeadDimA);
  EXPECT_EQ(gemm(2, nullptr, 2, 0, 1, 0), clblasInvalidMatB);
  EXPECT_EQ(gemm(2, four, 1, 0, 1, 0), clblasInvalidLeadDimB);
  EXPECT_EQ(gemm(2, four, 3, 0, 1, 0), clblasInsufficientMemMatB);
  EXPECT_EQ(gemm(2, four, 2, 1, 1, 0), clblasInsufficientMemMatC);
  EXPECT_EQ(gemm(2, four, 2, 0, 0, 0), clblasInvalidValue);
  EXPECT_EQ(gemm(2, four, 2, 0, 1, 1), clblasInvalidEventWaitList);
  clblasTeardown();
  EXPECT_EQ(clblasSsyrk(clblasColumnMajor, clblasLower, clblasTrans, 2, 2, 1, four, 0, 2, 0, c, 0, 2, 1,
                        &queue_, 0, nullptr, nullptr),
            clblasNotInitialized);
  EXPECT_THAT(values_of(c), ElementsAre(5, 6, 7, 8));
  EXPECT_EQ(calls_taken(), 0);
}

/// Each example makes two calls.
class OpenclExample : public testing::Test {
 protected:
  LoggedRun under(std::vector<std::string> command, const std::string& example) const {
    command.insert(command.begin(), build_folder() / "bin/tilewright");
    command.insert(command.end(),
                   {"--store", folder_.path() / "store.db", "--", build_folder() / "bin" / example});
    LoggedRun run = run_logged(command, variables_);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_THAT(run.out, testing::StartsWith("1200 of 1200 results are right\n"));
    return run;
  }

  void expect_taken_only_once_tuned(const std::string& example) const {
    EXPECT_THAT(under({"run"}, example).err, testing::HasSubstr("0 calls taken, 2 forwarded"));
    const LoggedRun tuning = under({"tune", "--candidates", "1"}, example);
    EXPECT_THAT(tuning.err, testing::HasSubstr("timing 2 winners beside"));
    EXPECT_THAT(under({"run"}, example).taken, testing::SizeIs(2)) << tuning.out << tuning.err;
  }

  TemporaryFolder folder_;
  std::map<std::string, std::string> variables_;
};

TEST_F(OpenclExample, WithNoOtherClblasRunsOnOurKernels) {
  EXPECT_THAT(under({"run"}, "example_clblas").err, testing::HasSubstr("2 calls taken, 0 forwarded"));
}

TEST_F(OpenclExample, SlowLeavesItsOwnClblasOnlyForAMeasuredWin) {
  variables_["LD_LIBRARY_PATH"] = build_folder() / "mocks";
  expect_taken_only_once_tuned("example_clblas");
  EXPECT_THAT(under({"run"}, "example_clblas").err, testing::HasSubstr("the calls taken saved about"));

  // This program is slower whenever its calls may be taken, whatever they gain.
  const Outcome verified =
      run_tilewright({"tune", "--verify", "--turns", "3", "--candidates", "1", "--json", "-", "--store",
                      folder_.path() / "store.db", "--", "sh", "-c",
                      R"("$0" && case $LD_PRELOAD,$TILEWRIGHT_FORWARD in *tilewright*,) sleep 2 ;; esac)",
                      build_folder() / "bin/example_clblas"},
                     variables_);
  ASSERT_EQ(verified.status, 0) << verified.err;
  const Json verdict = Json::parse(verified.out).at("verdict");
  EXPECT_GE(verdict.at("calls_us"), 40'000);  // each of the two calls sleeps for half of that
  EXPECT_GT(verdict.at("problems").at(1).at("saved_us"), 0);
  EXPECT_EQ(verdict.at("verified").at("finding"), "withdrawn");
  EXPECT_THAT(under({"run"}, "example_clblas").taken, testing::IsEmpty());
}

#ifdef TILEWRIGHT_WITH_CLBLAST

TEST_F(OpenclExample, LeavesClblastWhenToldTo) {
  variables_["TILEWRIGHT_FORWARD"] = "never";
  EXPECT_THAT(under({"run"}, "example_clblast").taken, testing::SizeIs(2));
}

TEST_F(OpenclExample, ThoroughLeavesClblastOnlyForAMeasuredWin) {
  expect_taken_only_once_tuned("example_clblast");
}

using Clblast = OpenclDropIn;
constexpr CLBlastTranspose kAsStored = CLBlastTransposeNo;

TEST_F(Clblast, MultipliesStridedAndListedBatches) {
  cl_mem a = buffer_of({1, 2, 3, 4, 5, 6});
  cl_mem b = buffer_of({-9, 1, 10});
  cl_mem c = buffer_of({1, 1, 1, 1, 1});
  EXPECT_EQ(CLBlastSgemmStridedBatched(CLBlastLayoutColMajor, kAsStored, kAsStored, 1, 1, 2, 1, a, 0, 1, 2, b,
                                       1, 2, 0, 100, c, 0, 1, 2, 3, &queue_, nullptr),
            CLBlastSuccess);
  EXPECT_THAT(values_of(c), ElementsAre(121, 1, 143, 1, 165));

  const float alphas[] = {2, 2, 2};
  const float betas[] = {0, 0, 0};
  const size_t a_offsets[] = {4, 0, 1};
  const size_t b_offsets[] = {1, 1, 1};
  const size_t c_offsets[] = {0, 1, 4};
  EXPECT_EQ(CLBlastSgemmBatched(CLBlastLayoutColMajor, kAsStored, kAsStored, 1, 1, 2, alphas, a, a_offsets, 1,
                                b, b_offsets, 2, betas, c, c_offsets, 1, 3, &queue_, nullptr),
            CLBlastSuccess);
  EXPECT_THAT(values_of(c), ElementsAre(130, 42, 143, 1, 64));
  EXPECT_EQ(calls_taken(), 2);
}

TEST_F(Clblast, TakesLevelsOneAndTwo) {
  cl_mem a = buffer_of({1, 2, 3, 4, 5, 6});
  cl_mem x = buffer_of({-9, 1, 10, 100});
  cl_mem y = buffer_of({1, 1, 1});
  EXPECT_EQ(
      CLBlastSgemv(CLBlastLayoutRowMajor, kAsStored, 2, 3, 1, a, 0, 3, x, 1, 1, 2, y, 0, 2, &queue_, nullptr),
      CLBlastSuccess);
  EXPECT_EQ(CLBlastSdot(2, y, 1, a, 0, 2, x, 1, 1, &queue_, nullptr), CLBlastSuccess);
  EXPECT_THAT(values_of(y), ElementsAre(323, 31, 656));
  EXPECT_EQ(CLBlastSscal(2, 0, y, 0, 0, &queue_, nullptr), CLBlastInvalidIncrementX);
  EXPECT_EQ(calls_taken(), 2);
}

// We have no such status, so it is CLBlast's.
TEST_F(Clblast, GetsTheCallsThatWeDecline) {
  cl_mem a = buffer_of({1});
  cl_command_queue no_queue = nullptr;
  EXPECT_EQ(CLBlastSgemm(CLBlastLayoutColMajor, kAsStored, kAsStored, 1, 1, 1, 1, a, 0, 1, a, 0, 1, 0, a, 0,
                         1, &no_queue, nullptr),
            CLBlastInvalidCommandQueue);
  EXPECT_EQ(calls_taken(), 0);
}

#endif

}  // namespace
}  // namespace tw::test
