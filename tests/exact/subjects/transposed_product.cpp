// transposed_product [DEVICE]: an f32 TN product of order 320, through the C API on that OpenCL device, or
// else through BLAS. Prints how many elements are wrong.
#include <CL/cl.h>

#include <cstdio>
#include <tilewright/tilewright.hpp>

#include "device/device.hpp"

extern "C" void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*,
                       const float*, const int*, const float*, const int*, const float*, float*, const int*);

namespace {

constexpr int kOrder = 320;
constexpr int kCells = kOrder * kOrder;

/// `cells` holds A, B and C.
void multiply_on(const std::string& id, std::vector<float>& cells) {
  const std::shared_ptr<tw::Device> device = tw::open_device(id);
  const std::unique_ptr<tw::Stream> queue = device->create_stream();
  const tw::Index bytes = std::ssize(cells) * tw::Index{sizeof(float)};
  const tw::Buffer memory = device->allocate(bytes);
  queue->upload({memory.get()}, cells.data(), bytes);
  void* member = nullptr;
  clGetCommandQueueInfo(static_cast<cl_command_queue>(queue->native()), CL_QUEUE_DEVICE, sizeof member,
                        &member, nullptr);
  const auto matrix = [&](std::int64_t position) {
    return tw_matrix{memory.get(), position * kCells, kOrder};
  };
  tw_call call = tilewright::gemm(TW_F32, kOrder, kOrder, kOrder, matrix(0), matrix(1), matrix(2));
  call.trans_a = TW_TRANS;
  const tilewright::Handle handle = tilewright::Handle::opencl(device->native_context(), member);
  handle.execute(call, queue->native());
  queue->download(cells.data(), {memory.get()}, bytes);
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<float> cells(std::size_t{3} * kCells);
  float* const a = cells.data();
  float* const b = a + kCells;
  float* const c = b + kCells;
  for (int i = 0; i < kOrder; ++i) {
    for (int p = 0; p < kOrder; ++p) {
      a[p + i * kOrder] = static_cast<float>(i % 100 + 1);
      b[p + i * kOrder] = static_cast<float>(i + p);
    }
  }
  const float one = 1;
  const float zero = 0;
  if (argc > 1) {
    multiply_on(argv[1], cells);
  } else {
    sgemm_("T", "N", &kOrder, &kOrder, &kOrder, &one, a, &kOrder, b, &kOrder, &zero, c, &kOrder);
  }
  int wrong = 0;
  for (int j = 0; j < kOrder; ++j) {
    const int column_sum = kOrder * j + kOrder * (kOrder - 1) / 2;
    for (int i = 0; i < kOrder; ++i)
      wrong += c[i + j * kOrder] != static_cast<float>((i % 100 + 1) * column_sum) ? 1 : 0;
  }
  std::printf("%d", wrong);
}
