#include <cstdlib>

#include "measure/peers/blas.hpp"
#include "problem/text.hpp"

namespace tw::peers {
namespace {

template <class Value, class Real>
void call_cblas(void* routine, const Problem& p, const Arguments& arguments,
                const Scalars<Value, Real>& scalars) {
  for (Index entry = 0; entry < p.batch; ++entry) {
    const auto matrix = [&](Slot slot) {
      void* first = arguments[slot].base;
      if (first != nullptr)
        first = static_cast<char*>(first) + element_offset(p, arguments, slot, entry) * size_of(p.type);
      return std::tuple(first, static_cast<int>(p.layout(slot).ld));
    };
    with_blas_arguments<int>(p, cblas_options(p), scalars, matrix,
                             [&](auto... args) { call_c<void>(routine, kCblasColumnMajor, args...); });
  }
}

template <class Real>
void run_cblas(void* routine, const Problem& p, const Arguments& arguments) {
  const std::complex<Real> alpha(arguments.alpha.value);
  const std::complex<Real> beta(arguments.beta.value);
  if (is_complex(p.type)) {
    call_cblas(routine, p, arguments, Scalars<const void*, Real>{&alpha, &beta, alpha.real(), beta.real()});
  } else {
    call_cblas(routine, p, arguments, Scalars<Real, Real>{alpha.real(), beta.real()});
  }
}

/// The host's BLAS. A batch is a loop of calls.
class Cblas final : public Peer {
 public:
  explicit Cblas(SharedLibrary library) : library_(std::move(library)) {}
  std::string name() const override { return "cblas"; }

  std::optional<Contestant> best(const Problem& p, Trial& /*trial*/) override {
    if (!is_classic(p) || !(is_blas_type(p.type) || p.type == Type::tf32)) return std::nullopt;
    void* const routine = library_.get<void>(("cblas_" + lowercase(routine_of(p))).c_str());
    const auto run = is_double(p.type) ? run_cblas<double> : run_cblas<float>;
    return Contestant{[=](const Arguments& arguments, const Submission&) { run(routine, p, arguments); },
                      true};
  }

 private:
  SharedLibrary library_;
};

/// OpenBLAS picks its kernels by the CPU's model as it loads, and on a model newer than itself may fall back
/// to SSE3. That would flatter us fourfold.
void ask_for_widest_kernels() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2")) return;
  const char* const avx2 = __builtin_cpu_is("amd") ? "Zen" : "Haswell";
  setenv("OPENBLAS_CORETYPE", __builtin_cpu_supports("avx512vl") ? "SkylakeX" : avx2, /*replace=*/0);
#endif
}

}  // namespace

std::unique_ptr<Peer> open_cblas(Device& device) {
  ask_for_widest_kernels();
  const std::optional<SharedLibrary> library = SharedLibrary::open({"libopenblas.so.0", "libopenblas.so"});
  if (!library) fail(TW_UNSUPPORTED, "cannot load OpenBLAS: install libopenblas0, or set LD_LIBRARY_PATH");
  if (device.info().is_cpu) library->get<void(int)>("openblas_set_num_threads")(device.info().compute_units);
  return std::make_unique<Cblas>(*library);
}

}  // namespace tw::peers
