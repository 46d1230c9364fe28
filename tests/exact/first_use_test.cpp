// The test that a kernel takes before its first call, and what follows from a failure.
#include <CL/cl.h>
#include <gmock/gmock.h>

#include "altered_device.hpp"
#include "problem/columns.hpp"
#include "store/store.hpp"
#include "support/support.hpp"

#ifdef TILEWRIGHT_WITH_CUDA
#include "device/cuda/driver.hpp"
#endif

namespace tw::test {
namespace {

using testing::HasSubstr;

class FirstUse : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (device_) altered_ = std::make_shared<AlteredDevice>(device_);
  }

  /// As a new process would have.
  std::unique_ptr<Handle> new_handle(const Store& store) const {
    return std::make_unique<Handle>(altered_, open_catalog(store.path()));
  }
  std::unique_ptr<Handle> new_handle() const { return new_handle(store_); }

  /// Returns the candidate that ran.
  std::string expect_right_result(Handle& handle, const Problem& problem) const {
    ExampleCall call(*device_, problem);
    const Receipt receipt = handle.enqueue(problem, call.arguments(), call.submission());
    EXPECT_EQ(call.fault(), std::nullopt) << describe(problem);
    return receipt.prepared->kernel;
  }

  /// Makes the kernel that a problem would get write only one triangle of its result, and returns it.
  KernelSource break_favourite(const Problem& problem) const {
    KernelSource kernel = launches_of(*new_handle(), problem).back().kernel;
    altered_->wrong_constants = {{"KEEP_LOWER", "1"}};
    altered_->broken_entry = kernel.entry;
    return kernel;
  }

  static std::vector<Launch> launches_of(Handle& handle, const Problem& problem) {
    return handle.schedule(problem, handle.select(problem).candidate).launches;
  }

  static void expect_never_chosen(Handle& handle, const KernelSource& kernel) {
    for (const char* key : {"m=200 n=150 k=90", "m=210 n=150 k=90", "m=3000 n=2000 k=1000",
                            "op=symm m=400 n=300", "op=trsm m=2000 n=500"}) {
      const Problem problem = from_key(key);
      EXPECT_FALSE(kernels_of(Schedule{launches_of(handle, problem)}).contains(kernel)) << key;
    }
    for (const Estimate& one : handle.rank(kProblem))
      EXPECT_FALSE(kernels_of(handle.schedule(kProblem, one.candidate)).contains(kernel))
          << one.candidate.text();
  }

  static inline const Problem kProblem = from_key("m=200 n=150 k=90");
  std::shared_ptr<AlteredDevice> altered_;
  TemporaryFolder folder_;
  Store store_{folder_.path() / "store.db"};
};
TW_ON_EVERY_DEVICE(FirstUse);

TEST_P(FirstUse, ABinaryIsTestedOnceAndALoadedOneDoesNotCount) {
  std::unique_ptr<Handle> handle = new_handle();
  handle->load({launches_of(*handle, kProblem)});  // as `bench` does
  EXPECT_FALSE(new_handle()->is_compiled(kProblem));

  handle = new_handle();
  expect_right_result(*handle, kProblem);
  EXPECT_EQ(handle->compilations(), 0);
  EXPECT_EQ(altered_->streams, 1);
  expect_right_result(*new_handle(), kProblem);
  EXPECT_EQ(altered_->streams, 1);
}

TEST_P(FirstUse, SlowABrokenKernelGivesWayAndIsNeverChosenUnderThatCompiler) {
  const std::string favourite = new_handle()->select(kProblem).candidate.text();
  store_.set_winner({device_->info().kind(), to_key(kProblem), favourite, "", 1});
  const KernelSource kernel = break_favourite(kProblem);
  testing::internal::CaptureStderr();
  EXPECT_NE(expect_right_result(*new_handle(), kProblem), favourite);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("will not be used"));
  expect_never_chosen(*new_handle(), kernel);

  const Store merged(folder_.path() / "merged.db");
  merged.merge(store_);
  merged.drop_mishaps();
  expect_never_chosen(*new_handle(merged), kernel);
  const Store imported(folder_.path() / "imported.db");
  imported.merge(store_.records());
  expect_never_chosen(*new_handle(imported), kernel);

  altered_->wrong_constants.clear();
  EXPECT_EQ(new_handle()->select(kProblem).candidate.text(), favourite);
}

