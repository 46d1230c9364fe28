/* An OpenCL layer for a device that breaks down after LAUNCHES_LEFT launches: it fails. With HANGS it
 * hangs instead, with DIES its process is killed, and with SKIPS that one launch silently does nothing. */
#include <CL/cl_layer.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static const cl_icd_dispatch* next;
static cl_icd_dispatch own;
static atomic_long launches;

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
                     cl_event* event) {
  const char* const left = getenv("LAUNCHES_LEFT");
  if (left == NULL || launches++ != atol(left))
    return next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, wait_list,
                                        event);
  while (getenv("HANGS") != NULL) pause();
  if (getenv("DIES") != NULL) raise(SIGKILL);
  if (getenv("SKIPS") != NULL) return next->clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return CL_OUT_OF_RESOURCES;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* size_needed) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value != NULL && size >= sizeof version) *(cl_layer_api_version*)value = version;
  if (size_needed != NULL) *size_needed = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* target, cl_uint* own_count,
                   const cl_icd_dispatch** own_table) {
  const cl_uint known = sizeof own / sizeof(void*);
  next = target;
  own.clEnqueueNDRangeKernel = launch; /* the loader passes the null entries through */
  *own_count = count < known ? count : known;
  *own_table = &own;
  return CL_SUCCESS;
}
