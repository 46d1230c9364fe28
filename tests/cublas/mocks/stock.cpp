// stock KEY...: stores each problem's kernels as compiled and tested, and prints its candidate. They could
// not pass a test on the mock driver, which computes nothing and never reads a binary.
#include <fmt/core.h>

#include "device/backends.hpp"
#include "problem/columns.hpp"
#include "runtime/flatten.hpp"
#include "runtime/handle.hpp"

int main(int argc, char** argv) {
  using namespace tw;
  const std::shared_ptr<Device> device = cuda::attach(nullptr);
  const std::shared_ptr<Catalog> catalog = open_catalog(std::nullopt);
  Handle handle(device, catalog);
  for (const char* key : std::span(argv + 1, argv + argc)) {
    const Problem problem = from_key(key);
    const Candidate candidate = handle.select(problem).candidate;
    for (const KernelSource& kernel : kernels_of(handle.schedule(problem, candidate)))
      catalog->keep_binary(device->info(), binary_key(device->compiler(), kernel), "mock");
    fmt::print("{}\n", candidate.text());
  }
}
