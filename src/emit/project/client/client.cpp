// Checks and times the library through its C API, against the reference that the tuner uses.
//
//     client                                    the shapes that the library was built for
//     client "type=f32 m=100 n=37 k=64" ...     any others, as the columns of a shape file
//
// TILEWRIGHT_DEVICE chooses the device. The exit status is 1 if any result is wrong.
#include <tilewright/tilewright.h>

#include "library/tables.hpp"
#include "measure/trial.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "problem/operation.hpp"

#ifdef TILEWRIGHT_WITH_CUDA
#include "device/cuda/driver.hpp"
#else
#include <CL/cl.h>
#endif

namespace {

using namespace tw;
using LibraryHandle = std::unique_ptr<tw_handle_s, decltype(&tw_destroy)>;

void throw_unless_done(tw_status status) {
  if (status != TW_SUCCESS) throw Error(status, tw_last_error());
}

LibraryHandle open_library([[maybe_unused]] Device& device) {
  tw_handle handle = nullptr;
#ifdef TILEWRIGHT_WITH_CUDA
  const cuda::ContextScope current(static_cast<CUcontext>(device.native_context()));
  throw_unless_done(tw_create_cuda(&handle, nullptr));
#else
  auto* const context = static_cast<cl_context>(device.native_context());
  cl_device_id id = nullptr;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &id, nullptr);
  throw_unless_done(tw_create_opencl(&handle, context, id, nullptr));
#endif
  return {handle, tw_destroy};
}

tw_call call_of(const Problem& p, const Arguments& arguments, const Submission& submission) {
  const auto buffer = [&](Slot slot) {
    return tw_buffer{arguments[slot].base, arguments[slot].offset / size_of(type_of(p, slot))};
  };
  const auto matrix = [&](Slot slot) {
    return tw_matrix{buffer(slot).data, buffer(slot).offset, p.layout(slot).ld, p.layout(slot).stride,
                     arguments[slot].table};
  };
  const auto vector = [&](Slot slot) {
    return tw_vector{buffer(slot).data, buffer(slot).offset, p.vector(slot).inc, p.vector(slot).stride,
                     arguments[slot].table};
  };
  const auto scalar = [](const Scalar& given, Type type) {
    return tw_scalar{
        given.value.real(), given.value.imag(), {given.device.base, given.device.offset / size_of(type)}};
  };
  const auto code = [](auto option) { return static_cast<int32_t>(option); };
  return {.size = sizeof(tw_call),
          .op = code(p.op),
          .type = code(p.type),
          .out_type = code(p.out_type),
          .trans_a = code(p.trans_a),
          .trans_b = code(p.trans_b),
          .side = code(p.side),
          .uplo = code(p.uplo),
          .diag = code(p.diag),
          .activation = code(p.activation),
          .math = code(p.math),
          .m = p.m,
          .n = p.n,
          .k = p.k,
          .batch = p.batch,
          .alpha = scalar(arguments.alpha, alpha_type(p)),
          .beta = scalar(arguments.beta, beta_type(p)),
          .a = matrix(Slot::a),
          .b = matrix(Slot::b),
          .c = matrix(Slot::c),
          .d = operation_of(p.op).has(Field::separate_d) ? matrix(Slot::d) : tw_matrix{},
          .bias = buffer(Slot::bias),
          .scale_a = buffer(Slot::scale_a),
          .scale_b = buffer(Slot::scale_b),
          .workspace = {arguments[Slot::scratch].base, arguments[Slot::scratch].offset},
          .workspace_bytes = submission.workspace_bytes,
          .stream = submission.stream,
          .pivots = buffer(Slot::pivots),
          .info = buffer(Slot::info),
          .wide_pivots = p.wide_pivots,
          .kl = p.kl,
          .ku = p.ku,
          .x = vector(Slot::x),
          .y = vector(Slot::y),
          .result = buffer(Slot::result),
          .vectors = code(p.vectors),
          .batch_invariant = p.batch_invariant};
}

bool check_and_time(tw_handle library, Handle& checker, const std::string& key) {
  try {
    const Problem problem = from_key(key);
    require(!is_empty(problem), "there is nothing to compute");
    const Contestant contestant{[&](const Arguments& arguments, const Submission& submission) {
      const tw_call call = call_of(problem, arguments, submission);
      throw_unless_done(tw_execute(library, &call));
    }};
    Trial trial(checker, problem);
    if (const std::optional<std::string> fault = trial.check(contestant))
      fail(TW_INTERNAL_ERROR, "wrong: {}", *fault);
    const double us = trial.time({&contestant, 1}).front().us;
    fmt::print("{:<56} right {:12.2f} us {:10.1f} GFLOP/s\n", describe(problem), us,
               flops_of(problem) / us * 1e-3);
    return true;
  } catch (const Error& error) {
    fmt::print("{}: {}\n", key, error.what());
    return false;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::shared_ptr<Device> device = open_device();
  const LibraryHandle library = open_library(*device);
  Handle checker(device, std::make_shared<Catalog>());  // compiles the reference's own kernels

  const built::DeviceTables* const tables = built::tables_for(device->info());
  fmt::print("{}{}\n", device->info().name, tables != nullptr ? "" : " (the library has no binaries for it)");
  std::vector<std::string> keys(argv + 1, argv + argc);
  if (keys.empty()) {
    const auto shapes = (tables != nullptr ? *tables : built::tables().devices.front()).shapes;
    keys = {shapes.begin(), shapes.end()};
  }
  require(!keys.empty(), "name some problems, such as \"type=f32 m=100 n=37 k=64\"");
  bool all_right = true;
  for (const std::string& key : keys) all_right &= check_and_time(library.get(), checker, key);
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
