// A program that uses the real cuBLAS. Its argument names a scenario, and it prints what it sees. Each starts
// with plain calls of the same problems, so that a test can tell what becomes of those.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string_view>
#include <vector>

namespace {

using Bf16 = std::uint16_t;
constexpr Bf16 kOne = 0x3f80;
constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20;
constexpr float kAlpha = 1;
constexpr float kBeta = 0;

void check(int status, int line = __builtin_LINE()) {
  if (status == 0) return;
  std::fprintf(stderr, "status %d at line %d\n", status, line);
  std::exit(1);
}

/// It lasts as long as the program.
template <class Value>
void* upload(const std::vector<Value>& values) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, values.size() * sizeof(Value)));
  check(cudaMemcpy(memory, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice));
  check(cudaDeviceSynchronize());
  return memory;
}

/// Also spoils the result, so that the next call must write it again.
std::vector<float> take_result(void* memory, std::size_t count) {
  std::vector<float> values(count);
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(values.data(), memory, count * sizeof(float), cudaMemcpyDeviceToHost));
  check(cudaMemset(memory, 0xff, count * sizeof(float)));
  check(cudaDeviceSynchronize());
  return values;
}

/// A product of ones in bf16, summed into f32.
struct Ones {
  int m;
  int n;
  int k;
  void* a = upload(std::vector<Bf16>(std::size_t{1} * m * k, kOne));
  void* b = upload(std::vector<Bf16>(std::size_t{1} * k * n, kOne));
  void* c = upload(std::vector<float>(std::size_t{1} * m * n));

  void multiply(cublasHandle_t handle) const {
    check(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &kAlpha, a, CUDA_R_16BF, k, b, CUDA_R_16BF,
                       k, &kBeta, c, CUDA_R_32F, m, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  }
  long count_wrong() const {
    const std::vector<float> result = take_result(c, std::size_t{1} * m * n);
    return std::ssize(result) - std::ranges::count(result, static_cast<float>(k));
  }
};

cublasHandle_t handle_on(cudaStream_t stream) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  check(cublasSetStream(handle, stream));
  return handle;
}

long free_mib() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return static_cast<long>(free >> 20);
}

void capture_graphs(const Ones& ones, bool has_workspace) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  cublasHandle_t handle = handle_on(stream);
  if (has_workspace)
    check(cublasSetWorkspace(handle, upload(std::vector<char>(kWorkspaceBytes)), kWorkspaceBytes));
  ones.multiply(handle);
  long wrong = ones.count_wrong();

  const long before = free_mib();
  std::vector<cudaGraphExec_t> graphs(100);
  for (cudaGraphExec_t& executable : graphs) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    ones.multiply(handle);
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&executable, graph, 0));
  }
  const long held = before - free_mib();
  for (std::size_t i = 0; i < graphs.size(); i += 33) {
    check(cudaGraphLaunch(graphs[i], stream));
    wrong += ones.count_wrong();
  }
  std::printf("%ld wrong, %ld MiB", wrong, held);
}

/// An upper triangle times a full matrix: two full products first, and then two in a graph that runs thrice.
void replay_triangles() {
  constexpr int kOrder = 3000;
  std::vector<float> values(std::size_t{kOrder} * kOrder, -0.0F);
  for (std::size_t j = 0; j < kOrder; ++j) std::fill_n(&values[j * kOrder], j + 1, 1);
  const auto* const upper = static_cast<float*>(upload(values));
  std::ranges::fill(values, 1);
  const auto* const full = static_cast<float*>(upload(values));
  auto* const c = static_cast<float*>(upload(values));

  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  cublasHandle_t handle = handle_on(stream);
  const auto multiply_twice = [&](const float* a) {
    for (int i = 0; i < 2; ++i) {
      check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, kOrder, kOrder, kOrder, &kAlpha, a, kOrder, full,
                        kOrder, &kBeta, c, kOrder));
    }
  };
  multiply_twice(full);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  multiply_twice(upper);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph, 0));
  for (int i = 0; i < 3; ++i) check(cudaGraphLaunch(executable, stream));
  std::printf("%g", take_result(c, values.size())[1]);
}

