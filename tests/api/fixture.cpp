#include "api/fixture.hpp"

#include <set>

#include "device/opencl/api.hpp"
#include "problem/call.hpp"

namespace tw::test {

tilewright::Handle public_handle(Device& device, const tw_options* options) {
  if (device.info().backend == Backend::cuda) return tilewright::Handle::cuda(options);
  const auto members = opencl::query<std::vector<cl_device_id>>(
      clGetContextInfo, static_cast<cl_context>(device.native_context()), CL_CONTEXT_DEVICES);
  return tilewright::Handle::opencl(device.native_context(), members.front(), options);
}

Floats matrix_of(Index rows, Index columns, const std::function<float(Index, Index)>& value, Trans trans) {
  Floats values(rows * columns);
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) values[trans == Trans::n ? i + j * rows : j + i * columns] = value(i, j);
  }
  return values;
}

Floats ramp_a(Index m, Index k, Trans trans) {
  return matrix_of(
      m, k, [](Index i, Index /*p*/) { return i + 1; }, trans);
}

Floats ramp_b(Index k, Index n, Trans trans) { return matrix_of(k, n, std::plus<Index>(), trans); }

Floats ramp_product(Index m, Index n, Index k) {
  return matrix_of(m, n, [k](Index i, Index j) { return (i + 1) * (k * j + k * (k - 1) / 2); });
}

tw_call Bench::gemm(Index m, Index n, Index k, const Floats& a, const Floats& b) {
  using tilewright::matrix;
  tw_call call = tilewright::gemm(TW_F32, m, n, k, matrix(upload(a), m), matrix(upload(b), k),
                                  matrix(upload(Floats(m * n, -1)), m));
  call.stream = stream_->native();
  return call;
}

void ApiTest::SetUp() {
  DeviceTest::SetUp();
  if (IsSkipped()) return;
  api_ = public_handle(*device_);
  internal_.emplace(device_, open_catalog(std::nullopt));
  bench_.emplace(*device_);
}

std::optional<Route> ApiTest::forced(const tw_call& call, const Candidate& candidate) {
  const Addressing addressing{.pointers = is_cuda()};
  Schedule schedule;
  try {
    schedule = internal_->schedule(checked_call(call, addressing).problem, candidate);
  } catch (const Error& error) {
    if (error.status() != TW_UNSUPPORTED) throw;
    return std::nullopt;
  }
  const std::shared_ptr<Executable> executable = internal_->load(std::move(schedule));
  return Route{candidate.text(), [executable, addressing](const tw_call& given) {
                 const Call checked = checked_call(given, addressing);
                 executable->run(checked.arguments, checked.submission);
               }};
}

std::vector<Route> ApiTest::routes(const tw_call& call) {
  std::vector<Route> all = {{"the C API", [this](const tw_call& given) { api_->execute(given); }}};
  std::set<const Family*> seen;
  for (const Estimate& estimate : internal_->rank(checked_call(call, {.pointers = is_cuda()}).problem)) {
    const Candidate& best = estimate.candidate;
    if (!seen.insert(best.family).second) continue;
    Candidate& chosen = chosen_.try_emplace(best.family, best).first->second;
    std::optional<Route> route = forced(call, chosen);
    all.push_back(route ? *route : forced(call, chosen = best).value());
  }
  return all;
}

}  // namespace tw::test
