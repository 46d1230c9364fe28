// Factors a positive definite matrix as L L^T on an OpenCL device, and checks the residual.
//
//     example_cholesky [ORDER]
//
// TRSM and SYRK do nearly all the work. Only the small blocks on the diagonal need a kernel of our own.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <random>
#include <string>
#include <tilewright/tilewright.hpp>
#include <vector>

namespace {

constexpr std::int64_t kBlock = 32;

// One work-group factors one block, with a work-item for each row.
constexpr const char* kKernel = R"(
__kernel void factor_block(__global float* matrix, long offset, long ld, int order) {
  __global float* a = matrix + offset;
  const int row = get_local_id(0);
  for (int j = 0; j < order; ++j) {
    const float pivot = sqrt(a[j + j * ld]);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (row >= j && row < order) a[row + j * ld] /= pivot;
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (int i = j + 1; i <= row && row < order; ++i) a[row + i * ld] -= a[row + j * ld] * a[i + j * ld];
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
})";

void check(cl_int status, const std::string& action) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("OpenCL error " + std::to_string(status) + " on " + action);
}

template <class Object>
using Owned = std::unique_ptr<std::remove_pointer_t<Object>, cl_int (*)(Object)>;

/// Calls one of OpenCL's constructors, which all end in a status.
template <class Object, class Create, class... Arguments>
Owned<Object> create(const char* what, Create constructor, cl_int (*release)(Object),
                     Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<Object> object(constructor(arguments..., &status), release);
  check(status, std::string("creating a ") + what);
  return object;
}

/// A GPU if there is one.
cl_device_id find_device() {
  cl_uint count = 0;
  check(clGetPlatformIDs(0, nullptr, &count), "listing platforms");
  std::vector<cl_platform_id> platforms(count);
  check(clGetPlatformIDs(count, platforms.data(), nullptr), "listing platforms");
  for (const cl_device_type type : {cl_device_type{CL_DEVICE_TYPE_GPU}, cl_device_type{CL_DEVICE_TYPE_ALL}}) {
    for (cl_platform_id platform : platforms) {
      cl_device_id device = nullptr;
      if (clGetDeviceIDs(platform, type, 1, &device, nullptr) == CL_SUCCESS) return device;
    }
  }
  throw std::runtime_error("there is no OpenCL device");
}

class Cholesky {
 public:
  Cholesky(cl_device_id device, std::int64_t order)
      : order_(order),
        context_(create("context", clCreateContext, clReleaseContext, nullptr, 1, &device, nullptr, nullptr)),
        queue_(create("queue", clCreateCommandQueue, clReleaseCommandQueue, context_.get(), device, 0)),
        matrix_(create("buffer", clCreateBuffer, clReleaseMemObject, context_.get(), CL_MEM_READ_WRITE,
                       bytes(), nullptr)),
        kernel_(build_kernel(device)),
        blas_(tilewright::Handle::opencl(context_.get(), device)) {}

  /// Replaces the lower triangle by L, and returns the seconds that the factorisation took.
  double factor(std::vector<float>& a) {
    check(
        clEnqueueWriteBuffer(queue_.get(), matrix_.get(), CL_TRUE, 0, bytes(), a.data(), 0, nullptr, nullptr),
        "upload");
    const auto start = std::chrono::steady_clock::now();
    factor_from(0, order_);
    check(clFinish(queue_.get()), "factoring");
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    check(
        clEnqueueReadBuffer(queue_.get(), matrix_.get(), CL_TRUE, 0, bytes(), a.data(), 0, nullptr, nullptr),
        "download");
    return taken.count();
  }

 private:
  void factor_from(std::int64_t first, std::int64_t size) {
    if (size <= kBlock) return factor_block(first, static_cast<cl_int>(size));
    const std::int64_t top = (size / 2 + kBlock - 1) / kBlock * kBlock;
    const std::int64_t second = first + top;
    factor_from(first, top);

    // L21 = A21 inverse(L11^T)
    tw_call solve = tilewright::trsm(TW_F32, size - top, top, at(first, first), at(second, first));
    solve.side = TW_RIGHT;
    solve.trans_a = TW_TRANS;
    blas_.execute(solve, queue_.get());

    // A22 = A22 - L21 L21^T
    tw_call update = TW_CALL_INIT;
    update.op = TW_SYRK;
    update.type = TW_F32;
    update.n = size - top;
    update.k = top;
    update.alpha = tilewright::scalar(-1);
    update.beta = tilewright::scalar(1);
    update.a = at(second, first);
    update.c = at(second, second);
    blas_.execute(update, queue_.get());

    factor_from(second, size - top);
  }

