#include "measure/peers/level3.hpp"
#include "ops/gemm/peers/cublas.hpp"

namespace tw::gemm {
namespace {

using namespace peers;

Contestant gemm_ex(Cublas& cublas, const Problem& p) {
  constexpr int kDefaultAlgorithm = -1;
  const bool strided = p.batch > 1 && !p.indirect;
  void* const routine = cublas.symbol(strided      ? "cublasGemmStridedBatchedEx"
                                      : p.indirect ? "cublasGemmBatchedEx"
                                                   : "cublasGemmEx");
  return cublas.on_stream([=, &cublas](const Arguments& arguments) {
    const HostScalars scalars(p, arguments);
    const auto invoke = [&](const auto& matrix, auto... batch) {
      std::apply(
          [&](auto... args) {
            cublas.call(routine, args..., batch..., compute_type(p.type), kDefaultAlgorithm);
          },
          flat(int(p.trans_a), int(p.trans_b), int(p.m), int(p.n), int(p.k), &scalars.alpha, matrix(Slot::a),
               matrix(Slot::b), &scalars.beta, matrix(Slot::d)));
    };
    const auto matrix = [&](Slot slot) {
      return std::tuple(p.indirect ? arguments[slot].table : pointer_at(p, arguments, slot),
                        cuda_type(type_of(p, slot)), int(p.layout(slot).ld));
    };
    if (p.indirect) return invoke(matrix, int(p.batch));
    if (!strided) return invoke(matrix);
    invoke([&](Slot slot) { return flat(matrix(slot), p.layout(slot).stride); }, int(p.batch));
  });
}

std::vector<Contestant> cublas_routes(Cublas& cublas, const Problem& p) {
  if (p.k == 0) return {};
  std::vector<Contestant> found =
      p.indirect ? std::vector<Contestant>{} : cublas_lt_routes(cublas.workspace(), p);
  if (!p.bias && p.activation == Activation::none && p.c == p.d && p.type != Type::e4m3)
    found.insert(found.begin(), gemm_ex(cublas, p));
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
