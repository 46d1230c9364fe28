#include <gmock/gmock.h>

#include <future>
#include <set>
#include <thread>

#include "device/backends.hpp"
#include "device/opencl/memory.hpp"
#include "device/opencl/pocl.hpp"
#include "ops/gemm/families/product.hpp"
#include "problem/text.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

using opencl::Owned;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

template <class Body>
std::string error_of(tw_status status, const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.status() == status ? error.what() : "another status";
  }
  return "no error";
}

/// `to = beta from`, for a batch of vectors.
Launch scaling(Slot from, Slot to, Index length, Index batch) {
  const Problem problem = normalized({.m = length, .n = 1, .batch = batch});
  Launch launch{.kernel = epilogue_kernel(problem, "portable/scale.cl", "scale_output").define("THREADS", 4),
                .blocks = ceil_div(length * batch, 4),
                .threads = 4,
                .arguments = epilogue_arguments(problem)};
  launch.arguments[2] = MatrixArgument{{from}, length, length};
  launch.arguments[3] = MatrixArgument{{to}, length, length};
  launch.arguments.insert(launch.arguments.end(), {length, Index{1}, batch});
  return launch;
}

class OpenclBackEnd : public DeviceTest {
 protected:
  static constexpr Index kLength = 4096;

  cl_context context() const { return static_cast<cl_context>(device_->native_context()); }

  Owned<cl_command_queue> make_queue(cl_command_queue_properties properties = 0) const {
    const auto devices =
        opencl::query<std::vector<cl_device_id>>(clGetContextInfo, context(), CL_CONTEXT_DEVICES);
    return opencl::create("a queue", clCreateCommandQueue, context(), devices.at(0), properties);
  }

  Owned<cl_event> make_gate() const { return opencl::create("an event", clCreateUserEvent, context()); }

