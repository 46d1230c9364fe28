// The BLAS and batched GEMM routines of CLBlast's C API. Whatever we decline goes to CLBlast untouched, so
// bad arguments get its own statuses.

#include <algorithm>
#include <cstring>

#include "common/guest.hpp"
#include "common/invariance.hpp"
#include "opencl/buffer_call.hpp"
#include "opencl/routing.hpp"
#include "opencl/vector_call.hpp"
#include "problem/error.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::dropin {
namespace {

constexpr int kClblastNotImplemented = -1024;

/// Empty where CLBlast should do the call, which `call` then holds if it could be read. CLBlast has no empty
/// products.
std::optional<int> try_clblast_call(const Target& target, std::optional<tw_call> given,
                                    cl_command_queue* queue, cl_event* event, std::optional<Call>& call) {
  const Unnoticed unnoticed;
  try {
    require(given && queue != nullptr, "not a call of ours");
    require(given->m > 0 && given->n > 0 && given->batch > 0 &&
                (given->k > 0 || !has_argument(static_cast<Op>(given->op), Argument::k)),
            "a size is 0");
    require(given->op < TW_SWAP || given->op > TW_HPR2 ||
                (given->x.inc > 0 && (given->y.data == nullptr || given->y.inc > 0)),
            "CLBlast has only positive increments");
    given->stream = *queue;
    given->event = event;
    call = accept(Api::clblast, target, *given);
    return take(Api::clblast, target, *call) ? std::optional(CL_SUCCESS) : std::nullopt;
  } catch (const Error& error) {
    if (call) {
      warn_once(error.what());
      return CL_OUT_OF_RESOURCES;
    }
    // Only a batch of products with several alphas or betas is not given.
    if (must_take(given ? static_cast<Op>(given->op) : Op::gemm) &&
        (!given || error.status() == TW_UNSUPPORTED)) {
      note_refused(Api::clblast, nullptr, given ? error.what() : "its batch has more than one alpha or beta");
      return kClblastNotImplemented;
    }
    count_call(Api::clblast, Verdict::unsupported);
    return std::nullopt;
  } catch (const std::exception&) {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

template <class... Args>
int enter_clblast(const std::optional<tw_call>& call, cl_command_queue* queue, cl_event* event,
                  Args... args) {
  const Target& target = current_target();
  std::optional<Call> accepted;
  if (const std::optional<int> status = try_clblast_call(target, call, queue, event, accepted))
    return *status;
  std::optional<ProfiledCall> profiled;
  if (accepted) profiled.emplace(accepted->problem);
  auto* const real = target.as<int(Args...)>();
  return real != nullptr ? real(args...) : kClblastNotImplemented;
}

tw_call read_clblast_call(Op op, Type type, std::initializer_list<Word> words) {
  return read_buffer_call(op, type, kCblasCodes, words);
}

tw_call strided_batch(tw_call call, std::array<std::size_t, 3> strides, std::size_t batch) {
  call.a.stride = static_cast<Index>(strides[0]);
  call.b.stride = static_cast<Index>(strides[1]);
  call.c.stride = static_cast<Index>(strides[2]);
  call.batch = static_cast<Index>(batch);
  return call;
}

/// Evenly spaced offsets become a stride, which needs no table on the device and tells the alignment.
void place_batch(tw_matrix& matrix, std::span<const std::size_t> offsets) {
  const std::size_t stride = offsets.size() > 1 ? offsets[1] - offsets[0] : 0;
  const auto breaks_stride = [stride](std::size_t one, std::size_t next) {
    return next < one || next - one != stride;
  };
  if (std::ranges::adjacent_find(offsets, breaks_stride) != offsets.end()) {
    matrix.table = offsets.data();
  } else {
    matrix.offset = static_cast<Index>(offsets[0]);
    matrix.stride = static_cast<Index>(stride);
  }
}

tw_call listed_batch(tw_call call, std::array<const std::size_t*, 3> offsets, std::size_t batch) {
  place_batch(call.a, {offsets[0], batch});
  place_batch(call.b, {offsets[1], batch});
  place_batch(call.c, {offsets[2], batch});
  call.batch = static_cast<Index>(batch);
  return call;
}

/// Our kernels have one alpha and one beta for a whole batch.
template <class Scalar>
bool is_uniform(const Scalar* values, std::size_t batch) {
  return batch > 0 && batch <= kMaxSize && std::memcmp(values, values + 1, (batch - 1) * sizeof(Scalar)) == 0;
}

}  // namespace

#define TW_CLBLAST_OPTION(argument) int argument
#define TW_CLBLAST_FORM(form, alpha, beta, matrix) \
  int layout, form(TW_CLBLAST_OPTION, TW_BUFFER_SIZE, alpha, beta, matrix)

/// The rest are the arguments to forward.
#define TW_CLBLAST_BODY(call, ...) return enter_clblast(call, queue, event, __VA_ARGS__);

#define TW_CLBLAST_ROUTINE(letter, capital, op, form, type, alpha_type, beta_type)            \
  TW_EXPORT int CLBlast##capital##op(                                                         \
      TW_CLBLAST_FORM(form, TW_SCALAR_##alpha_type, TW_SCALAR_##beta_type, TW_BUFFER_MATRIX), \
      cl_command_queue* queue, cl_event* event) {                                             \
    const tw_call call = read_clblast_call(Op::op, Type::type, {TW_PASS_BUFFER_FORM(form)});  \
    TW_CLBLAST_BODY(call, TW_PASS_BUFFER_FORM(form), queue, event)                            \
  }

TW_LEVEL3_ROUTINES(TW_CLBLAST_ROUTINE)
TW_CLBLAST_ROUTINE(h, H, gemm, TW_GEMM_FORM, f16, f16, f16)

#define TW_STRIDED_MATRIX(matrix) TW_BUFFER_MATRIX(matrix), size_t matrix##_stride
#define TW_PASS_STRIDED_MATRIX(matrix) TW_PASS_BUFFER_MATRIX(matrix), matrix##_stride
#define TW_LISTED_MATRIX(matrix) cl_mem matrix, const size_t *matrix##_offset, size_t ld##matrix
#define TW_PASS_UNPLACED_MATRIX(matrix) matrix, 0, ld##matrix

// We bring our own scratch, so the temporary buffer is unused.
#define TW_CLBLAST_GEMM_VARIANTS(capital, type)                                                           \
  TW_EXPORT int CLBlast##capital##gemmWithTempBuffer(                                                     \
      TW_CLBLAST_FORM(TW_GEMM_FORM, TW_SCALAR_##type, TW_SCALAR_##type, TW_BUFFER_MATRIX),                \
      cl_command_queue* queue, cl_event* event, cl_mem temporary) {                                       \
    const tw_call call = read_clblast_call(Op::gemm, Type::type, {TW_PASS_BUFFER_FORM(TW_GEMM_FORM)});    \
    TW_CLBLAST_BODY(call, TW_PASS_BUFFER_FORM(TW_GEMM_FORM), queue, event, temporary)                     \
  }                                                                                                       \
  TW_EXPORT int CLBlast##capital##gemmStridedBatched(                                                     \
      TW_CLBLAST_FORM(TW_GEMM_FORM, TW_SCALAR_##type, TW_SCALAR_##type, TW_STRIDED_MATRIX), size_t batch, \
      cl_command_queue* queue, cl_event* event) {                                                         \
    const tw_call first = read_clblast_call(Op::gemm, Type::type, {TW_PASS_BUFFER_FORM(TW_GEMM_FORM)});   \
    TW_CLBLAST_BODY(strided_batch(first, {a_stride, b_stride, c_stride}, batch), layout,                  \
                    TW_GEMM_FORM(TW_PASS, TW_PASS, , , TW_PASS_STRIDED_MATRIX), batch, queue, event)      \
  }                                                                                                       \
  TW_EXPORT int CLBlast##capital##gemmBatched(                                                            \
      TW_CLBLAST_FORM(TW_GEMM_FORM, const TW_SCALAR_##type*, const TW_SCALAR_##type*, TW_LISTED_MATRIX),  \
      size_t batch, cl_command_queue* queue, cl_event* event) {                                           \
    std::optional<tw_call> call;                                                                          \
    if (is_uniform(alpha, batch) && is_uniform(beta, batch)) {                                            \
      call = listed_batch(                                                                                \
          read_clblast_call(Op::gemm, Type::type,                                                         \
                            {layout, TW_GEMM_FORM(TW_PASS, TW_PASS, *, *, TW_PASS_UNPLACED_MATRIX)}),     \
          {a_offset, b_offset, c_offset}, batch);                                                         \
    }                                                                                                     \
    TW_CLBLAST_BODY(call, TW_PASS_BUFFER_FORM(TW_GEMM_FORM), batch, queue, event)                         \
  }

TW_CLBLAST_GEMM_VARIANTS(H, f16)
TW_CLBLAST_GEMM_VARIANTS(S, f32)
TW_CLBLAST_GEMM_VARIANTS(D, f64)
TW_CLBLAST_GEMM_VARIANTS(C, c32)
TW_CLBLAST_GEMM_VARIANTS(Z, c64)

// Rotations are left out, which CLBlast does not implement, and IAMAX, which it counts from 0.
#define TW_DECLARE_OPTION TW_CLBLAST_OPTION
#define TW_INCREMENT size_t
#define TW_DECLARE_SCRATCH()
#define TW_FORWARD_SCRATCH()
#define TW_READ_SCRATCH()

#define TW_CLBLAST_VECTOR_ROUTINE(name, op, form, type, scalar)                               \
  TW_EXPORT int CLBlast##name(form(TW_DECLARE_, TW_SCALAR_##scalar), cl_command_queue* queue, \
                              cl_event* event) {                                              \
    VectorReader read(Op::op, Type::type, kCblasCodes);                                       \
    form(TW_READ_, );                                                                         \
    TW_CLBLAST_BODY(read.call, form(TW_FORWARD_, ), queue, event)                             \
  }

TW_VECTOR_ROUTINES(TW_CLBLAST_VECTOR_ROUTINE)

#undef TW_DECLARE_OPTION
#undef TW_INCREMENT
#undef TW_DECLARE_SCRATCH
#undef TW_FORWARD_SCRATCH
#undef TW_READ_SCRATCH

/// Programs call this to have their contexts let go.
TW_EXPORT int CLBlastClearCache() {
  auto* const next = current_target().as<int()>();
  release_contexts();
  return next != nullptr ? next() : CL_SUCCESS;
}

}  // namespace tw::dropin
