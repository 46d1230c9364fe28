#include <tilewright/tilewright.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "device/backends.hpp"
#include "problem/call.hpp"
#include "problem/error.hpp"
#include "runtime/handle.hpp"

struct tw_handle_s {
  tw_handle_s(const std::shared_ptr<tw::Device>& device, std::shared_ptr<tw::Catalog> catalog,
              tw::ScratchCap scratch_cap)
      : handle(device, std::move(catalog), scratch_cap),
        addressing{device->info().can(tw::Capability::pointers),
                   [device = device.get()](void* buffer) { return device->size_of_buffer(buffer); }} {}

  tw::Handle handle;
  tw::Addressing addressing;
};

namespace {

// A plain array, so that no destructor runs at a thread's exit.
thread_local std::array<char, 2048> last_error{};

tw_status remember(tw_status status, const char* message) {
  std::strncpy(last_error.data(), message, last_error.size() - 1);
  return status;
}

template <class Body>
tw_status guarded(const Body& body) noexcept {
  try {
    body();
    return TW_SUCCESS;
  } catch (const tw::Error& error) {
    return remember(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return remember(TW_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return remember(TW_INTERNAL_ERROR, error.what());
  }
}

/// Reads a size-prefixed struct from a program built against any release: fields that the program lacks are
/// zero, and fields that this library lacks must be. `first_size` is the struct's size in the first release.
template <class Struct>
Struct read_versioned(const Struct* given, std::size_t first_size, std::string_view argument) {
  constexpr std::size_t kImplausibleSize = 4096;
  tw::require(given != nullptr, "{} is null", argument);
  tw::require(given->size >= first_size && given->size < kImplausibleSize, "{}.size is {}, but should be {}",
              argument, given->size, sizeof(Struct));
  Struct copy{};
  const std::size_t known = std::min(given->size, sizeof copy);
  std::memcpy(&copy, given, known);
  const std::string_view newer(reinterpret_cast<const char*>(given) + known, given->size - known);
  if (newer.find_first_not_of('\0') != std::string_view::npos) {
    tw::fail(TW_UNSUPPORTED, "{} uses fields that Tilewright {} does not have", argument, tw_version());
  }
  return copy;
}

template <class Attach>
tw_status create(tw_handle* handle, const tw_options* given, const Attach& attach) {
  return guarded([&] {
    tw::require(handle != nullptr, "handle is null");
    *handle = nullptr;
    constexpr std::size_t kFirstSize = offsetof(tw_options, scratch_limit) + sizeof(int64_t);
    const tw_options options = given != nullptr ? read_versioned(given, kFirstSize, "options") : tw_options{};
    const auto store = options.store != nullptr ? std::optional<std::string>(options.store) : std::nullopt;
    const tw::ScratchCap cap = options.scratch_limit == 0 ? tw::ScratchCap::from_environment()
                                                          : std::max<tw::Index>(options.scratch_limit, 0);
    *handle = new tw_handle_s(attach(), tw::open_catalog(store), cap);
  });
}

}  // namespace

tw_status tw_create_cuda(tw_handle* handle, const tw_options* options) {
  return create(handle, options, [] { return tw::cuda::attach(nullptr); });
}

tw_status tw_create_opencl(tw_handle* handle, void* context, void* device, const tw_options* options) {
  return create(handle, options, [&] {
    tw::require(context != nullptr, "context is null");
    tw::require(device != nullptr, "device is null");
    return tw::opencl::attach(context, device);
  });
}

void tw_destroy(tw_handle handle) { delete handle; }

tw_status tw_execute(tw_handle handle, const tw_call* call) {
  return guarded([&] {
    tw::require(handle != nullptr, "handle is null");
    constexpr std::size_t kFirstSize = offsetof(tw_call, event) + sizeof(void*);
    const tw::Call checked = tw::checked_call(read_versioned(call, kFirstSize, "call"), handle->addressing);
    handle->handle.run(checked.problem, checked.arguments, checked.submission);
  });
}

tw_status tw_gemm(tw_handle handle, int32_t type, int32_t layout, int32_t trans_a, int32_t trans_b, int64_t m,
                  int64_t n, int64_t k, double alpha, const void* a, int64_t lda, const void* b, int64_t ldb,
                  double beta, void* c, int64_t ldc, void* stream) {
  const tw_call call{.size = sizeof call,
                     .op = TW_GEMM,
                     .type = type,
                     .layout = layout,
                     .trans_a = trans_a,
                     .trans_b = trans_b,
                     .m = m,
                     .n = n,
                     .k = k,
                     .batch = 1,
                     .alpha = {alpha},
                     .beta = {beta},
                     .a = {const_cast<void*>(a), 0, lda},
                     .b = {const_cast<void*>(b), 0, ldb},
                     .c = {c, 0, ldc},
                     .stream = stream};
  return tw_execute(handle, &call);
}

tw_status tw_trsm(tw_handle handle, int32_t type, int32_t layout, int32_t side, int32_t uplo, int32_t trans_a,
                  int32_t diag, int64_t m, int64_t n, double alpha, const void* a, int64_t lda, void* b,
                  int64_t ldb, void* stream) {
  const tw_call call{.size = sizeof call,
                     .op = TW_TRSM,
                     .type = type,
                     .layout = layout,
                     .trans_a = trans_a,
                     .side = side,
                     .uplo = uplo,
                     .diag = diag,
                     .m = m,
                     .n = n,
                     .batch = 1,
                     .alpha = {alpha},
                     .a = {const_cast<void*>(a), 0, lda},
                     .b = {b, 0, ldb},
                     .stream = stream};
  return tw_execute(handle, &call);
}

const char* tw_last_error(void) { return last_error.data(); }

const char* tw_status_name(int32_t status) {
  constexpr std::array kNames = {"success",      "invalid argument", "unsupported",
                                 "no device",    "out of memory",    "compile failed",
                                 "device error", "store error",      "internal error"};
  return status >= 0 && status < std::ssize(kNames) ? kNames[status] : "unknown status";
}

const char* tw_version(void) { return TILEWRIGHT_VERSION; }
