#include "fixture.hpp"

#include <algorithm>
#include <mutex>

#include "measure/preload.hpp"
#include "problem/columns.hpp"

namespace tw::test {
namespace {

/// Steers children to kernels that take their options at run time, since each build is slow on a CPU.
class FewKernels final : public Catalog {
  std::optional<Winner> winner(const DeviceInfo& device, const Problem& problem) override {
    if (!device.is_cpu) return std::nullopt;
    if (problem.op != Op::trsm) return Winner{problem, "tiled"};  // ignored where it does not serve
    return Winner{problem, extent_of(problem, Slot::a).rows <= 64 ? "triangle_vector" : "recursive"};
  }
};

}  // namespace

void Level3Test::SetUp() {
  DeviceTest::SetUp();
  if (IsSkipped()) return;
  catalog_ = std::make_shared<FewKernels>();
  handle_ = std::make_unique<Handle>(device_, catalog_);
  stream_ = device_->create_stream();
}

void Level3Test::run_later(HostCall call, std::function<void(Matrix)> check) {
  call.problem = normalized(call.problem);
  if (!call.candidate) call.candidate = handle_->select(call.problem).candidate;
  pending_.emplace_back(std::move(call), std::move(check));
}

void Level3Test::TearDown() {
  if (pending_.empty()) return;
  std::vector<Schedule> schedules;
  schedules.reserve(pending_.size());
  for (const auto& [call, check] : pending_)
    schedules.push_back(handle_->schedule(call.problem, *call.candidate));
  preload(*handle_, schedules);
  std::mutex device_mutex;
  on_all_cores(pending_.size(), [&](std::size_t i) {
    const auto& [call, check] = pending_[i];
    SCOPED_TRACE(describe(call.problem) + " on " + call.candidate->text());
    std::unique_lock lock(device_mutex);
    Matrix result(0, 0);
    ASSERT_NO_THROW(result = run(call));
    lock.unlock();
    check(std::move(result));
  });
}

Buffer Level3Test::upload(const Matrix& matrix, Index ld, Type type) {
  std::vector<double> parts;
  for (Index j = 0; j < matrix.columns; ++j) {
    for (Index i = 0; i < ld; ++i) {
      const Number x = i < matrix.rows ? matrix(i, j) : Number(kNaN, kNaN);
      parts.push_back(static_cast<double>(x.real()));
      if (is_complex(type)) parts.push_back(static_cast<double>(x.imag()));
    }
  }
  const std::vector<float> singles(parts.begin(), parts.end());
  const Index bytes = ld * matrix.columns * size_of(type);
  Buffer buffer = device_->allocate(bytes);
  stream_->upload({buffer.get()}, is_double(type) ? static_cast<const void*>(parts.data()) : singles.data(),
                  bytes);
  return buffer;
}

Matrix Level3Test::download(const Buffer& buffer, Extent extent, Index ld, Type type) {
  const Index width = is_complex(type) ? 2 : 1;
  std::vector<double> parts(ld * extent.columns * width);
  std::vector<float> singles(parts.size());
  stream_->download(is_double(type) ? static_cast<void*>(parts.data()) : singles.data(), {buffer.get()},
                    ld * extent.columns * size_of(type));
  if (!is_double(type)) parts.assign(singles.begin(), singles.end());
  Matrix matrix(extent.rows, extent.columns);
  Index overwritten = 0;
  for (Index j = 0; j < extent.columns; ++j) {
    for (Index i = 0; i < ld; ++i) {
      const double* at = &parts[(i + j * ld) * width];
      if (i < extent.rows) matrix(i, j) = {at[0], is_complex(type) ? at[1] : 0};
      if (i >= extent.rows && !std::isnan(at[0])) ++overwritten;
    }
  }
  EXPECT_EQ(overwritten, 0) << "elements of padding";
  return matrix;
}

Matrix Level3Test::run(const HostCall& call) {
  const Problem problem = normalized(call.problem);
  Arguments arguments{.alpha = {std::complex<double>(call.alpha)}, .beta = {std::complex<double>(call.beta)}};
  std::map<Slot, Buffer> buffers;
  for (const auto& [slot, matrix] : {std::pair{Slot::a, &call.a}, {Slot::b, &call.b}, {Slot::d, &call.c}}) {
    if (extent_of(problem, slot).empty()) continue;
    buffers[slot] = upload(*matrix, problem.layout(slot).ld, problem.type);
    arguments[slot] = {buffers[slot].get()};
  }
  arguments[Slot::c] = arguments[Slot::d];
  const Buffer alpha = upload(Matrix(1, 1, call.alpha), 1, alpha_type(problem));
  if (call.alpha_on_device) arguments.alpha = {0.0, {alpha.get()}};

  if (call.candidate) {
    handle_->load(handle_->schedule(problem, *call.candidate))->run(arguments, {stream_->native()});
  } else {
    handle_->run(problem, arguments, {stream_->native()});
  }
  const Slot output = output_of(problem);
  return download(buffers[output], extent_of(problem, output), problem.layout(output).ld, problem.type);
}

std::vector<Candidate> Level3Test::family_favourites(const Problem& problem) {
  std::vector<Candidate> list;
  for (const Estimate& estimate : handle_->rank(normalized(problem))) {
    if (std::ranges::find(list, estimate.candidate.family, &Candidate::family) == list.end()) {
      list.push_back(estimate.candidate);
    }
  }
  return list;
}

}  // namespace tw::test
