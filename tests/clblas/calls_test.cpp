// What netlib's testers do not see of libclBLAS.so.2: statuses, events and the helpers for matrices.

#include <clBLAS.h>
#include <gtest/gtest.h>

#include <numeric>

#include "support/support.hpp"

namespace tw::test {
namespace {

using Floats = std::vector<float>;

class ClblasVectors : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!device_) return;
    stream_ = device_->create_stream();
    queue_ = static_cast<cl_command_queue>(stream_->native());
    clblasSetup();
  }
  void TearDown() override { clblasTeardown(); }

  cl_context context() const { return static_cast<cl_context>(device_->native_context()); }
  cl_mem buffer(const Floats& values) {
    const Buffer& made = buffers_.emplace_back(device_->allocate(std::ssize(values) * 4));
    stream_->upload({made.get()}, values.data(), std::ssize(values) * 4);
    return static_cast<cl_mem>(made.get());
  }
  Floats contents(cl_mem memory, std::size_t count) {
    Floats values(count);
    stream_->download(values.data(), {memory}, std::ssize(values) * 4);
    return values;
  }
  template <class... Parameters>
  clblasStatus call(clblasStatus (*routine)(Parameters...), auto... arguments) {
    return routine(arguments..., 1, &queue_, 0, nullptr, nullptr);
  }

  std::unique_ptr<Stream> stream_;
  cl_command_queue queue_ = nullptr;
  std::vector<Buffer> buffers_;
};

TEST_P(ClblasVectors, GiveClblassStatusesAndWriteNothing) {
  const Floats before(12, 3);
  cl_mem m = buffer(before);
  cl_mem none = nullptr;
  const auto columns = clblasColumnMajor;
  const std::pair<clblasStatus, clblasStatus> cases[] = {
      {call(clblasSaxpy, 0, 1, m, 0, 1, m, 6, 1), clblasInvalidDim},
      {call(clblasSaxpy, 2, 1, m, 0, 0, m, 6, 1), clblasInvalidIncX},
      {call(clblasSaxpy, 2, 1, m, 0, 1, m, 6, 0), clblasInvalidIncY},
      {call(clblasSaxpy, 2, 1, none, 0, 1, m, 6, 1), clblasInvalidVecX},
      {call(clblasSaxpy, 2, 1, m, 0, 1, none, 6, 1), clblasInvalidVecY},
      {call(clblasSaxpy, 2, 1, m, 0, -12, m, 6, 1), clblasInsufficientMemVecX},
      {call(clblasSaxpy, 2, 1, m, 0, 1, m, 11, 1), clblasInsufficientMemVecY},
      {call(clblasSdot, 2, m, 12, m, 0, 1, m, 6, 1, m), clblasInsufficientMemVecY},
      {call(clblasSdot, 2, m, 0, m, 0, 1, m, 6, 1, none), clblasInvalidVecX},
      {call(clblasSnrm2, 7, m, 0, m, 0, 1, m), clblasInsufficientMemVecX},
      {call(clblasiSamax, 7, m, 0, m, 0, 1, m), clblasInsufficientMemMatA},
      {call(clblasSrotm, 2, m, 0, 1, m, 2, 1, m, 8), clblasInsufficientMemVecY},
      {call(clblasSgemv, columns, clblasNoTrans, 3, 2, 1, m, 0, 2, m, 6, 1, 0, m, 8, 1),
       clblasInvalidLeadDimA},
      {call(clblasSgemv, clblasRowMajor, clblasNoTrans, 2, 3, 1, m, 0, 2, m, 6, 1, 0, m, 9, 1),
       clblasInvalidLeadDimA},
      {call(clblasSgemv, columns, clblasTrans, 2, 3, 1, m, 0, 2, m, 6, 1, 0, m, 10, 1),
       clblasInsufficientMemVecY},
      {call(clblasSgemv, columns, clblasTranspose(3), 2, 2, 1, m, 0, 2, m, 6, 1, 0, m, 8, 1),
       clblasInvalidValue},
      {call(clblasSgbmv, columns, clblasNoTrans, 2, 2, 1, 1, 1, m, 0, 2, m, 6, 1, 0, m, 8, 1),
       clblasInvalidLeadDimA},
      {call(clblasSspr, columns, clblasLower, 4, 1, m, 0, 1, m, 3), clblasInsufficientMemMatA},
      {call(clblasStrmv, columns, clblasLower, clblasNoTrans, clblasUnit, 2, m, 0, 2, m, 6, 1, none),
       clblasInvalidVecY}};
  for (const auto& one : cases) EXPECT_EQ(one.first, one.second) << "case " << &one - cases;
  clblasTeardown();
  EXPECT_EQ(call(clblasSscal, 2, 0, m, 0, 1), clblasNotInitialized);
  EXPECT_EQ(contents(m, 12), before);
}

