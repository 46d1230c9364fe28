// host_subject nvtx|itt|flood|target|uneven|inlined|blas: programs with annotations, OpenMP or a BLAS, and no
// device.
#include <dlfcn.h>
#include <omp.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace {

template <class Function>
Function* tool_function(const char* variable, const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen(std::getenv(variable), RTLD_LAZY), name));
}

/// Calls the collector as Intel's static library does, which few machines have.
struct Itt {
  struct Id {
    std::uint64_t parts[3];
  };
  static constexpr const char* kVariable = "INTEL_LIBITTNOTIFY64";

  void begin(const std::string& name) const { task_begin(domain, {}, {}, string(name.c_str())); }
  void end() const { task_end(domain); }

  void* domain = tool_function<void*(const char*)>(kVariable, "__itt_domain_create")("tests");
  void* (*string)(const char*) = tool_function<void*(const char*)>(kVariable, "__itt_string_handle_create");
  void (*task_begin)(void*, Id, Id, void*) = tool_function<void(void*, Id, Id, void*)>(kVariable,
                                                                                       "__itt_task_begin");
  void (*task_end)(void*) = tool_function<void(void*)>(kVariable, "__itt_task_end");
};

void annotate_with_nvtx() {
#ifdef NVTX_VERSION
  const nvtxRangeId_t free_range = nvtxRangeStartA("free");
  nvtxRangePushA("outer");
  nvtxRangePushW(L"wide");
  nvtxRangeEnd(free_range);
  nvtxRangePop();
  nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t attributes = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
  attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  attributes.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxDomainRangePushEx(domain, &attributes);
  nvtxDomainRangePop(domain);
  nvtxRangePop();
  nvtxRangePop();  // one too many
#endif
}

/// Plays a runtime that offloads, with the numbers of the OpenMP 5.1 specification.
void offload() {
  enum {
    kBegin = 1,
    kEnd = 2,
    kTargetEvent = 33,
    kDataEvent = 34,
    kTarget = 1,
    kToDevice = 2,
    kFromDevice = 3
  };
  static void* callbacks[64];
  using Lookup = void* (*)(const char*);
  using Initialize = int (*)(Lookup, int, void*);
  const Initialize initialize = *tool_function<Initialize*(unsigned, const char*)>(
      "TILEWRIGHT_PROFILE_COLLECTOR", "ompt_start_tool")(0, "");
  initialize(
      [](const char* /*name*/) {
        return reinterpret_cast<void*>(
            +[](int event, void* callback) { return (callbacks[event] = callback) != nullptr ? 5 : 0; });
      },
      0, nullptr);
  using Word = std::uint64_t;
  const auto target =
      reinterpret_cast<void (*)(int, int, int, void*, void*, Word*, void*)>(callbacks[kTargetEvent]);
  const auto data =
      reinterpret_cast<void (*)(int, void*, Word*, Word*, int, void*, int, void*, int, std::size_t, void*)>(
          callbacks[kDataEvent]);
  Word region = 0;
  Word operation = 0;
  target(kTarget, kBegin, 0, nullptr, nullptr, &region, __builtin_return_address(0));
  for (const int direction : {kToDevice, kFromDevice}) {
    for (const int endpoint : {kBegin, kEnd})
      data(endpoint, nullptr, &region, &operation, direction, nullptr, 0, nullptr, 0, 4096, nullptr);
  }
  target(kTarget, kEnd, 0, nullptr, nullptr, &region, __builtin_return_address(0));
}

[[gnu::always_inline]] inline void sleep_in_parallel() {
#pragma omp parallel num_threads(2)
  usleep(1);
}

int multiply_with_blas() {
  if (dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_GLOBAL) == nullptr) return EXIT_FAILURE;
  const auto dgemm = reinterpret_cast<void (*)(
      const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
      const double*, const int*, const double*, double*, const int*)>(dlsym(RTLD_DEFAULT, "dgemm_"));
  const int m = 3, n = 2, k = 1;
  const double one = 1, a[] = {1, 2, 3}, b[] = {4, 5};
  double c[6] = {};
  for (int i = 0; i < 4; ++i) dgemm("N", "T", &m, &n, &k, &one, a, &m, b, &n, &one, c, &m);
  return c[5] == 4 * 3 * 5 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "nvtx") annotate_with_nvtx();
  if (mode == "target") offload();
  if (mode == "blas") return multiply_with_blas();
  if (mode == "inlined") {
    sleep_in_parallel();
    sleep_in_parallel();
  }
  if (mode == "itt") {
    const Itt itt;
    for (int i = 2; i < argc; ++i) itt.begin(argv[i]);
    for (int i = 2; i < argc; ++i) itt.end();
  }
  if (mode == "flood") {
    const Itt itt;
    for (int i = 0; i < 2000; ++i) {
      for (const std::string& name : {std::string(10000, 'x') + std::to_string(i), std::string("steady")}) {
        itt.begin(name);
        itt.end();
      }
    }
  }
  if (mode == "uneven") {
#pragma omp parallel num_threads(4)
    if (omp_get_thread_num() == 3) usleep(300'000);
  }
}