void use_a_green_context() {
  const Ones ones{256, 256, 256};
  ones.multiply(handle_on(nullptr));
  long wrong = ones.count_wrong();

  CUdevResource whole{};
  CUdevResource part{};
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  check(cuDeviceGetDevResource(0, &whole, CU_DEV_RESOURCE_TYPE_SM));
  check(cuDevSmResourceSplitByCount(&part, &parts, &whole, nullptr, 0, 16));
  check(cuDevResourceGenerateDesc(&description, &part, 1));
  check(cuGreenCtxCreate(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));

  CUstream stream = nullptr;
  check(cuGreenCtxStreamCreate(&stream, green, CU_STREAM_NON_BLOCKING, 0));
  ones.multiply(handle_on(stream));
  check(cuStreamSynchronize(stream));
  wrong += ones.count_wrong();

  CUcontext context = nullptr;
  check(cuCtxFromGreenCtx(&context, green));
  check(cuCtxSetCurrent(context));
  ones.multiply(handle_on(nullptr));
  std::printf("%ld wrong", wrong + ones.count_wrong());
}

/// Random matrices, multiplied through cuBLASLt with any number of B's columns.
class LtProduct {
 public:
  static constexpr int kRows = 128;
  static constexpr int kDepth = 16384;
  static constexpr int kMostColumns = 512;

  LtProduct() {
    check(cublasLtCreate(&handle_));
    check(cublasLtMatmulDescCreate(&operation_, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    const cublasOperation_t transposed = CUBLAS_OP_T;
    check(cublasLtMatmulDescSetAttribute(operation_, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                         sizeof transposed));
  }

  cublasLtMatmulAlgo_t suggestion(int n, std::uint32_t schemes) const {
    cublasLtMatmulPreference_t preference = nullptr;
    check(cublasLtMatmulPreferenceCreate(&preference));
    check(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                               &kWorkspaceBytes, sizeof kWorkspaceBytes));
    check(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                                               &schemes, sizeof schemes));
    cublasLtMatmulHeuristicResult_t result{};
    int count = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle_, operation_, input(kRows), input(n), output(n), output(n),
                                         preference, 1, &result, &count));
    return result.algo;
  }

  /// The first eight columns.
  std::vector<float> multiply(int n, const cublasLtMatmulAlgo_t& algorithm) const {
    check(cublasLtMatmul(handle_, operation_, &kAlpha, a_, input(kRows), b_, input(n), &kBeta, d_, output(n),
                         d_, output(n), &algorithm, workspace_, kWorkspaceBytes, nullptr));
    return take_result(d_, std::size_t{kRows} * 8);
  }

 private:
  static cublasLtMatrixLayout_t layout(cudaDataType type, int rows, int columns) {
    cublasLtMatrixLayout_t made = nullptr;
    check(cublasLtMatrixLayoutCreate(&made, type, rows, columns, rows));
    return made;
  }
  static cublasLtMatrixLayout_t input(int columns) { return layout(CUDA_R_16BF, kDepth, columns); }
  static cublasLtMatrixLayout_t output(int columns) { return layout(CUDA_R_32F, kRows, columns); }
  static void* random_matrix(int columns) {
    std::mt19937 random(columns);
    std::vector<Bf16> values(std::size_t{kDepth} * columns);
    for (Bf16& value : values) value = (kOne - random() % 512) | (random() % 2 << 15);
    return upload(values);
  }

  cublasLtHandle_t handle_ = nullptr;
  cublasLtMatmulDesc_t operation_ = nullptr;
  void* a_ = random_matrix(kRows);
  void* b_ = random_matrix(kMostColumns);
  void* d_ = upload(std::vector<float>(std::size_t{kRows} * kMostColumns));
  void* workspace_ = upload(std::vector<char>(kWorkspaceBytes));
};

void forbid_splitting() {
  const LtProduct product;
  for (const int n : {8, 512}) product.multiply(n, product.suggestion(n, CUBLASLT_REDUCTION_SCHEME_MASK));
  const cublasLtMatmulAlgo_t unsplit = product.suggestion(512, CUBLASLT_REDUCTION_SCHEME_NONE);
  const std::vector<float> narrow = product.multiply(8, unsplit);
  const std::vector<float> wide = product.multiply(512, unsplit);
  int differing = 0;
  for (std::size_t i = 0; i < narrow.size(); ++i) differing += narrow[i] != wide[i];
  std::printf("%d differ", differing);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  if (scenario == "large_graphs") capture_graphs({8192, 512, 4095}, /*has_workspace=*/true);
  if (scenario == "small_graphs") capture_graphs({128, 64, 4095}, /*has_workspace=*/false);
  if (scenario == "triangles") replay_triangles();
  if (scenario == "green") use_a_green_context();
  if (scenario == "unsplit") forbid_splitting();
}
