#include <thread>

#include "api/fixture.hpp"
#include "problem/json.hpp"
#include "problem/text.hpp"

namespace tw::test {
namespace {

struct BadArgument {
  std::string message;  ///< How it starts.
  void (*spoil)(tw_call&);
};

class ApiArguments : public ApiTest {
 protected:
  /// 5 x 6 x 7 in buffers of 8 x 8, so that it is valid in both layouts.
  tw_call valid_call() {
    tw_call call = bench_->gemm(8, 8, 8, Floats(64, 1), Floats(64, 1));
    call.m = 5;
    call.n = 6;
    call.k = 7;
    return call;
  }

  void expect_refused(const std::vector<BadArgument>& cases) {
    tw_call valid = valid_call();
    for (const tw_layout layout : {TW_COLUMN_MAJOR, TW_ROW_MAJOR}) {
      valid.layout = layout;
      for (const auto& [message, spoil] : cases) {
        tw_call call = valid;
        spoil(call);
        EXPECT_EQ(tw_execute(api_->get(), &call), TW_INVALID_ARGUMENT) << message << ", layout " << layout;
        EXPECT_EQ(std::string(tw_last_error()).substr(0, message.size()), message) << "layout " << layout;
      }
    }
    EXPECT_EQ(bench_->read(valid.c.data, 64), Floats(64, -1));
  }
};
TW_ON_EVERY_DEVICE(ApiArguments);

#define SPOIL(...) [](tw_call& call) { __VA_ARGS__; }

TEST_P(ApiArguments, EachBadOneIsNamed) {
  expect_refused({
      {"call.size is 0", SPOIL(call.size = 0)},
      {"op is 99", SPOIL(call.op = 99)},
      {"type is -1", SPOIL(call.type = -1)},
      {"type must be", SPOIL(call.type = TW_DEFAULT_TYPE)},
      {"type is f32, but herk", SPOIL(call.op = TW_HERK)},
      {"out_type is 99", SPOIL(call.out_type = 99)},
      {"out_type f64 does not go", SPOIL(call.out_type = TW_F64)},
      {"layout is 101", SPOIL(call.layout = 101)},
      {"trans_a is 78", SPOIL(call.trans_a = 'N')},
      {"trans_b is 3", SPOIL(call.trans_b = 3)},
      {"side is 2", SPOIL(call.op = TW_TRSM, call.side = 2)},
      {"uplo is 2", SPOIL(call.op = TW_TRSM, call.uplo = 2)},
      {"diag is 2", SPOIL(call.op = TW_TRSM, call.diag = 2)},
      {"activation is 3", SPOIL(call.activation = 3)},
      {"activation needs", SPOIL(call.op = TW_TRSM, call.activation = TW_RELU)},
      {"math is 4", SPOIL(call.math = 4)},
      {"reserved", SPOIL(call.reserved = 1)},
      {"m is -1", SPOIL(call.m = -1)},
      {"n is -1", SPOIL(call.n = -1)},
      {"k is 2147483648", SPOIL(call.k = Index{1} << 31)},
      {"batch is -1", SPOIL(call.batch = -1)},
      {"alpha must be real", SPOIL(call.alpha.imag = 1)},
      {"beta must be real", SPOIL(call.beta.imag = 1)},
      {"alpha is 0.5", SPOIL(call.type = TW_I8, call.alpha.real = 0.5)},
      {"beta.offset is -1", SPOIL(call.beta.device = {call.a.data, -1})},
      {"a.data is null", SPOIL(call.a.data = nullptr)},
      {"b.data is null", SPOIL(call.b.data = nullptr)},
      {"c.data is null", SPOIL(call.c.data = nullptr)},
      {"c.data is null", SPOIL(call.d = call.c, call.c.data = nullptr, call.beta.real = 1)},
      {"lda (a.ld) is 4", SPOIL(call.a.ld = 4)},
      {"ldb (b.ld) is 5", SPOIL(call.b.ld = 5)},
      {"ldc (c.ld) is -1", SPOIL(call.c.ld = -1)},
      {"ldd (d.ld) is 4", SPOIL(call.d = call.c, call.d.ld = 4)},
      {"a.offset is -1", SPOIL(call.a.offset = -1)},
      {"b.offset is 9223372036854775807", SPOIL(call.b.offset = INT64_MAX)},
      {"a.stride is -1", SPOIL(call.batch = 2, call.a.stride = -1)},
      {"b spans more than", SPOIL(call.batch = 2, call.b.stride = INT64_MAX)},
      {"c.stride is 0", SPOIL(call.batch = 2)},
      {"c.stride is 0", SPOIL(static const Index kTable[2] = {}; call.batch = 2, call.a.table = kTable)},
      {"d is for GEMM only", SPOIL(call.op = TW_SYRK, call.d = call.c)},
      {"bias needs", SPOIL(call.op = TW_SYRK, call.bias.data = call.a.data)},
      {"bias.offset is -1", SPOIL(call.bias = {call.a.data, -1})},
      {"scale_a and scale_b are for e4m3", SPOIL(call.scale_b.data = call.a.data)},
      {"workspace is not aligned", SPOIL(call.workspace = {call.a.data, 4})},
      {"workspace_bytes is -1", SPOIL(call.workspace.data = call.a.data, call.workspace_bytes = -1)},
      {"wait_count is 1", SPOIL(call.wait_count = 1)},
  });
}

TEST_P(ApiArguments, EachBadOneOfTheBackEndIsNamed) {
  if (is_cuda()) {
    return expect_refused({
        {"b is not aligned", SPOIL(call.b.data = static_cast<char*>(call.b.data) + 2)},
        {"wait_list and event are for OpenCL", SPOIL(call.event = &call)},
    });
  }
  expect_refused({
      {"stream is null", SPOIL(call.stream = nullptr)},
      {"a needs", SPOIL(call.a.offset = 30)},
      {"b needs", SPOIL(call.b.ld = 16)},
      {"c needs", SPOIL(call.batch = 2, call.c.stride = 64)},
      {"bias needs", SPOIL(call.bias = {call.a.data, 60})},
      {"workspace needs", SPOIL(call.workspace.data = call.a.data, call.workspace_bytes = 257)},
      {"a.table holds the offset -1", SPOIL(static const Index kTable[] = {-1}; call.a.table = kTable)},
      {"b needs", SPOIL(static const Index kTable[] = {64}; call.b.table = kTable)},
      {"wait_list[0]",
       SPOIL(static void* const kEvents[1] = {}; call.wait_list = kEvents, call.wait_count = 1)},
  });
}

#undef SPOIL

TEST_P(ApiArguments, EmptyCallsNeedNoMemory) {
  for (const auto size : {&tw_call::m, &tw_call::n, &tw_call::batch}) {
    tw_call call = tilewright::gemm(TW_F32, 4, 4, 4, {.ld = 4}, {.ld = 4}, {.ld = 4});
    call.stream = bench_->stream().native();
    call.*size = 0;
    EXPECT_EQ(tw_execute(api_->get(), &call), TW_SUCCESS) << tw_last_error();
  }
}

TEST_P(ApiArguments, DescriptorsMayComeFromALaterRelease) {
  struct {
    tw_call call;
    std::int64_t later_field = 0;
  } later{bench_->gemm(4, 4, 4, Floats(16, 1), Floats(16, 1))};
  later.call.size = sizeof later;
  EXPECT_EQ(tw_execute(api_->get(), &later.call), TW_SUCCESS);
  EXPECT_EQ(bench_->read(later.call.c.data, 16), Floats(16, 4));
  later.later_field = 1;
  EXPECT_EQ(tw_execute(api_->get(), &later.call), TW_UNSUPPORTED);
  later.call.size = offsetof(tw_call, event);  // smaller than in any release
  EXPECT_EQ(tw_execute(api_->get(), &later.call), TW_INVALID_ARGUMENT);

  struct {
    tw_options options{.size = sizeof(tw_options) + 8, .store = ""};
    std::int64_t later_field = 0;
  } settings;
  EXPECT_NO_THROW(public_handle(*device_, &settings.options));
  settings.later_field = 1;
  EXPECT_THROW(public_handle(*device_, &settings.options), tilewright::Error);
  settings.options.size = 8;
  EXPECT_THROW(public_handle(*device_, &settings.options), tilewright::Error);
}

TEST_P(ApiArguments, TheCxxHeaderThrowsTheStatusAndTheMessage) {
  try {
    api_->execute(tilewright::trsm(TW_F32, 4, -2, {}, {}), bench_->stream().native());
    FAIL() << "a negative size was accepted";
  } catch (const tilewright::Error& error) {
    EXPECT_EQ(error.status(), TW_INVALID_ARGUMENT);
    EXPECT_TRUE(std::string_view(error.what()).starts_with("n is -2"));
  }
}

TEST_P(ApiArguments, TheLogHasAJsonLineForEachCall) {
  const TemporaryFolder folder;
  const tw_options options{.size = sizeof options, .store = ""};
  setenv("TILEWRIGHT_LOG", (folder.path() / "calls-%p").c_str(), 1);
  const tilewright::Handle logged = public_handle(*device_, &options);
  unsetenv("TILEWRIGHT_LOG");
  const tw_call call = valid_call();
  logged.execute(call);
  logged.execute(call);
  bench_->stream().finish();

  const std::string log = read_file(folder.path() / ("calls-" + std::to_string(getpid())));
  const std::vector<std::string_view> lines = split(trimmed(log), '\n');
  ASSERT_EQ(lines.size(), 2);
  EXPECT_TRUE(lines[0].starts_with(
      R"({"op":"gemm","type":"f32","trans_a":"N","trans_b":"N","m":5,"n":6,"k":7,"batch":1,"lda":8,"ldb":8,"ldc":8,)"));
  const Json first = Json::parse(lines[0]);
  EXPECT_NO_THROW(Candidate::parse(first.at("kernel").get<std::string>()));
  EXPECT_TRUE(first.at("reason").is_string());
  EXPECT_TRUE(first.at("compiled").get<bool>());
  EXPECT_FALSE(Json::parse(lines[1]).at("compiled").get<bool>());
}

TEST(Api, NullsAreRefusedAndEachThreadKeepsItsOwnMessage) {
  const tw_call call = TW_CALL_INIT;
  EXPECT_EQ(tw_execute(nullptr, &call), TW_INVALID_ARGUMENT);
  std::thread([] {
    tw_handle handle = nullptr;
    EXPECT_STREQ(tw_last_error(), "");
    EXPECT_EQ(tw_create_opencl(&handle, nullptr, nullptr, nullptr), TW_INVALID_ARGUMENT);
    EXPECT_STREQ(tw_last_error(), "context is null");
    EXPECT_EQ(tw_create_cuda(nullptr, nullptr), TW_INVALID_ARGUMENT);
    tw_destroy(handle);
  }).join();
  EXPECT_STREQ(tw_last_error(), "handle is null");
}

TEST(Api, SaysWhenThereIsNoCudaDevice) {
  if (!find_device("cuda").empty()) GTEST_SKIP() << "this machine has one";
  tw_handle handle = nullptr;
  EXPECT_EQ(tw_create_cuda(&handle, nullptr), TW_NO_DEVICE);
  EXPECT_NE(std::string(tw_last_error()).find("CUDA"), std::string::npos) << tw_last_error();
  EXPECT_EQ(handle, nullptr);
}

TEST(Api, NamesItsStatusesAndVersion) {
  EXPECT_STREQ(tw_status_name(TW_OUT_OF_MEMORY), "out of memory");
  EXPECT_STREQ(tw_status_name(-1), "unknown status");
  EXPECT_STREQ(tw_version(), TILEWRIGHT_VERSION);
}

TEST(Api, TheFirstReleasesFieldsStayWhereTheyAre) {
  EXPECT_EQ(offsetof(tw_call, m), 56);
  EXPECT_EQ(offsetof(tw_call, a), 152);
  EXPECT_EQ(offsetof(tw_call, bias), 312);
  EXPECT_EQ(offsetof(tw_call, event), 408);
  EXPECT_EQ(offsetof(tw_options, scratch_limit), 16);
}

TEST(Api, ExportsNothingElse) {
  const Outcome symbols =
      run_program({"nm", "--dynamic", "--defined-only", build_folder() / "lib" / "libtilewright.so"});
  EXPECT_NE(symbols.out.find(" tw_execute"), std::string::npos) << symbols.err;
  for (const std::string_view line : split(trimmed(symbols.out), '\n')) {
    EXPECT_TRUE(split(line, ' ').back().starts_with("tw_")) << line;
  }
}

}  // namespace
}  // namespace tw::test
