#include "measure/peers/cublas.hpp"

#include "measure/peers/blas.hpp"

#ifdef TILEWRIGHT_WITH_CUBLAS

#include <algorithm>
#include <map>

#include "device/cuda/driver.hpp"
#include "device/cuda/toolkit.hpp"

namespace tw::peers {
namespace {

/// The ways in which cuBLAS proper computes a problem. The device's context must be current.
class CublasRoutines {
 public:
  CublasRoutines(Device& device, Buffer workspace)
      : device_(device), library_(open_cublas_library("libcublas")), workspace_(std::move(workspace)) {
    cublasHandle_t made = nullptr;
    check_cublas(library_.get<decltype(cublasCreate_v2)>("cublasCreate_v2")(&made));
    handle_.reset(made, library_.get<decltype(cublasDestroy_v2)>("cublasDestroy_v2"));
  }

  std::vector<Contestant> ways(const Problem& p) {
    // A loop of calls can win only over a few large matrices.
    constexpr Index kLongestLoop = 64;
    std::vector<Contestant> found;
    Problem plain = p;
    plain.out_type = default_output_of(p.type);
    if (!is_classic(plain) || p.type == Type::e4m3) return found;
    if (p.op == Op::gemm) found.push_back(gemm(p));
    if (p.op == Op::trsm && (p.batch > 1 || p.indirect)) found.push_back(batched_trsm(p));
    if (p.op != Op::gemm && !p.indirect && p.batch <= kLongestLoop) found.push_back(classic(p));
    return found;
  }

 private:
  using Body = std::function<void(const Arguments&, const HostScalars&)>;

  template <class... Args>
  void call(void* routine, Args... args) const {
    check_cublas(call_c<cublasStatus_t>(routine, handle_.get(), args...));
  }

  void* symbol(const std::string& name) const { return library_.get<void>(name.c_str()); }

  Contestant on_stream(const Problem& p, Body body) const {
    return {[this, p, body = std::move(body), set_stream = symbol("cublasSetStream_v2"),
             set_workspace = symbol("cublasSetWorkspace_v2")](const Arguments& arguments,
                                                              const Submission& submission) {
      call(set_stream, submission.stream);  // which drops the workspace
      call(set_workspace, workspace_.get(), std::size_t{kCublasWorkspaceBytes});
      body(arguments, HostScalars(p, arguments));
    }};
  }

  Contestant gemm(const Problem& p) const {
    const bool strided = p.batch > 1 && !p.indirect;
    void* const routine = symbol(strided      ? "cublasGemmStridedBatchedEx"
                                 : p.indirect ? "cublasGemmBatchedEx"
                                              : "cublasGemmEx");
    return on_stream(p, [this, p, strided, routine](const Arguments& arguments, const HostScalars& scalars) {
      const auto invoke = [&](const auto& matrix, auto... batch) {
        std::apply(
            [&](auto... args) {
              call(routine, args..., batch..., compute_type(p.type), CUBLAS_GEMM_DEFAULT);
            },
            std::tuple_cat(std::tuple(cublas_operation(p.trans_a), cublas_operation(p.trans_b), int(p.m),
                                      int(p.n), int(p.k), &scalars.alpha),
                           matrix(Slot::a), matrix(Slot::b), std::tuple(&scalars.beta), matrix(Slot::d)));
      };
      const auto matrix = [&](Slot slot) {
        return std::tuple(p.indirect ? arguments[slot].table : device_pointer(arguments[slot]),
                          cuda_type(type_of(p, slot)), int(p.layout(slot).ld));
      };
      if (p.indirect) return invoke(matrix, int(p.batch));
      if (!strided) return invoke(matrix);
      invoke([&](Slot slot) { return std::tuple_cat(matrix(slot), std::tuple(p.layout(slot).stride)); },
             int(p.batch));
    });
  }

  static Options options_of(const Problem& p) {
    return {int(p.trans_a), int(p.trans_b), int(p.side), int(p.uplo), int(p.diag)};
  }

  Contestant classic(const Problem& p) const {
    void* const routine = symbol("cublas" + routine_of(p) + "_v2");
    return on_stream(p, [this, p, routine](const Arguments& arguments, const HostScalars& given) {
      const Scalars<const void*, const void*> scalars{&given.alpha, &given.beta, &given.alpha, &given.beta};
      for (Index entry = 0; entry < p.batch; ++entry) {
        const auto at = [&](Slot slot) {
          return device_pointer(arguments[slot] + entry * p.layout(slot).stride * size_of(p.type));
        };
        with_blas_arguments<int>(
            p, options_of(p), scalars,
            [&](Slot slot) { return std::tuple(at(slot), int(p.layout(slot).ld)); },
            [&](auto... args) {
              if (p.op != Op::trmm) return call(routine, args...);
              call(routine, args..., at(Slot::b), int(p.b.ld));  // its TRMM has an output of its own
            });
      }
    });
  }

