#include "measure/check_kernels.hpp"

#include <bit>

#include "measure/preload.hpp"

namespace tw::check {
namespace {

constexpr Index kFindingBytes = 64;

template <class Real>
std::optional<Finding> read_finding(Stream& stream, Address address) {
  struct {
    Index place;
    std::complex<Real> got, expected;
  } stored{};
  stream.download(&stored, address, sizeof stored);
  if (stored.place < 0) return std::nullopt;
  return Finding{stored.place, stored.got, stored.expected};
}

}  // namespace

void Inputs::add(float value) { add(std::bit_cast<std::uint32_t>(value)); }

void Inputs::add(const Address& address) {
  const auto slot = static_cast<Slot>(slots_used_++);
  memory[slot] = address;
  list.emplace_back(MatrixArgument{{slot}});
}

void Inputs::add(const Matrix& matrix) {
  add(matrix.first);
  list.insert(list.end(), {matrix.rows, matrix.columns, matrix.ld, matrix.stride,
                           static_cast<Index>(matrix.type), Index{matrix.form}});
}

void Inputs::add(const Data& data) {
  list.insert(list.end(), {data.seed, Index{data.kind}});
  add(data.scale);
}

Type reference_type(const DeviceInfo& device, Type type) {
  constexpr double kWorthwhileRate = 0.125;
  return is_double(type) || device.f64_rate >= kWorthwhileRate ? Type::f64 : Type::f32;
}

Kernels::Kernels(Handle& handle, Type type)
    : handle_(handle),
      real_(reference_type(device().info(), type)),
      stream_(device().create_stream()),
      finding_(device().allocate(kFindingBytes)) {}

void Kernels::load_all(Type type) {
  Schedule all;
  for (const Step step : {Step::compare, Step::fill, Step::expand, Step::multiply, Step::scan})
    all.launches.push_back(launch_of(step, 1));
  if (is_double(type) || real_ == Type::f32) all.launches.push_back(launch_of(Step::multiply_compensated, 1));
  preload(handle_, {&all, 1});
}

Launch Kernels::launch_of(Step step, Index work) const {
  constexpr std::array kNames = {"fill", "scan", "expand", "multiply", "multiply", "compare"};
  const std::string name = kNames[static_cast<std::size_t>(step)];
  const DeviceInfo& info = device().info();
  const int threads = info.is_cpu ? 1 : std::min(128, info.max_block_threads);
  const Index run = info.is_cpu && name != "multiply" ? 4096 : 1;
  Launch launch{.kernel = {"check/" + name + ".cl", "check_" + name},
                .blocks = ceil_div(work, threads * run),
                .threads = threads};
  launch.kernel.define("WIDE", real_ == Type::f64).define("THREADS", threads).define("RUN", run);
  launch.kernel.define("ROWS", kTileRows).define("COLUMNS", kTileColumns);
  launch.kernel.define("COMPENSATED", step == Step::multiply_compensated);
  return launch;
}

void Kernels::run(Step step, Index work, const Inputs& inputs) {
  if (work == 0) return;
  Launch launch = launch_of(step, work);
  launch.arguments = inputs.list;
  handle_.load({{std::move(launch)}})->run(inputs.memory, {stream_->native()});
}

std::optional<Finding> Kernels::find(Step step, Index work, Inputs inputs) {
  const Address finding{finding_.get()};
  stream_->fill(finding, 0xff, kFindingBytes);
  inputs.add(finding);
  run(step, work, inputs);
  return real_ == Type::f64 ? read_finding<double>(*stream_, finding)
                            : read_finding<float>(*stream_, finding);
}

}  // namespace tw::check