TEST_P(FirstUse, AKernelThatFailsOnlyAFullCheckIsNeverChosenEither) {
  const std::unique_ptr<Handle> handle = new_handle();
  const Expansion expansion = handle->expand(kProblem, handle->select(kProblem).candidate);
  EXPECT_EQ(handle->conclude_check(expansion.parts, std::nullopt), std::nullopt);
  EXPECT_EQ(handle->conclude_check(expansion.parts, "off by one"), "off by one");
  expect_never_chosen(*handle, expansion.schedule.launches.back().kernel);
  expect_never_chosen(*new_handle(), expansion.schedule.launches.back().kernel);
}

TEST_P(FirstUse, WhereNoKernelIsLeftTheCallFailsAndWritesNothing) {
  const Problem scaling = from_key("m=300 n=200 k=0 beta=1");
  altered_->wrong_constants = {{"KEEP_LOWER", "1"}};
  ExampleCall call(*device_, scaling);
  const std::optional<std::string> untouched = ExampleCall(*device_, scaling).fault();
  try {
    Handle(altered_, std::make_shared<Catalog>()).run(scaling, call.arguments(), call.submission());
    ADD_FAILURE() << "a broken kernel ran";
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), TW_COMPILE_FAILED);
    EXPECT_THAT(error.what(), HasSubstr("no kernel is left"));
  }
  EXPECT_EQ(call.fault(), untouched);
}

TEST_P(FirstUse, ANearlyFullDeviceGetsASmallerTest) {
  altered_->largest_allocation = 32 * kKiB;
  expect_right_result(*new_handle(), kProblem);
  EXPECT_EQ(altered_->streams, 2);
}

TEST_P(FirstUse, ADeviceThatDoesNotAnswerGivesAnErrorAndLaterAVerdict) {
  std::promise<void> available;
  altered_->availability = available.get_future();
  ExactTest test(altered_, std::chrono::milliseconds(500));
  EXPECT_THAT([&] { test.run({}); }, testing::ThrowsMessage<Error>(HasSubstr("has not run it")));
  available.set_value();
  EXPECT_EQ(test.run({}), std::nullopt);
}

/// Holds up a stream or queue for as long as it lives.
class Blockage {
 public:
  Blockage(const Device& device, void* stream) {
    if (device.info().can(Capability::opencl_c)) {
      event_ = clCreateUserEvent(static_cast<cl_context>(device.native_context()), nullptr);
      clEnqueueBarrierWithWaitList(static_cast<cl_command_queue>(stream), 1, &event_, nullptr);
      return;
    }
#ifdef TILEWRIGHT_WITH_CUDA
    const cuda::ContextScope scope(static_cast<CUcontext>(device.native_context()));
    const auto wait = [](void* end) {
      std::unique_ptr<std::future<void>>(static_cast<std::future<void>*>(end))->wait();
    };
    cuda::check(cuda::driver().library.get<decltype(cuLaunchHostFunc)>("cuLaunchHostFunc")(
                    static_cast<CUstream>(stream), wait, new std::future<void>(end_.get_future())),
                "blocking a stream");
#endif
  }
  ~Blockage() {
    end_.set_value();
    if (event_ == nullptr) return;
    clSetUserEventStatus(event_, CL_COMPLETE);
    clReleaseEvent(event_);
  }
  Blockage(const Blockage&) = delete;
  Blockage& operator=(const Blockage&) = delete;

 private:
  cl_event event_ = nullptr;
  std::promise<void> end_;
};

TEST_P(FirstUse, TheTestDoesNotWaitForTheCallersStream) {
  const std::unique_ptr<Handle> handle = new_handle();
  handle->load({launches_of(*handle, kProblem)});  // a driver may wait for the device as it loads code
  ExampleCall call(*device_, kProblem);
  {
    const Blockage blockage(*device_, call.submission().stream);
    handle->run(kProblem, call.arguments(), call.submission());
    EXPECT_EQ(altered_->streams, 1);
  }
  EXPECT_EQ(call.fault(), std::nullopt);
}

}  // namespace
}  // namespace tw::test