TEST_P(ClblasVectors, SlowWaitForEventsAndGiveOne) {
  cl_mem x = buffer({1, 2, 3});
  cl_event gate = clCreateUserEvent(context(), nullptr);
  cl_event done = nullptr;
  ASSERT_EQ(clblasSscal(3, 2, x, 0, 1, 1, &queue_, 1, &gate, &done), clblasSuccess);
  cl_int state = CL_COMPLETE;
  clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr);
  EXPECT_GT(state, CL_RUNNING);
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(clWaitForEvents(1, &done), CL_SUCCESS);
  EXPECT_EQ(contents(x, 3), (Floats{2, 4, 6}));
  clReleaseEvent(gate);
  clReleaseEvent(done);

  // A vector that goes backwards is empty to these.
  EXPECT_EQ(call(clblasSscal, 3, 2, x, 0, -1), clblasSuccess);
  EXPECT_EQ(call(clblasSnrm2, 2, x, 2, x, 0, -1, buffer(Floats(4))), clblasSuccess);
  EXPECT_EQ(contents(x, 3), (Floats{2, 4, 0}));
}

TEST_P(ClblasVectors, HelpersMakeMoveAndFillMatrices) {
  Floats host(12);
  std::iota(host.begin(), host.end(), 0);
  cl_int status = -1;
  cl_mem made = clblasCreateMatrixFromHost(context(), clblasRowMajor, 2, 3, 4, 3, host.data(), 1, 4, queue_,
                                           0, nullptr, &status);
  ASSERT_EQ(status, clblasSuccess);
  EXPECT_EQ(contents(made, 6), (Floats{1, 2, 3, 5, 6, 7}));

  cl_mem other = buffer(Floats(9));
  const float nine = 9;
  EXPECT_EQ(clblasCopySubMatrix(clblasRowMajor, 4, made, 0, 3, 2, 3, 0, 1, other, 0, 3, 3, 3, 1, 0, 2, 2,
                                queue_, 0, nullptr),
            clblasSuccess);
  EXPECT_EQ(
      clblasFillSubMatrix(clblasColumnMajor, 4, other, 0, 3, 3, 3, 2, 0, 1, 2, &nine, queue_, 0, nullptr),
      clblasSuccess);
  EXPECT_EQ(
      clblasFillSubMatrix(clblasColumnMajor, 4, other, 0, 3, 3, 3, 2, 0, 2, 2, &nine, queue_, 0, nullptr),
      clblasInvalidValue);
  cl_event read = nullptr;
  EXPECT_EQ(clblasReadVectorAsync(9, 4, other, 0, host.data(), 2, queue_, 0, nullptr, &read), clblasSuccess);
  clWaitForEvents(1, &read);
  EXPECT_EQ(host, (Floats{0, 1, 0, 0, 9, 2, 3, 9, 6, 7, 0, 11}));
  clReleaseEvent(read);
  clReleaseMemObject(made);
}

TW_ON_DEVICES(ClblasVectors, "opencl_cpu", "opencl_gpu");

}  // namespace
}  // namespace tw::test
