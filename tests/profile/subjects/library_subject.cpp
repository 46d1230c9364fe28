// library_subject "type=bf16 m=M n=N k=K": three GEMMs through the library, on the default device.
#include "problem/columns.hpp"
#include "runtime/handle.hpp"

int main(int argc, char** argv) {
  using namespace tw;
  if (argc != 2) return 2;
  const Problem problem = from_key(argv[1]);
  const Index input_bytes = 4 * problem.k * std::max(problem.m, problem.n);
  const std::shared_ptr<Device> device = open_device();
  Handle handle(device, open_catalog(std::nullopt));
  const std::unique_ptr<Stream> stream = device->create_stream();
  const Buffer inputs = device->allocate(input_bytes);
  const Buffer output = device->allocate(4 * problem.m * problem.n);
  stream->fill({inputs.get()}, 0, input_bytes);
  Arguments arguments;
  arguments[Slot::a] = arguments[Slot::b] = {inputs.get()};
  arguments[Slot::c] = arguments[Slot::d] = {output.get()};
  for (int i = 0; i < 3; ++i) handle.run(problem, arguments, {stream->native()});
  stream->finish();
}
