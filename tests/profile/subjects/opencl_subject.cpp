// opencl_subject gated|threads|abort|out-of-order|fork: OpenCL programs that are hard on a profiler.
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <thread>

#include "opencl.hpp"

namespace {

/// A queue with a counter of its own, which each kernel raises by one.
struct Counter {
  explicit Counter(const OpenCl& cl, cl_command_queue_properties properties = 0)
      : queue(cl.new_queue(properties)), kernel(clCreateKernel(cl.program, "count", nullptr)) {
    int zero = 0;
    cell = clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, sizeof zero, &zero, nullptr);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &cell));
  }

  void raise(int times, cl_event gate = nullptr, cl_event* done = nullptr) const {
    const std::size_t one = 1;
    for (int i = 0; i < times; ++i) {
      const bool waits = i == 0 && gate != nullptr;
      CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, waits ? 1 : 0,
                                   waits ? &gate : nullptr, done));
    }
  }

  void print() const {
    int value = 0;
    CHECK(clFinish(queue));
    CHECK(clEnqueueReadBuffer(queue, cell, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
    std::printf("%d\n", value);
  }

  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem cell;
};

void run_threads(const OpenCl& cl, int kernels) {
  std::vector<std::thread> threads(8);
  for (std::thread& thread : threads) {
    thread = std::thread([kernels, counter = Counter(cl)] {
      counter.raise(kernels);
      counter.print();
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  const OpenCl cl("kernel void count(global int* cell) { atomic_inc(cell); }", "count");
  cl_event gate = clCreateUserEvent(cl.context, nullptr);
  if (mode == "gated") {
    const Counter counter(cl);
    counter.raise(200, gate);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    counter.print();
    cl_command_queue_properties properties = 0;
    CHECK(clGetCommandQueueInfo(counter.queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr));
    std::printf("properties %lu\n", properties);
  } else if (mode == "threads") {
    run_threads(cl, 500);
  } else if (mode == "abort") {
    run_threads(cl, 250);
    Counter(cl).raise(250, gate);
    std::abort();
  } else if (mode == "out-of-order") {
    const Counter counter(cl, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    counter.raise(1, gate);
    cl_event done = nullptr;
    counter.raise(1, nullptr, &done);
    CHECK(clWaitForEvents(1, &done));
  } else if (mode == "fork") {
    const Counter counter(cl);
    counter.raise(3);
    CHECK(clFinish(counter.queue));
    if (fork() == 0) {
      cl_uint platforms = 0;
      _exit(clGetPlatformIDs(0, nullptr, &platforms));
    }
    wait(nullptr);
    counter.raise(4);
    counter.print();
  }
}
