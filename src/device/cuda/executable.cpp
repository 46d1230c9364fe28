#include "device/cuda/executable.hpp"

#include <algorithm>
#include <limits>

namespace tw::cuda {
namespace {

// The host's side of the structs in `kernels/portable/dialect.h`.
struct MatrixParameter {
  const void* base;
  const void* table;
  Index offset;
  Index ld;
  Index stride;
};
struct alignas(16) ScalarParameter {
  std::array<std::byte, 16> value;
  const void* address;
  std::int32_t flags;
};

void* pointer_to(const Address& address) {
  return address.base == nullptr ? nullptr : static_cast<char*>(address.base) + address.offset;
}

void encode(CUtensorMap& map, const TensorMapArgument& argument, const Arguments& arguments) {
  const int element = size_of(argument.type);
  CUtensorMapDataType type = element == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                             : element == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                             : element == 4 ? CU_TENSOR_MAP_DATA_TYPE_UINT32
                                            : CU_TENSOR_MAP_DATA_TYPE_UINT64;
  if (argument.type == Type::tf32) type = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  const CUtensorMapSwizzle swizzle = argument.swizzle_bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                                     : argument.swizzle_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                     : argument.swizzle_bytes == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                                                                    : CU_TENSOR_MAP_SWIZZLE_NONE;
  std::array<cuuint64_t, 3> sizes{};
  std::array<cuuint64_t, 2> strides{};
  std::array<cuuint32_t, 3> box{1, 1, 1};
  const std::array<cuuint32_t, 3> steps{1, 1, 1};
  std::ranges::copy(argument.sizes, sizes.begin());
  std::ranges::copy(argument.stride_bytes, strides.begin());
  std::ranges::copy(argument.box, box.begin());
  if (argument.type == Type::c64) {  // two elements, since a map has none so wide
    sizes[0] *= 2;
    box[0] *= 2;
  }
  check(driver().cuTensorMapEncodeTiled(
            &map, type, sizes.size(), pointer_to(arguments[argument.view.slot] + argument.view.offset),
            sizes.data(), strides.data(), box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
            argument.fetch_bytes == 256 ? CU_TENSOR_MAP_L2_PROMOTION_L2_256B
                                        : CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
            CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
        "describing a matrix to TMA");
}

/// One launch's parameters, on the stack.
class KernelParameters {
 public:
  static constexpr std::size_t kMost = 40;

  KernelParameters(const Launch& launch, const Arguments& arguments) {
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const Argument& argument = launch.arguments[i];
      Storage& storage = storage_[i];
      pointers_[i] = &storage;
      if (const auto* integer = std::get_if<Index>(&argument)) {
        storage.integer = *integer;
      } else if (const auto* matrix = std::get_if<MatrixArgument>(&argument)) {
        const Address address = arguments[matrix->view.slot] + matrix->view.offset;
        storage.matrix = {pointer_to(address), address.table, address.offset, matrix->ld, matrix->stride};
      } else if (const auto* scalar = std::get_if<ScalarArgument>(&argument)) {
        const BoundScalar bound = tw::bind(*scalar, arguments);
        storage.scalar = {bound.value, pointer_to(bound.device), bound.flags};
      } else {
        encode(storage.map, std::get<TensorMapArgument>(argument), arguments);
      }
    }
  }

  void** pointers() { return pointers_.data(); }

 private:
  union Storage {
    Index integer;
    MatrixParameter matrix;
    ScalarParameter scalar;
    CUtensorMap map;
  };
  std::array<Storage, kMost> storage_;
  std::array<void*, kMost> pointers_;
};

class LaunchConfiguration {
 public:
  LaunchConfiguration(const Launch& launch, CUstream stream, bool overlap)
      : config_{static_cast<unsigned>(launch.blocks),
                1,
                1,
                static_cast<unsigned>(launch.threads),
                1,
                1,
                static_cast<unsigned>(launch.shared_bytes),
                stream,
                attributes_.data(),
                0} {
    if (launch.cluster > 1) {
      add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {static_cast<unsigned>(launch.cluster), 1, 1};
    }
    if (launch.cooperative) {
      add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
    } else if (overlap && launch.may_overlap) {
      add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
    }
  }
  LaunchConfiguration(const LaunchConfiguration&) = delete;

