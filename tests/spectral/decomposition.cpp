#include "spectral/decomposition.hpp"

namespace tw::test {

Decomposition::Decomposition(Handle& handle, const Problem& p, Schedule schedule,
                             const std::vector<Elements>& matrices)
    : problem_(p) {
  for (const Operand& operand : operation_of(p.op).operands)
    before_[operand.slot].assign(span_of(p, operand.slot) * size_of(operand.type(p)), std::byte{0xff});
  for (Index entry = 0; entry < p.batch; ++entry) {
    const HostMatrix a = matrix_in(before_, Slot::a, entry);
    for (Index j = 0; j < p.n; ++j) {
      for (Index i = p.op == Op::syev ? j : 0; i < p.m; ++i) {
        const std::complex<double> value = matrices[entry](i, j);
        p.uplo == Uplo::upper ? a.set(j, i, std::conj(value)) : a.set(i, j, value);
      }
    }
  }

  after_ = before_;
  after_[Slot::scratch].assign(schedule.scratch_bytes, std::byte{0xff});
  const std::unique_ptr<Stream> stream = handle.device().create_stream();
  std::vector<Buffer> buffers;
  Arguments arguments;
  for (const auto& [slot, bytes] : after_) {
    if (bytes.empty()) continue;
    arguments[slot] = {buffers.emplace_back(handle.device().allocate(std::ssize(bytes))).get()};
    stream->upload(arguments[slot], bytes.data(), std::ssize(bytes));
  }
  const Submission submission{.stream = stream->native(), .workspace_bytes = schedule.scratch_bytes};
  handle.load(std::move(schedule))->run(arguments, submission);
  for (auto& [slot, bytes] : after_) {
    if (!bytes.empty()) stream->download(bytes.data(), arguments[slot], std::ssize(bytes));
  }
}

HostMatrix Decomposition::matrix_in(Operands& operands, Slot slot, Index entry) const {
  const Layout layout = layout_of(problem_, slot);
  const Type type = type_of(problem_, slot);
  return {operands[slot].data() + entry * layout.stride * size_of(type), type, extent_of(problem_, slot),
          layout.ld};
}

Example::Values Decomposition::values_in(Operands& operands, Index entry) const {
  std::array<HostMatrix, kSlotCount> matrices;
  for (const Operand& operand : operation_of(problem_.op).operands)
    matrices[static_cast<std::size_t>(operand.slot)] = matrix_in(operands, operand.slot, entry);
  return [=](Slot slot, Index i, Index j) { return matrices[static_cast<std::size_t>(slot)].get(i, j); };
}

std::vector<double> Decomposition::values(Index entry) {
  std::vector<double> all(std::min(problem_.m, problem_.n));
  for (Index i = 0; i < std::ssize(all); ++i) all[i] = matrix_in(after_, Slot::x, entry).get(0, i).real();
  return all;
}

Schedule schedule_of(Handle& handle, const Problem& problem, const std::string& candidate) {
  const Candidate parsed = Candidate::parse(candidate);
  if (candidate.find("jacobi:") == std::string::npos) return handle.schedule(problem, parsed);
  DeviceInfo gpu = handle.device().info();
  gpu.is_cpu = false;
  return Selector(gpu, std::make_shared<Catalog>()).schedule(problem, parsed, 0);
}

std::complex<double> drawn(std::uint64_t seed, Index row, Index column) {
  const auto part = [&](std::uint64_t which) {
    return static_cast<double>(static_cast<std::int64_t>(noise(2 * seed + which, row + (column << 31)))) *
           0x1p-63;
  };
  return {part(0), part(1)};
}

}  // namespace tw::test
