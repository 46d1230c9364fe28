#pragma once

#include <cuda.h>

#include <memory>
#include <string_view>

#include "device/shared_library.hpp"

namespace tw::cuda {

/// The driver's entry points, bound at run time.
struct Driver {
  SharedLibrary library;

  TW_IMPORT(cuInit);
  TW_IMPORT(cuDriverGetVersion);
  TW_IMPORT(cuGetErrorString);
  TW_IMPORT(cuDeviceGet);
  TW_IMPORT(cuDeviceGetCount);
  TW_IMPORT(cuDeviceGetName);
  TW_IMPORT(cuDeviceGetAttribute);
  TW_IMPORT(cuDeviceTotalMem);
  TW_IMPORT(cuDevicePrimaryCtxRetain);
  TW_IMPORT(cuDevicePrimaryCtxRelease);
  TW_IMPORT(cuCtxGetCurrent);
  TW_IMPORT(cuCtxGetDevice);
  TW_IMPORT(cuCtxGetId);
  TW_IMPORT(cuCtxPushCurrent);
  TW_IMPORT(cuCtxPopCurrent);
  TW_IMPORT(cuModuleLoadData);
  TW_IMPORT(cuModuleUnload);
  TW_IMPORT(cuModuleGetFunction);
  TW_IMPORT(cuFuncGetAttribute);
  TW_IMPORT(cuFuncSetAttribute);
  TW_IMPORT(cuOccupancyMaxActiveClusters);
  TW_IMPORT(cuLaunchKernelEx);
  TW_IMPORT(cuLaunchHostFunc);
  TW_IMPORT(cuTensorMapEncodeTiled);
  TW_IMPORT(cuMemAlloc);
  TW_IMPORT(cuMemFree);
  TW_IMPORT(cuMemHostRegister);
  TW_IMPORT(cuMemHostGetDevicePointer);
  TW_IMPORT(cuMemHostUnregister);
  TW_IMPORT(cuMemPoolCreate);
  TW_IMPORT(cuMemPoolDestroy);
  TW_IMPORT(cuMemPoolSetAttribute);
  TW_IMPORT(cuMemAllocFromPoolAsync);
  TW_IMPORT(cuMemFreeAsync);
  TW_IMPORT(cuMemcpyHtoDAsync);
  TW_IMPORT(cuMemcpyDtoHAsync);
  TW_IMPORT(cuMemcpyDtoDAsync);
  TW_IMPORT(cuMemsetD8Async);
  TW_IMPORT(cuStreamCreate);
  TW_IMPORT(cuStreamDestroy);
  TW_IMPORT(cuStreamGetId);
  TW_IMPORT(cuStreamSynchronize);
  TW_IMPORT(cuStreamBeginCapture);
  TW_IMPORT(cuStreamEndCapture);
  TW_IMPORT(cuThreadExchangeStreamCaptureMode);
  TW_IMPORT(cuEventCreate);
  TW_IMPORT(cuEventDestroy);
  TW_IMPORT(cuEventRecord);
  TW_IMPORT(cuEventSynchronize);
  TW_IMPORT(cuEventElapsedTime);
  TW_IMPORT(cuGraphInstantiateWithFlags);
  TW_IMPORT(cuGraphLaunch);
  TW_IMPORT(cuGraphUpload);
  TW_IMPORT(cuGraphDestroy);
  TW_IMPORT(cuGraphExecDestroy);
  TW_IMPORT(cuGraphRetainUserObject);
  TW_IMPORT(cuUserObjectCreate);
  TW_IMPORT(cuUserObjectRelease);

  // CUDA 12 and 13 declare this with different arguments; every driver has this version.
  using CaptureInfo = CUresult(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**,
                               size_t*);
  CaptureInfo* get_capture_info = library.get<CaptureInfo>("cuStreamGetCaptureInfo_v2");
  /// Null in drivers before 12.4, which have no green contexts.
  CUresult (*get_green_context)(CUstream,
                                void**) = library.find<CUresult(CUstream, void**)>("cuStreamGetGreenCtx");
};

/// The initialised driver, or null where there is none, it is too old, or it finds no GPU.
const Driver* find_driver();
/// Throws TW_NO_DEVICE, with the cause, where `find_driver` gives null.
const Driver& driver();

/// Throws an Error that says what we were `doing`, unless the result is success.
void check(CUresult result, std::string_view doing);

/// Makes a context current for a scope. It never throws: in a dead context, the calls in the scope fail.
class ContextScope {
 public:
  explicit ContextScope(CUcontext context);
  ~ContextScope();
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;

 private:
  bool pushed_ = false;
};

/// Lets this thread load and allocate while some stream is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture() { driver().cuThreadExchangeStreamCaptureMode(&mode_); }
  ~RelaxedCapture() { driver().cuThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

template <class Handle>
struct Release {
  CUcontext context = nullptr;
  CUresult (*release)(Handle) = nullptr;

  void operator()(Handle handle) const {
    const ContextScope scope(context);
    const RelaxedCapture relaxed;
    release(handle);
  }
};

/// A driver object such as a CUstream, released in its own context.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Handle>>;

/// Calls `create(&handle)` in `context`, and owns the result.
template <class Handle, class Create>
Owned<Handle> own(CUcontext context, CUresult (*release)(Handle), std::string_view doing,
                  const Create& create) {
  const ContextScope scope(context);
  const RelaxedCapture relaxed;
  Handle handle = nullptr;
  check(create(&handle), doing);
  return {handle, {context, release}};
}

/// A stream that does not wait for the default one.
Owned<CUstream> new_stream(CUcontext context);
Owned<CUevent> new_event(CUcontext context);
Owned<void*> new_memory(CUcontext context, std::size_t bytes);

}  // namespace tw::cuda