  const CUlaunchConfig* get() const { return &config_; }

 private:
  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    CUlaunchAttribute& attribute = attributes_[config_.numAttrs++];
    attribute.id = id;
    return attribute.value;
  }

  std::array<CUlaunchAttribute, 2> attributes_{};
  CUlaunchConfig config_;
};

}  // namespace

CudaKernel::CudaKernel(CUcontext context, const DeviceInfo& device, const KernelSource& source,
                       const Binary& binary)
    : module_(own(context, driver().cuModuleUnload, "loading " + source.file,
                  [&](CUmodule* loaded) { return driver().cuModuleLoadData(loaded, binary.data()); })) {
  const ContextScope scope(context);
  const RelaxedCapture relaxed;
  check(driver().cuModuleGetFunction(&function_, module_.get(), source.entry.c_str()),
        "finding " + source.entry);
  int static_bytes = 0;
  driver().cuFuncGetAttribute(&static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function_);
  check(driver().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    static_cast<int>(device.shared_bytes) - static_bytes),
        "allowing large shared memory");
}

CudaExecutable::CudaExecutable(CUcontext context, const DeviceInfo& device, ScratchPool* scratch,
                               Schedule schedule, std::vector<std::shared_ptr<Kernel>> kernels)
    : context_(context),
      overlaps_launches_(device.sm >= 90),
      scratch_(scratch),
      schedule_(std::move(schedule)),
      kernels_(std::move(kernels)) {
  const ContextScope scope(context_);
  const RelaxedCapture relaxed;
  for (std::size_t i = 0; i < kernels_.size(); ++i) {
    Launch& launch = schedule_.launches[i];
    if (launch.blocks > std::numeric_limits<int>::max() ||
        launch.arguments.size() > KernelParameters::kMost) {
      fail(TW_UNSUPPORTED, "a launch of {} has more blocks or arguments than CUDA takes", launch.kernel.file);
    }
    if (!launch.persistent || launch.cluster == 1) continue;
    // Clusters cannot straddle groups of multiprocessors, so fewer may fit than the count suggests.
    int clusters = 0;
    check(driver().cuOccupancyMaxActiveClusters(&clusters, function(i),
                                                LaunchConfiguration(launch, nullptr, false).get()),
          "counting resident clusters");
    launch.blocks = std::min<Index>(launch.blocks, std::max(clusters, 1) * launch.cluster);
  }
}

CUfunction CudaExecutable::function(std::size_t launch) const {
  return static_cast<const CudaKernel&>(*kernels_[launch]).function();
}

void CudaExecutable::run(const Arguments& arguments, const Submission& submission) const {
  const ContextScope scope(context_);
  auto* const stream = static_cast<CUstream>(submission.stream);
  if (schedule_.scratch_bytes == 0 || arguments[Slot::scratch].present()) return enqueue(arguments, stream);
  Arguments with_scratch = arguments;
  scratch_->lend(stream, schedule_.scratch_bytes, [&](void* memory) {
    with_scratch[Slot::scratch] = {memory};
    enqueue(with_scratch, stream);
  });
}

void CudaExecutable::enqueue(const Arguments& arguments, CUstream stream) const {
  for (std::size_t i = 0; i < kernels_.size(); ++i) {
    const Launch& launch = schedule_.launches[i];
    if (launch.blocks == 0) continue;
    KernelParameters parameters(launch, arguments);
    const LaunchConfiguration configuration(launch, stream, overlaps_launches_);
    const CUresult result =
        driver().cuLaunchKernelEx(configuration.get(), function(i), parameters.pointers(), nullptr);
    if (result == CUDA_SUCCESS) continue;
    // Earlier launches may have written, so this must not read as a shortage that a smaller plan would cure.
    check(result == CUDA_ERROR_OUT_OF_MEMORY ? CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES : result,
          "launching " + launch.kernel.entry);
  }
}

}  // namespace tw::cuda