  Owned<cl_mem> make_buffer(std::vector<float> values) const {
    return opencl::create("a buffer", clCreateBuffer, context(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                          values.size() * sizeof(float), values.data());
  }

  std::vector<float> read(const Owned<cl_mem>& buffer) const {
    const Index bytes = device_->size_of_buffer(buffer.get()).value_or(0);
    std::vector<float> values(bytes / sizeof(float));
    device_->create_stream()->download(values.data(), {buffer.get()}, bytes);
    return values;
  }

  /// C becomes beta squared times C, by way of scratch.
  std::unique_ptr<Executable> two_steps(Index length = kLength, Index batch = 1,
                                        Index more_scratch = 0) const {
    const Schedule schedule{
        {scaling(Slot::c, Slot::scratch, length, batch), scaling(Slot::scratch, Slot::c, length, batch)},
        length * batch * Index{sizeof(float)} + more_scratch,
        batch};
    const KernelSource& source = schedule.launches[0].kernel;
    const std::shared_ptr<Kernel> kernel = device_->load(source, device_->compiler().compile(source));
    return device_->link(schedule, {kernel, kernel});
  }

  static Arguments on(Address c, double beta) {
    Arguments arguments{.beta = {beta}};
    arguments[Slot::c] = c;
    return arguments;
  }

  static bool is_complete(void* event) {
    return opencl::query<cl_int>(clGetEventInfo, static_cast<cl_event>(event),
                                 CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
  }

  static void wait_and_release(void* given) {
    auto* const event = static_cast<cl_event>(given);
    EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
    clReleaseEvent(event);
  }
};

TEST_P(OpenclBackEnd, OutOfOrderQueueKeepsStepsInOrderAndCallsApart) {
  const auto executable = two_steps();
  const auto queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const auto buffer = make_buffer(std::vector<float>(kLength, 1));
  const auto gate = make_gate();
  std::vector<void*> events = {gate.get()};
  for (int call = 0; call < 40; ++call) {  // more than the pool has blocks
    void* event = nullptr;
    executable->run(on({buffer.get()}, call % 4 == 0 ? 2 : -1), {queue.get(), {&events.back(), 1}, &event});
    events.push_back(event);
  }
  EXPECT_FALSE(is_complete(events[1]));
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  std::for_each(events.rbegin(), events.rend() - 1, wait_and_release);
  EXPECT_THAT(read(buffer), Each(1 << 20));
}

TEST_P(OpenclBackEnd, ACallDoesNotWaitBehindCallsThatTheProgramHoldsBack) {
  const auto executable = two_steps();
  const auto queue = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const auto held = make_buffer(std::vector<float>(kLength, 0));
  const auto independent = make_buffer(std::vector<float>(kLength, 1));
  const auto gate = make_gate();
  void* const wait = gate.get();
  for (int call = 0; call < 20; ++call)  // more than the pool has blocks
    executable->run(on({held.get()}, 1), {queue.get(), {&wait, 1}});
  void* event = nullptr;
  executable->run(on({independent.get()}, 2), {queue.get(), {}, &event});
  clFlush(queue.get());
  for (int glance = 0; glance < 1000 && !is_complete(event); ++glance)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  // A GPU's driver may run even this queue in order.
  EXPECT_TRUE(is_complete(event) || !device_->info().is_cpu);
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  wait_and_release(event);
  clFinish(queue.get());
  EXPECT_THAT(read(independent), Each(4));
}

TEST_P(OpenclBackEnd, EmptyScheduleHonoursItsEvents) {
  const auto queue = make_queue();
  const auto gate = make_gate();
  void* const wait = gate.get();
  void* event = nullptr;
  device_->link({}, {})->run({}, {queue.get(), {&wait, 1}, &event});
  EXPECT_FALSE(is_complete(event));
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  wait_and_release(event);
}

TEST_P(OpenclBackEnd, ThreadsShareKernelsButNotScratch) {
  const auto executable = two_steps();
  std::vector<std::jthread> threads;
  for (int thread = 1; thread <= 8; ++thread) {
    threads.emplace_back([&, thread] {
      const auto queue = make_queue();
      const auto buffer = make_buffer(std::vector<float>(kLength, thread));
      for (int call = 0; call < 101; ++call)
        executable->run(on({buffer.get()}, call % 2 ? 0.5 : 2), {queue.get()});
      clFinish(queue.get());
      EXPECT_THAT(read(buffer), Each(4 * thread));
    });
  }
}

TEST_P(OpenclBackEnd, AKernelTakesAWiderGridWhileOtherQueuesRunIt) {
  if (!environment("POCL_MAX_PTHREAD_COUNT")) {  // PoCL runs as many kernels at once as it has threads
    const Outcome outcome = run_this_test_again({}, {{"POCL_MAX_PTHREAD_COUNT", "8"}});
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return;
  }
  const KernelSource source{"portable/dialect.h", "count_slowly", {}, R"(
      KERNEL(1) count_slowly(Index turns, MATRIX(x)) {
        float two = 0;
        for (Index turn = 0; turn < turns; ++turn) two = two / 2 + 1;
        matrix_at(float, x, 0)[block_index()] = two * block_count();
      })"};
  const std::shared_ptr<Kernel> kernel = device_->load(source, device_->compiler().compile(source));
  std::vector<std::pair<Owned<cl_command_queue>, Owned<cl_mem>>> lanes;
  const auto start = [&](Index blocks, Index turns) {
    const auto& [queue, buffer] = lanes.emplace_back(make_queue(), make_buffer(std::vector<float>(blocks)));
    device_->link({{{source, blocks, 1, {turns, MatrixArgument{{Slot::c}}}}}}, {kernel})
        ->run(on({buffer.get()}, 0), {queue.get()});
    clFlush(queue.get());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  };
  for (int narrow = 0; narrow < 4; ++narrow) start(1, 50'000'000);
  start(3, 100);
  for (const auto& lane : lanes) clFinish(lane.first.get());
  EXPECT_THAT(read(lanes.front().second), ElementsAre(2));
  EXPECT_THAT(read(lanes.back().second), ElementsAre(6, 6, 6));
}

TEST_P(OpenclBackEnd, TablesAreReadBeforeTheCallReturns) {
  const auto queue = make_queue();
  const auto buffer = make_buffer({1, 2, 3, 4, 5, 6, 7});
  const auto gate = make_gate();
  void* const wait = gate.get();
  std::array<Index, 2> table = {4, 0};
  two_steps(2, 2)->run(on({buffer.get(), sizeof(float), table.data()}, 10), {queue.get(), {&wait, 1}});
  table = {};
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  clFinish(queue.get());
  EXPECT_THAT(read(buffer), ElementsAre(1, 200, 300, 4, 5, 600, 700));
}

TEST_P(OpenclBackEnd, SubBuffersWork) {
  const auto queue = make_queue();
  const auto whole = make_buffer(std::vector<float>(3 * kLength, 1));
  const cl_buffer_region region{kLength * sizeof(float), kLength * sizeof(float)};
  const auto part = opencl::create("a sub-buffer", clCreateSubBuffer, whole.get(), CL_MEM_READ_WRITE,
                                   CL_BUFFER_CREATE_TYPE_REGION, &region);
  EXPECT_EQ(device_->size_of_buffer(part.get()), region.size);
  two_steps()->run(on({part.get()}, 3), {queue.get()});
  clFinish(queue.get());
  const std::vector<float> values = read(whole);
  for (Index i = 0; i < 3 * kLength; ++i) ASSERT_EQ(values[i], i / kLength == 1 ? 9 : 1) << i;
}

TEST_P(OpenclBackEnd, ObjectsOfAnotherContextAreRefused) {
  const std::shared_ptr<Device> other = open_device(device_id_);
  const auto executable = device_->link({}, {});
  const auto queue = make_queue();
  const auto gate =
      opencl::create("an event", clCreateUserEvent, static_cast<cl_context>(other->native_context()));
  void* const wait = gate.get();
  EXPECT_THAT(error_of(TW_INVALID_ARGUMENT, [&] { executable->run({}, {other->create_stream()->native()}); }),
              HasSubstr("queue of another context"));
  EXPECT_THAT(error_of(TW_INVALID_ARGUMENT,
                       [&] {
                         executable->run({}, {queue.get(), {&wait, 1}});
                       }),
              HasSubstr("wait_list[0]"));
  EXPECT_THAT(error_of(TW_INVALID_ARGUMENT, [&] { device_->size_of_buffer(other->allocate(4).get()); }),
              HasSubstr("another context"));
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
}

TEST_P(OpenclBackEnd, ScratchThatCannotBeHadStopsTheCallBeforeAnyWrite) {
  const auto queue = make_queue();
  const auto buffer = make_buffer(std::vector<float>(kLength, 1));
  const auto executable = two_steps(kLength, 1, Index{1} << 50);
  EXPECT_THAT(error_of(TW_OUT_OF_MEMORY, [&] { executable->run(on({buffer.get()}, 2), {queue.get()}); }),
              HasSubstr("allocating"));
  clFinish(queue.get());
  EXPECT_THAT(read(buffer), Each(1));
}

TEST_P(OpenclBackEnd, ScratchIsReusedOnlyWhereNothingMustWait) {
  opencl::ScratchPool pool(context());
  const auto one = make_queue();
  const auto other = make_queue();
  const auto gate = make_gate();
  const auto use = [&](const Owned<cl_command_queue>& queue, bool in_order) {
    opencl::Block block = pool.take(queue.get(), in_order, 1000);
    cl_mem memory = block.memory.get();
    clRetainEvent(gate.get());
    block.last_use.reset(gate.get());
    pool.give_back(std::move(block));
    return memory;
  };
  cl_mem first = use(one, true);
  EXPECT_EQ(use(one, true), first);
  EXPECT_NE(use(other, true), first);
  std::set<cl_mem> blocks;
  for (int call = 0; call < 100; ++call) blocks.insert(use(one, false));
  EXPECT_GT(blocks.size(), 1);
  EXPECT_LE(blocks.size(), 16);
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  EXPECT_TRUE(blocks.contains(use(other, true)));
  clFinish(one.get());
  clFinish(other.get());
}

TEST_P(OpenclBackEnd, ABuildFailureCarriesTheLog) {
  KernelSource source = scaling(Slot::c, Slot::c, 1, 1).kernel;
  source.define("THREADS", "no_such_name");
  EXPECT_THAT(error_of(TW_COMPILE_FAILED, [&] { device_->compiler().compile(source); }),
              HasSubstr("no_such_name"));
}

TW_ON_DEVICES(OpenclBackEnd, "opencl_cpu", "opencl_gpu");

/// Runs one of this file's tests in a new process.
Outcome run_a_kernel(const std::map<std::string, std::string>& variables) {
  return run_program({build_folder() / "bin" / "test_opencl", "--gtest_filter=*SubBuffersWork/opencl_cpu"},
                     variables);
}

class Pocl : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (device_ && device_->info().driver.find("PoCL") == std::string::npos)
      GTEST_SKIP() << "this is not PoCL";
  }
};

