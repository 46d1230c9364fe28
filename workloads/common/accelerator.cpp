#include "common/accelerator.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <sstream>

#include "problem/error.hpp"
#include "runtime/handle.hpp"

namespace tw::workloads {

struct Accelerator::State {
  explicit State(const Job& given) : job(given), type(job.is_double() ? Type::f64 : Type::f32) {}

  const DeviceInfo& info() const { return handle.device().info(); }
  int threads() const { return info().is_cpu ? 1 : std::min(128, info().max_block_threads); }
  Index bytes_of(const Array& array) const { return array.size * size_of(type); }
  Address address_of(const Array& array) const { return {array.memory.get(), array.first * size_of(type)}; }

  const Job& job;
  Type type;
  Handle handle{open_device(), open_catalog(std::nullopt)};
  std::unique_ptr<Stream> stream = handle.device().create_stream();
  KernelSource source{"portable/dialect.h"};
};

Accelerator::Accelerator(const Job& job, const std::map<std::string, Index>& constants)
    : state_(std::make_unique<State>(job)) {
  if (job.is_double() && state_->info().f64_rate == 0)
    fail(TW_UNSUPPORTED, "{} has no f64", state_->info().name);
  KernelSource& source = state_->source;
  source.define("REAL", job.is_double() ? "double" : "float").define("THREADS", state_->threads());
  for (const auto& [name, value] : constants) source.define(name, value);
  for (const auto& [name, value] : job.parameters()) {
    std::string capitals = name;
    std::ranges::transform(name, capitals.begin(), [](unsigned char c) { return std::toupper(c); });
    source.define(capitals, fmt::format("((Index){})", value));
  }
  for (const std::string& file : {std::string("../common/device.cl"), job.workload() + ".cl"}) {
    std::ostringstream text;
    text << std::ifstream(job.folder() + '/' + file).rdbuf();
    require(text.good(), "cannot read {}/{}", job.folder(), file);
    source.body += fmt::format("#line 1 \"{}\"\n{}", file, text.str());
  }
}

Accelerator::~Accelerator() = default;

Array Accelerator::array(Index size) {
  return {state_->handle.device().allocate(size * size_of(state_->type)), size};
}

Array Accelerator::input(const std::string& name) {
  const auto uploaded = [&](const auto& values) {
    Array made = array(std::ssize(values));
    upload(made, values);
    return made;
  };
  const Job& job = state_->job;
  return job.is_double() ? uploaded(job.input<double>(name)) : uploaded(job.input<float>(name));
}

void Accelerator::write_output(const std::string& name, const Array& array) {
  const Job& job = state_->job;
  job.is_double() ? job.write_output(name, download<Numbers<double>>(array))
                  : job.write_output(name, download<Numbers<float>>(array));
}

void Accelerator::upload_bytes(const Array& to, const void* from) {
  state_->stream->upload(state_->address_of(to), from, state_->bytes_of(to));
}

void Accelerator::download_bytes(void* to, const Array& from) {
  state_->stream->download(to, state_->address_of(from), state_->bytes_of(from));
}

void Accelerator::copy(const Array& to, const Array& from) {
  state_->stream->copy(state_->address_of(to), state_->address_of(from), state_->bytes_of(to));
}

void Accelerator::clear(const Array& array) {
  state_->stream->fill(state_->address_of(array), 0, state_->bytes_of(array));
}

bool Accelerator::is_cpu() const { return state_->info().is_cpu; }

Index Accelerator::lanes_for(Index items) const {
  const Index most = Index{state_->info().compute_units} * (is_cpu() ? 256 : 4096);
  return round_up(std::clamp<Index>(items, 1, most), state_->threads());
}

Task Accelerator::kernel(const std::string& entry, Index items, const std::vector<Array>& arrays) {
  Launch launch{state_->source, lanes_for(items) / state_->threads(), state_->threads()};
  launch.kernel.entry = entry;
  Arguments arguments;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    arguments.slots.at(i) = state_->address_of(arrays[i]);
    launch.arguments.emplace_back(MatrixArgument{{static_cast<Slot>(i)}});
  }
  const std::shared_ptr<Executable> executable = state_->handle.load({{launch}});
  return [executable, arguments, owners = arrays, stream = state_->stream->native()] {
    executable->run(arguments, {stream});
  };
}

Task Accelerator::gemm(Index m, Index n, Index k, double alpha, const Factor& a, const Factor& b,
                       const Factor& c) {
  const auto layout = [&](const Factor& factor) {
    return Layout{.ld = factor.ld, .alignment = alignment_of(state_->address_of(factor.array).offset)};
  };
  const Problem problem = normalized({.type = state_->type,
                                      .trans_a = a.trans,
                                      .trans_b = b.trans,
                                      .m = m,
                                      .n = n,
                                      .k = k,
                                      .a = layout(a),
                                      .b = layout(b),
                                      .c = layout(c)});
  Arguments arguments{.alpha = {alpha}};
  arguments[Slot::a] = state_->address_of(a.array);
  arguments[Slot::b] = state_->address_of(b.array);
  arguments[Slot::c] = arguments[Slot::d] = state_->address_of(c.array);
  return [state = state_.get(), problem, arguments, owners = std::array{a, b, c}] {
    state->handle.run(problem, arguments, {state->stream->native()});
  };
}

Task Accelerator::sum_columns(const Array& matrix, const Array& sum, double factor) {
  const Array ones = array(matrix.size / sum.size);
  state_->job.is_double() ? upload(ones, std::vector<double>(ones.size, 1))
                          : upload(ones, std::vector<float>(ones.size, 1));
  return gemm(sum.size, 1, ones.size, factor, {matrix, sum.size}, {ones, ones.size}, {sum, sum.size});
}

void Accelerator::time(const Task& body) {
  state_->job.time([&] {
    body();
    state_->stream->finish();
  });
}

}  // namespace tw::workloads
