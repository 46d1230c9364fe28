// A CUDA driver with one A100 that computes nothing, and prints what it is asked to do.
#include <cuda.h>

#include <cstdio>
#include <cstdlib>
#include <map>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuDriverGetVersion(int* version) {
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

/// NVRTC asks, for the driver's cache of kernels.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuDeviceGetCount(int* count) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int bytes, CUdevice /*device*/) {
  std::snprintf(name, bytes, "Mock");
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) {
  *bytes = size_t{40} << 30;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  std::map<CUdevice_attribute, int> attributes = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 108},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'410'000},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1'215'000},
      {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 40 << 20},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 163 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 164 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 2}};
  *value = attributes[which];
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t /*bytes*/) {
  std::puts("scratch");
  *address = 1 << 30;
  return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned /*flags*/) {
  *address = reinterpret_cast<CUdeviceptr>(memory);
  return std::getenv("MOCK_CANNOT_MAP") != nullptr ? CUDA_ERROR_NOT_SUPPORTED : CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes, CUstream stream) {
  std::printf("set %zu bytes at %#llx to %d on %p\n", bytes, address, value, static_cast<void*>(stream));
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  std::printf("copy %zu bytes from %#llx to %#llx on %p\n", bytes, from, to, static_cast<void*>(stream));
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent /*event*/, CUstream stream) {
  std::printf("event on %p\n", static_cast<void*>(stream));
  return CUDA_SUCCESS;
}

/// Each time is a millisecond longer than the last.
CUresult cuEventElapsedTime(float* milliseconds, CUevent /*start*/, CUevent /*end*/) {
  static float last = 0;
  *milliseconds = ++last;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetGreenCtx(CUstream /*stream*/, CUgreenCtx* green) {
  *green = reinterpret_cast<CUgreenCtx>(std::getenv("MOCK_GREEN_CONTEXT"));
  return CUDA_SUCCESS;
}

/// Each call is in a capture of its own.
extern "C" CUresult cuStreamGetCaptureInfo_v2(CUstream /*stream*/, CUstreamCaptureStatus* status,
                                              cuuint64_t* id, CUgraph* /*graph*/,
                                              const CUgraphNode** /*nodes*/, size_t* /*count*/) {
  static cuuint64_t captures = 0;
  if (std::getenv("MOCK_CAPTURING") != nullptr) *status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  *id = ++captures;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction /*function*/, void** /*parameters*/,
                          void** /*extra*/) {
  if (std::getenv("MOCK_LAUNCHES_FAIL") != nullptr) return CUDA_ERROR_INVALID_VALUE;
  std::printf("launch on %p\n", static_cast<void*>(config->hStream));
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
