// Prints what the best candidates of each shape would launch on described GPUs and a described CPU: store
// keys, a digest of each kernel's text, and every argument. It needs no device, so the outputs of two commits
// can be compared to show that a change of the code leaves the kernels as they were.
//
//     benchmark_plans benchmarks/shapes/*.csv | md5sum
#include <fmt/ranges.h>

#include "problem/columns.hpp"
#include "runtime/selector.hpp"
#include "shapes/shapes.hpp"

namespace {

using namespace tw;

std::string text_of(const View& view) {
  return view.slot == Slot::scratch ? fmt::format("scratch+{}", view.offset)
                                    : fmt::format("{}+{}", static_cast<int>(view.slot), view.offset);
}
std::string text_of(Index value) { return std::to_string(value); }
std::string text_of(const MatrixArgument& a) {
  return fmt::format("matrix({},{},{})", text_of(a.view), a.ld, a.stride);
}
std::string text_of(const ScalarArgument& a) {
  return fmt::format("scalar({},{},{},{},{},{})", name(a.type), static_cast<int>(a.source), a.constant,
                     a.conjugate, a.real, a.nonzero);
}
std::string text_of(const TensorMapArgument& a) {
  return fmt::format("map({},{},{},{},{},{},{})", text_of(a.view), name(a.type), a.sizes, a.stride_bytes,
                     a.box, a.swizzle_bytes, a.fetch_bytes);
}

std::vector<DeviceInfo> devices() {
  DeviceInfo through_opencl = described_device("sm_90a");
  through_opencl.backend = Backend::opencl;
  through_opencl.shared_bytes = 48 * kKiB;
  DeviceInfo cpu = described_device("gfx90a");
  cpu.is_cpu = true;
  cpu.name = "CPU";
  cpu.compute_units = 8;
  cpu.unit_cache_bytes = kMiB;
  cpu.stack_bytes = 8 * kMiB;
  cpu.vector_bytes = 64;
  cpu.vector_registers = 32;
  return {described_device("sm_90a"), described_device("sm_80"), described_device("gfx942"), through_opencl,
          cpu};
}

void print_schedule(const Schedule& schedule) {
  static std::map<KernelSource, std::string> digests;
  for (const Launch& launch : schedule.launches) {
    std::string& kernel = digests[launch.kernel];
    if (kernel.empty()) kernel = digest(launch.kernel.text());
    fmt::print("    {} {} <<<{}, {}, {}, {}, {}>>>", launch.kernel.entry, kernel, launch.blocks,
               launch.threads, launch.shared_bytes, launch.cluster, launch.persistent);
    for (const Argument& argument : launch.arguments)
      fmt::print(" {}", std::visit([](const auto& value) { return text_of(value); }, argument));
    fmt::print("\n");
  }
}

}  // namespace

int main(int argc, char** argv) {
  constexpr std::size_t kCandidates = 5;
  const std::vector<Shape> shapes = read_shapes({argv + 1, argv + argc}, [](const std::string&) {});
  for (const DeviceInfo& device : devices()) {
    Selector selector(device, std::make_shared<Catalog>());
    for (const Shape& shape : shapes) {
      const auto ranking = selector.rank(shape.problem, ScratchCap().of(shape.problem));
      fmt::print("{}: {} ({}), {} candidates\n", device.kind(), to_key(shape.problem), kind_of(shape.problem),
                 ranking.size());
      for (const auto& [candidate, us] : std::span(ranking).first(std::min(kCandidates, ranking.size()))) {
        const Schedule schedule = selector.schedule(shape.problem, candidate, ScratchCap().of(shape.problem));
        fmt::print("  {} {:.5g} us, {} bytes of scratch\n", candidate.text(), us, schedule.scratch_bytes);
        print_schedule(schedule);
      }
    }
  }
}