  /// It takes tables of pointers only. Those for a strided batch are made at the first call on each operand,
  /// which Trial never records.
  Contestant batched_trsm(const Problem& p) const {
    void* const routine = symbol("cublas" + routine_of(p) + "Batched");
    const auto tables = std::make_shared<std::map<void*, Buffer>>();
    return on_stream(p, [this, p, routine, tables](const Arguments& arguments, const HostScalars& scalars) {
      const auto table_of = [&](Slot slot) -> const void* {
        if (p.indirect) return arguments[slot].table;
        Buffer& table = (*tables)[device_pointer(arguments[slot])];
        if (!table) table = pointer_table(arguments[slot], p.layout(slot).stride * size_of(p.type), p.batch);
        return table.get();
      };
      const Options o = options_of(p);
      call(routine, o.side, o.uplo, o.trans_a, o.diag, int(p.m), int(p.n), &scalars.alpha, table_of(Slot::a),
           int(p.a.ld), table_of(Slot::b), int(p.b.ld), int(p.batch));
    });
  }

  Buffer pointer_table(const Address& first, Index stride_bytes, Index count) const {
    std::vector<void*> pointers;
    for (Index entry = 0; entry < count; ++entry)
      pointers.push_back(device_pointer(first + entry * stride_bytes));
    const auto bytes = static_cast<Index>(std::span(pointers).size_bytes());
    Buffer table = device_.allocate(bytes);
    device_.create_stream()->upload({table.get()}, pointers.data(), bytes);
    return table;
  }

  Device& device_;
  SharedLibrary library_;
  Buffer workspace_;
  std::shared_ptr<cublasContext> handle_;
};

/// A quick look at all, and a closer one at the best few.
Contestant fastest_of(std::vector<Contestant> field, Trial& trial) {
  const std::array<std::pair<std::size_t, Effort>, 2> rounds = {{{4, {1, 300}}, {1, {4, 1000}}}};
  for (const auto& [survivors, effort] : rounds) {
    if (field.size() <= survivors) continue;
    const std::vector<Timing> timings = trial.time(field, effort);
    std::multimap<double, Contestant> by_time;
    for (std::size_t i = 0; i < field.size(); ++i) by_time.emplace(timings[i].us, std::move(field[i]));
    field.clear();
    for (auto entry = by_time.begin(); field.size() < survivors; ++entry) field.push_back(entry->second);
  }
  return field.front();
}

class Cublas final : public Peer {
 public:
  explicit Cublas(Device& device) : context_(static_cast<CUcontext>(device.native_context())) {
    const cuda::ContextScope scope(context_);
    const Buffer workspace = device.allocate(kCublasWorkspaceBytes);
    routines_ = std::make_unique<CublasRoutines>(device, workspace);
    lt_ = open_cublas_lt(workspace);
  }

  std::string name() const override { return "cublas"; }

  std::optional<Contestant> best(const Problem& problem, Trial& trial) override {
    const cuda::ContextScope scope(context_);
    std::vector<Contestant> field = routines_->ways(problem);
    std::ranges::move(lt_->suggestions(problem), std::back_inserter(field));
    std::erase_if(field, [&](const Contestant& way) { return !trial.supports(way); });
    if (field.empty()) return std::nullopt;
    return Contestant{[context = context_, way = fastest_of(std::move(field), trial)](
                          const Arguments& arguments, const Submission& submission) {
      const cuda::ContextScope current(context);
      way.run(arguments, submission);
    }};
  }

 private:
  CUcontext context_;
  std::unique_ptr<CublasRoutines> routines_;
  std::unique_ptr<CublasLt> lt_;
};

}  // namespace

SharedLibrary open_cublas_library(std::string_view stem) {
  const std::string file = fmt::format("{}.so.{}", stem, CUBLAS_VER_MAJOR);
  const std::optional<SharedLibrary> library = cuda::open_toolkit_library(file);
  if (!library)
    fail(TW_UNSUPPORTED, "cannot load {}: install cuBLAS, and set CUDA_HOME or LD_LIBRARY_PATH", file);
  return *library;
}

void check_cublas(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const bool lacks = status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH ||
                     status == CUBLAS_STATUS_INVALID_VALUE;
  fail(lacks ? TW_UNSUPPORTED : TW_DEVICE_ERROR, "cuBLAS failed with status {}", static_cast<int>(status));
}

cudaDataType cuda_type(Type type) {
  constexpr std::array kTypes = {CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F,     CUDA_R_32F, CUDA_R_64F,
                                 CUDA_C_32F, CUDA_C_64F, CUDA_R_8I,   CUDA_R_8F_E4M3, CUDA_R_32I};
  return kTypes[static_cast<std::size_t>(type)];
}

cublasComputeType_t compute_type(Type type) {
  if (type == Type::i8) return CUBLAS_COMPUTE_32I;
  if (type == Type::tf32) return CUBLAS_COMPUTE_32F_FAST_TF32;
  return is_double(type) ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
}

}  // namespace tw::peers

#endif

std::unique_ptr<tw::Peer> tw::peers::open_cublas(Device& device) {
  require(device.info().backend == Backend::cuda, "cublas runs on CUDA devices only, and {} is not one",
          device.info().name);
#ifdef TILEWRIGHT_WITH_CUBLAS
  return std::make_unique<Cublas>(device);
#else
  fail(TW_UNSUPPORTED, "this build found no cuBLAS headers: install them, and build again");
#endif
}
