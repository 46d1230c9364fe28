#include "measure/peers/level3.hpp"
#include "ops/gemm/peers/cublas.hpp"

namespace tw::gemm {
namespace {

using namespace peers;

std::string batching_of(const Problem& p) {
  if (p.indirect) return "Batched";
  return p.batch > 1 ? "StridedBatched" : "";
}

/// `type_argument(slot)` is what the routine takes between a matrix and its leading dimension, and `tail`
/// what it takes last.
Contestant gemm_route(Cublas& cublas, const Problem& p, const std::string& name, auto type_argument,
                      auto... tail) {
  void* const routine = cublas.symbol(name);
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const HostScalars scalars(p, arguments);
    const auto invoke = [&](const auto& matrix, auto... batch) {
      std::apply([&](auto... args) { cublas.call(routine, args...); },
                 flat(int(p.trans_a), int(p.trans_b), int(p.m), int(p.n), int(p.k), &scalars.alpha,
                      matrix(Slot::a), matrix(Slot::b), &scalars.beta, matrix(Slot::d), batch..., tail...));
    };
    const auto matrix = [&](Slot slot) {
      return flat(p.indirect ? arguments[slot].table : pointer_at(p, arguments, slot), type_argument(slot),
                  int(p.layout(slot).ld));
    };
    if (p.indirect) return invoke(matrix, int(p.batch));
    if (p.batch == 1) return invoke(matrix);
    invoke([&](Slot slot) { return flat(matrix(slot), p.layout(slot).stride); }, int(p.batch));
  });
}

Contestant gemm_ex(Cublas& cublas, const Problem& p) {
  constexpr int kDefaultAlgorithm = -1;
  return gemm_route(
      cublas, p, "cublasGemm" + batching_of(p) + "Ex", [p](Slot slot) { return cuda_type(type_of(p, slot)); },
      compute_type(p.type), kDefaultAlgorithm);
}

/// cuBLAS has it for batches only in single precision.
bool has_3m(const Problem& p) { return is_classic(p) && (p.type == Type::c32 || batching_of(p).empty()); }

Contestant gemm_3m(Cublas& cublas, const Problem& p) {
  return gemm_route(cublas, p, "cublas" + routine_of(p) + "3m" + batching_of(p),
                    [](Slot /*slot*/) { return std::tuple(); });
}

std::vector<Contestant> cublas_routes(Cublas& cublas, const Problem& p) {
  if (p.k == 0) return {};
  std::vector<Contestant> found =
      p.indirect ? std::vector<Contestant>{} : cublas_lt_routes(cublas.workspace(), p);
  if (!p.bias && p.activation == Activation::none && p.c == p.d && p.type != Type::e4m3)
    found.insert(found.begin(), gemm_ex(cublas, p));
  if (p.math == Math::three_m && has_3m(p)) found.push_back(gemm_3m(cublas, p));
  return found;
}

Contestant clblast_strided(const SharedLibrary& library, const Problem& p) {
  return clblast_route(
      library, p, "StridedBatched", [p](const auto& x, const Arguments&, const auto& invoke) {
        const auto stride = [&](Slot slot) { return std::size_t(p.layout(slot).stride); };
        std::apply(invoke, flat(x.trans_a, x.trans_b, x.m, x.n, x.k, x.alpha, x.a, stride(Slot::a), x.b,
                                stride(Slot::b), x.beta, x.c, stride(Slot::d), std::size_t(p.batch)));
      });
}

Contestant clblast_indirect(const SharedLibrary& library, const Problem& p) {
  return clblast_route(
      library, p, "Batched", [p](const auto& x, const Arguments& arguments, const auto& invoke) {
        const std::vector alphas(p.batch, x.alpha);
        const std::vector betas(p.batch, x.beta);
        std::array<std::vector<std::size_t>, kMatrixSlots.size()> offsets;
        const auto matrix = [&](Slot slot) {
          std::vector<std::size_t>& list = offsets[static_cast<std::size_t>(slot)];
          for (Index entry = 0; entry < p.batch; ++entry)
            list.push_back(element_offset(p, arguments, slot, entry));
          return std::tuple(arguments[slot].base, list.data(), std::size_t(p.layout(slot).ld));
        };
        std::apply(invoke, flat(x.trans_a, x.trans_b, x.m, x.n, x.k, alphas.data(), matrix(Slot::a),
                                matrix(Slot::b), betas.data(), matrix(Slot::d), std::size_t(p.batch)));
      });
}

}  // namespace

// CLBlast's f16 routines sum in f16, which is another operation than ours, so they are left out.
Routes peer_routes(const Problem& p) {
  if (p.op != Op::gemm) return {};
  Routes routes = classic_routes(p, [](const auto& x) {
    return flat(x.trans_a, x.trans_b, x.m, x.n, x.k, x.alpha, x.a, x.b, x.beta, x.c);
  });
  routes.cublas = [p](Cublas& cublas) { return cublas_routes(cublas, p); };
  if (is_classic(p) && p.batch > 1) {
    routes.clblast = [p](const SharedLibrary& library) {
      return std::vector{p.indirect ? clblast_indirect(library, p) : clblast_strided(library, p)};
    };
  }
  return routes;
}

}  // namespace tw::gemm
