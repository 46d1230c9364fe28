#include <CL/cl.h>

#include "measure/peers/blas.hpp"

namespace tw::peers {
namespace {

void check_clblast(int status) {
  constexpr int kNotImplemented = -1024;
  constexpr int kNoHalfPrecision = -2045;
  constexpr int kNoDoublePrecision = -2044;
  if (status == CL_SUCCESS) return;
  const bool lacks = status == kNotImplemented || status == kNoHalfPrecision || status == kNoDoublePrecision;
  fail(lacks ? TW_UNSUPPORTED : TW_DEVICE_ERROR, "CLBlast failed with status {}", status);
}

template <class Value>
Value clblast_scalar(std::complex<double> value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return static_cast<Value>(value.real());
  } else {
    Value pair{};
    pair.s[0] = value.real();
    pair.s[1] = value.imag();
    return pair;
  }
}

template <class Value, class Real>
void run_clblast(void* routine, const Problem& p, const Arguments& arguments, const Submission& submission) {
  const Scalars<Value, Real> scalars{
      clblast_scalar<Value>(arguments.alpha.value), clblast_scalar<Value>(arguments.beta.value),
      clblast_scalar<Real>(arguments.alpha.value), clblast_scalar<Real>(arguments.beta.value)};
  const Options options = cblas_options(p);
  auto* queue = static_cast<cl_command_queue>(submission.stream);
  const auto size = [](Index value) { return static_cast<std::size_t>(value); };
  const auto invoke = [&](auto... args) {
    check_clblast(call_c<int>(routine, kCblasColumnMajor, args..., &queue, static_cast<cl_event*>(nullptr)));
  };
  const auto offset = [&](Slot slot, Index entry = 0) {
    return size(element_offset(p, arguments, slot, entry));
  };
  const auto matrix = [&](Slot slot) {
    return std::tuple(arguments[slot].base, offset(slot), size(p.layout(slot).ld));
  };
  if (p.batch == 1) return with_blas_arguments<std::size_t>(p, options, scalars, matrix, invoke);

  const auto invoke_batch = [&](auto alpha, auto beta, const auto& operand) {
    std::apply(invoke, std::tuple_cat(std::tuple(options.trans_a, options.trans_b, size(p.m), size(p.n),
                                                 size(p.k), alpha),
                                      operand(Slot::a), operand(Slot::b), std::tuple(beta), operand(Slot::d),
                                      std::tuple(size(p.batch))));
  };
  if (!p.indirect) {
    return invoke_batch(scalars.alpha, scalars.beta, [&](Slot slot) {
      return std::tuple_cat(matrix(slot), std::tuple(size(p.layout(slot).stride)));
    });
  }
  const std::vector<Value> alphas(p.batch, scalars.alpha);
  const std::vector<Value> betas(p.batch, scalars.beta);
  std::array<std::vector<std::size_t>, kMatrixSlots.size()> offsets;
  invoke_batch(alphas.data(), betas.data(), [&](Slot slot) {
    std::vector<std::size_t>& list = offsets[static_cast<std::size_t>(slot)];
    for (Index entry = 0; entry < p.batch; ++entry) list.push_back(offset(slot, entry));
    return std::tuple(arguments[slot].base, list.data(), size(p.layout(slot).ld));
  });
}

/// Its f16 routines sum in f16, which is another operation than ours, so they are left out.
class Clblast final : public Peer {
 public:
  explicit Clblast(SharedLibrary library) : library_(std::move(library)) {}
  std::string name() const override { return "clblast"; }

  std::optional<Contestant> best(const Problem& p, Trial& trial) override {
    if (!is_classic(p) || !(is_blas_type(p.type) || p.type == Type::tf32) ||
        (p.batch > 1 && p.op != Op::gemm))
      return std::nullopt;
    const char* const suffix = p.batch == 1 ? "" : p.indirect ? "Batched" : "StridedBatched";
    void* const routine = library_.get<void>(("CLBlast" + routine_of(p) + suffix).c_str());
    const auto run = p.type == Type::c64   ? run_clblast<cl_double2, double>
                     : p.type == Type::c32 ? run_clblast<cl_float2, float>
                     : p.type == Type::f64 ? run_clblast<double, double>
                                           : run_clblast<float, float>;
    Contestant contestant{[=](const Arguments& arguments, const Submission& submission) {
      run(routine, p, arguments, submission);
    }};
    if (!trial.supports(contestant)) return std::nullopt;
    return contestant;
  }

 private:
  SharedLibrary library_;
};

}  // namespace

std::unique_ptr<Peer> open_clblast(Device& device) {
  require(device.info().backend == Backend::opencl,
          "clblast runs on OpenCL devices only: choose one with --device");
  const std::optional<SharedLibrary> library = SharedLibrary::open({"libclblast.so.1", "libclblast.so"});
  if (!library) fail(TW_UNSUPPORTED, "cannot load CLBlast: install libclblast1, or set LD_LIBRARY_PATH");
  return std::make_unique<Clblast>(*library);
}

}  // namespace tw::peers