  void factor_block(std::int64_t first, cl_int size) {
    cl_mem matrix = matrix_.get();
    const cl_long offset = at(first, first).offset;
    const std::size_t rows = kBlock;
    check(clSetKernelArg(kernel_.get(), 0, sizeof(cl_mem), &matrix), "setting the matrix");
    check(clSetKernelArg(kernel_.get(), 1, sizeof offset, &offset), "setting the offset");
    check(clSetKernelArg(kernel_.get(), 2, sizeof order_, &order_), "setting the leading dimension");
    check(clSetKernelArg(kernel_.get(), 3, sizeof size, &size), "setting the order");
    check(clEnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr, &rows, &rows, 0, nullptr, nullptr),
          "launch");
  }

  Owned<cl_kernel> build_kernel(cl_device_id device) const {
    const char* source = kKernel;
    const auto program =
        create("program", clCreateProgramWithSource, clReleaseProgram, context_.get(), 1, &source, nullptr);
    check(clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr), "building the kernel");
    return create("kernel", clCreateKernel, clReleaseKernel, program.get(), "factor_block");
  }

  tw_matrix at(std::int64_t row, std::int64_t column) const {
    return tilewright::matrix(matrix_.get(), order_, row + column * order_);
  }
  std::size_t bytes() const { return order_ * order_ * sizeof(float); }

  std::int64_t order_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> queue_;
  Owned<cl_mem> matrix_;
  Owned<cl_kernel> kernel_;
  tilewright::Handle blas_;
};

/// The covariance of a rough process at random points on a line, with some noise of measurement.
std::vector<float> covariance(std::int64_t order) {
  std::mt19937 random(1);
  std::vector<float> points(order);
  for (float& point : points) point = std::uniform_real_distribution(0.0F, 4.0F)(random);
  std::vector<float> a(order * order);
  for (std::int64_t j = 0; j < order; ++j) {
    for (std::int64_t i = 0; i < order; ++i) a[i + j * order] = std::exp(-std::abs(points[i] - points[j]));
    a[j + j * order] += 0.1F;
  }
  return a;
}

/// |A - L L^T| over |A| epsilon, in the Frobenius norm of the lower triangle.
double scaled_residual(const std::vector<float>& a, const std::vector<float>& l, std::int64_t order) {
  double error = 0;
  double norm = 0;
  for (std::int64_t j = 0; j < order; ++j) {
    std::vector<double> column(a.begin() + j * order, a.begin() + (j + 1) * order);
    for (std::int64_t i = j; i < order; ++i) norm += column[i] * column[i];
    for (std::int64_t p = 0; p <= j; ++p) {
      const double factor = l[j + p * order];
      for (std::int64_t i = j; i < order; ++i) column[i] -= l[i + p * order] * factor;
    }
    for (std::int64_t i = j; i < order; ++i) error += column[i] * column[i];
  }
  return std::sqrt(error / norm) / std::numeric_limits<float>::epsilon();
}

}  // namespace

int main(int argc, char** argv) try {
  char* end = nullptr;
  const std::int64_t order = argc > 1 ? std::strtoll(argv[1], &end, 10) : 1000;
  if (argc > 2 || order < 1 || order > 30000 || (end != nullptr && *end != '\0')) {
    std::fputs("usage: example_cholesky [ORDER from 1 to 30000]\n", stderr);
    return 2;
  }
  const std::vector<float> a = covariance(order);
  Cholesky cholesky(find_device(), order);
  std::vector<float> l = a;
  cholesky.factor(l);  // the first time also builds the kernels
  l = a;
  const double seconds = cholesky.factor(l);

  const double residual = scaled_residual(a, l, order);
  const bool is_right = residual < 16;
  std::printf("order %lld: %.2f ms, scaled residual %.2f, %s\n", static_cast<long long>(order), 1e3 * seconds,
              residual, is_right ? "ok" : "WRONG");
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "example_cholesky: %s\n", error.what());
  return 1;
}
