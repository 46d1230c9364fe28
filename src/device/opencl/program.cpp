#include "device/opencl/program.hpp"

#include <algorithm>

#include "device/backends.hpp"
#include "device/opencl/pocl.hpp"
#include "problem/text.hpp"

namespace tw::opencl {
namespace {

/// Without -w, some drivers count their warnings on the program's standard error.
constexpr const char* kBuildOptions = "-cl-std=CL1.2 -w";

/// What the environment adds to a driver's compiler behind our back. It decides a binary as options do.
std::string hidden_options() {
  std::string text;
  for (const char* name :
       {"POCL_EXTRA_BUILD_FLAGS", "POCL_KERNELLIB_NAME", "POCL_LLVM_CPU_NAME", "POCL_WORK_GROUP_METHOD",
        "POCL_FORCE_PARALLEL_OUTER_LOOP", "POCL_FULL_REPLICATION_THRESHOLD", "POCL_WILOOPS_MAX_UNROLL_COUNT",
        "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND", "AMD_OCL_LINK_OPTIONS",
        "IGC_ExtraOCLOptions", "OCLGRIND_BUILD_OPTIONS"}) {
    if (const std::optional<std::string> value = environment(name))
      text += fmt::format("; {}={}", name, *value);
  }
  return text;
}

void build_program(cl_program program, cl_device_id device, const KernelSource& source,
                   const char* options = kBuildOptions) {
  const cl_int status = clBuildProgram(program, 1, &device, options, nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    const auto log = query<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
    fail(TW_COMPILE_FAILED, "OpenCL cannot build {} of {}:\n{}", source.entry, source.file, trimmed(log));
  }
  check(status, "building " + source.file);
}

/// A program has a binary for each device of its context, empty where it was not built.
Binary binary_of(cl_program program, cl_device_id device) {
  const auto devices = query<std::vector<cl_device_id>>(clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  std::vector<Binary> binaries;
  for (const auto bytes : query<std::vector<std::size_t>>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES))
    binaries.emplace_back(bytes, '\0');
  std::vector<char*> places(binaries.size());
  std::ranges::transform(binaries, places.begin(), [](Binary& binary) { return binary.data(); });
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char*), places.data(), nullptr),
        "reading a program's binary");
  return binaries.at(binaries.size() == 1 ? 0 : std::ranges::find(devices, device) - devices.begin());
}

}  // namespace

ProgramCompiler::ProgramCompiler(Context context, const DeviceInfo& info, const std::string& further_options)
    : context_(context),
      options_(further_options.empty() ? kBuildOptions
                                       : fmt::format("{} {}", kBuildOptions, further_options)),
      identity_(fmt::format("opencl; {}; {}; {}{}", info.name, info.driver, options_, hidden_options())),
      is_pocl_(is_pocl(info)) {}

std::unique_ptr<Compiler> make_compiler(const Device& device, const std::string& options) {
  return std::make_unique<ProgramCompiler>(dynamic_cast<const ProgramCompiler&>(device.compiler()).context(),
                                           device.info(), options);
}

Binary ProgramCompiler::compile(const KernelSource& source) const {
  const std::string text = source.text();
  const char* start = text.c_str();
  const auto program =
      create("creating a program", clCreateProgramWithSource, context_.context, 1, &start, nullptr);
  const std::shared_ptr<void> turn = is_pocl_ ? turn_in_pocl_cache(text) : nullptr;
  // PoCL names a folder by the options and the preprocessed text, which two texts may share.
  const std::string options = is_pocl_ ? fmt::format("{} -DTEXT_{}", options_, digest(text)) : options_;
  build_program(program.get(), context_.device, source, options.c_str());
  return without_pocl_bitcode(binary_of(program.get(), context_.device));
}

LoadedKernel::LoadedKernel(Context context, const KernelSource& source, const Binary& binary) {
  const std::size_t bytes = binary.size();
  const auto* start = reinterpret_cast<const unsigned char*>(binary.data());
  program = create("loading " + source.file, clCreateProgramWithBinary, context.context, 1, &context.device,
                   &bytes, &start, nullptr);
  build_program(program.get(), context.device, source);
  kernel = create("finding " + source.entry, clCreateKernel, program.get(), source.entry.c_str());
}

}  // namespace tw::opencl
