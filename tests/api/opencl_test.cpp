#include <cmath>

#include "api/fixture.hpp"
#include "device/opencl/api.hpp"

// Contexts, queues, events and buffers as OpenCL programs use them.
namespace tw::test {
namespace {

using opencl::Owned;

/// A context of its own, with a handle and a GEMM of ones.
struct OtherContext {
  std::shared_ptr<Device> device;
  tilewright::Handle handle = public_handle(*device);
  Bench bench{*device};
  tw_call call = bench.gemm(12, 12, 12, Floats(144, 1), Floats(144, 1));

  Floats multiply() {
    bench.write(call.c.data, Floats(144, NAN));
    handle.execute(call);
    return bench.read(call.c.data, 144);
  }
};

class OpenClObjects : public ApiTest {
 protected:
  cl_context context() const { return static_cast<cl_context>(device_->native_context()); }
  cl_command_queue own_queue() const { return static_cast<cl_command_queue>(bench_->stream().native()); }
  Owned<cl_event> make_gate() const {
    return opencl::create("making an event", clCreateUserEvent, context());
  }

  static bool is_complete(cl_event event) {
    return opencl::query<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
  }
};
TW_ON_DEVICES(OpenClObjects, "opencl_cpu", "opencl_gpu");

TEST_P(OpenClObjects, ContextsComeAndGo) {
  OtherContext lasting{device_};
  for (int round = 0; round < 50; ++round) {
    OtherContext passing{open_device(device_id_)};
    for (int turn = 0; turn < 2; ++turn) {
      ASSERT_EQ(passing.multiply(), Floats(144, 12));
      ASSERT_EQ(lasting.multiply(), Floats(144, 12));
    }
  }
}

TEST_P(OpenClObjects, ThoseOfAnotherContextAreRefused) {
  OtherContext other{open_device(device_id_)};
  tw_call call = bench_->gemm(12, 12, 12, Floats(144, 1), Floats(144, 1));
  std::swap(call.stream, other.call.stream);
  EXPECT_EQ(tw_execute(api_->get(), &call), TW_INVALID_ARGUMENT);
  EXPECT_TRUE(std::string_view(tw_last_error()).starts_with("stream is a queue of another context"));
  std::swap(call.stream, other.call.stream);
  call.b = other.call.b;
  EXPECT_EQ(tw_execute(api_->get(), &call), TW_INVALID_ARGUMENT);
  EXPECT_TRUE(std::string_view(tw_last_error()).starts_with("b: the buffer belongs to another context"));
}

TEST_P(OpenClObjects, StepsRunInOrderOnAnOutOfOrderQueue) {
  auto* const device = opencl::query<cl_device_id>(clGetCommandQueueInfo, own_queue(), CL_QUEUE_DEVICE);
  const auto queue = opencl::create("making a queue", clCreateCommandQueue, context(), device,
                                    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  constexpr Index kDepth = 8192;
  tw_call call = bench_->gemm(16, 16, kDepth, Floats(16 * kDepth, 0), Floats(16 * kDepth, 1));
  call.stream = queue.get();
  std::vector<Route> all = routes(call);
  all.push_back(forced(call, Candidate::parse("tiled:slices=4")).value());

  float value = 0;
  for (const Route& route : all) {
    // A changes only once the gate opens, which is after the call has returned.
    const Owned<cl_event> gate = make_gate();
    const Floats a(16 * kDepth, ++value);
    cl_event opened = gate.get(), written = nullptr, done = nullptr;
    ASSERT_EQ(clEnqueueWriteBuffer(queue.get(), static_cast<cl_mem>(call.a.data), CL_FALSE, 0,
                                   a.size() * sizeof(float), a.data(), 1, &opened, &written),
              CL_SUCCESS);
    call.wait_list = &written;
    call.wait_count = 1;
    call.event = &done;
    route.run(call);
    const Owned<cl_event> owners[] = {Owned<cl_event>(written), Owned<cl_event>(done)};
    EXPECT_FALSE(is_complete(done)) << route.name;
    clSetUserEventStatus(opened, CL_COMPLETE);
    Floats c(256);
    ASSERT_EQ(clEnqueueReadBuffer(queue.get(), static_cast<cl_mem>(call.c.data), CL_TRUE, 0,
                                  c.size() * sizeof(float), c.data(), 1, &done, nullptr),
              CL_SUCCESS);
    EXPECT_EQ(c, Floats(256, value * kDepth)) << route.name;
  }
}

TEST_P(OpenClObjects, AnEmptyCallStillWaitsAndGivesAnEvent) {
  const Owned<cl_event> gate = make_gate();
  cl_event opened = gate.get(), done = nullptr;
  tw_call call = tilewright::gemm(TW_F32, 0, 0, 0, {}, {}, {});
  call.wait_list = &opened;
  call.wait_count = 1;
  call.event = &done;
  api_->execute(call, own_queue());
  const Owned<cl_event> owner(done);
  EXPECT_FALSE(is_complete(done));
  clSetUserEventStatus(opened, CL_COMPLETE);
  EXPECT_EQ(clWaitForEvents(1, &done), CL_SUCCESS);
}

TEST_P(OpenClObjects, OperandsMayBeSubBuffers) {
  constexpr std::size_t kRegionFloats = 1024;  // 4 KiB, which suits any device's alignment
  const auto whole_with = [](const Floats& c) {
    Floats whole(5 * kRegionFloats, -99);
    std::size_t region = 0;
    for (const Floats& part : {ramp_a(9, 4), ramp_b(4, 6), c})
      std::ranges::copy(part, &whole[++region * kRegionFloats]);
    return whole;
  };
  void* const parent = bench_->upload(whole_with({}));
  tw_call call = bench_->gemm(9, 6, 4, {0}, {0});
  std::vector<Owned<cl_mem>> parts;
  for (tw_matrix* matrix : {&call.a, &call.b, &call.c}) {
    const cl_buffer_region region{(parts.size() + 1) * kRegionFloats * sizeof(float), 9 * 6 * sizeof(float)};
    parts.push_back(opencl::create("making a sub-buffer", clCreateSubBuffer, static_cast<cl_mem>(parent),
                                   CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region));
    matrix->data = parts.back().get();
  }
  for (const Route& route : routes(call)) {
    bench_->write(parent, whole_with({}));
    route.run(call);
    EXPECT_EQ(bench_->read(parent, 5 * kRegionFloats), whole_with(ramp_product(9, 6, 4))) << route.name;
  }
  call.c.offset = 1;
  EXPECT_EQ(tw_execute(api_->get(), &call), TW_INVALID_ARGUMENT);  // past the part, though inside the whole
}

}  // namespace
}  // namespace tw::test