TEST_P(Pocl, WithoutAHomeTheCacheIsPrivateAndAKernelIsBuiltOnce) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  const Outcome outcome = run_a_kernel({{"HOME", folder.write("not-a-folder", "")},
                                        {"XDG_CACHE_HOME", ""},
                                        {"POCL_CACHE_DIR", ""},
                                        {"TMPDIR", folder.path()}});
  EXPECT_THAT(outcome.out, HasSubstr("[  PASSED  ] 1 test"));
  EXPECT_EQ(outcome.err, "");

  const fs::path cache = folder.path() / fmt::format("tilewright-pocl-{}", geteuid());
  EXPECT_EQ(fs::status(cache).permissions(), fs::perms::owner_all);
  std::set<std::string> variants;  // PoCL has a folder for each class of launch that it compiles for
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(cache)) {
    if (entry.path().filename() == "scale_output.so") variants.insert(entry.path().parent_path().filename());
  }
  EXPECT_EQ(variants.size(), 1);
}

TEST_P(Pocl, BuildsOfOneTextTakeTurnsAndOthersGoOn) {
  const auto source = [](Index threads) {
    KernelSource made{"ceilings/stream.cl", "ceiling_stream"};
    return made.define("THREADS", threads).define("RUN", 1);
  };
  const auto build = [&](Index threads) {
    return std::async(std::launch::async,
                      [&, threads] { return device_->compiler().compile(source(threads)); });
  };
  build(1).get();  // PoCL now has it, and needs next to no time
  std::shared_ptr<void> turn = opencl::turn_in_pocl_cache(source(1).text());
  std::future<Binary> same = build(1);
  EXPECT_FALSE(build(2).get().empty());
  EXPECT_EQ(same.wait_for(std::chrono::milliseconds(300)), std::future_status::timeout);
  turn.reset();
  EXPECT_FALSE(same.get().empty());
}

TW_ON_DEVICES(Pocl, "opencl_cpu");

}  // namespace
}  // namespace tw::test
