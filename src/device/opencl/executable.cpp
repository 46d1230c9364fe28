#include "device/opencl/executable.hpp"

#include "device/opencl/program.hpp"

namespace tw::opencl {
namespace {

/// The device's copies of a call's offset tables, by slot.
using Tables = std::array<Owned<cl_mem>, kSlotCount>;

/// Sets a kernel's parameters in turn, as `kernels/portable/dialect.h` spells them out.
class ArgumentWriter {
 public:
  ArgumentWriter(cl_kernel kernel, const Arguments& arguments, const Tables& tables)
      : kernel_(kernel), arguments_(arguments), tables_(tables) {}

  void operator()(Index value) { put(&value, sizeof value); }

  void operator()(const MatrixArgument& matrix) {
    put_address(arguments_[matrix.view.slot] + matrix.view.offset);
    put_buffer(tables_[static_cast<std::size_t>(matrix.view.slot)].get());
    (*this)(matrix.ld);
    (*this)(matrix.stride);
  }

  void operator()(const ScalarArgument& scalar) {
    const BoundScalar bound = bind(scalar, arguments_);
    put(bound.value.data(), size_of(scalar.type));
    put_address(bound.device);
    put(&bound.flags, sizeof bound.flags);
  }

  void operator()(const TensorMapArgument& /*map*/) { fail(TW_INTERNAL_ERROR, "OpenCL has no tensor maps"); }

 private:
  void put(const void* value, std::size_t bytes) {
    check(clSetKernelArg(kernel_, position_++, bytes, value), "setting a kernel's argument");
  }
  void put_buffer(void* buffer) { put(&buffer, sizeof buffer); }
  void put_address(const Address& address) {
    put_buffer(address.base);
    (*this)(address.offset);
  }

  cl_kernel kernel_;
  const Arguments& arguments_;
  const Tables& tables_;
  cl_uint position_ = 0;
};

/// The events that the next command waits for.
struct WaitList {
  std::vector<cl_event> events;

  cl_uint size() const { return static_cast<cl_uint>(events.size()); }
  const cl_event* data() const { return events.empty() ? nullptr : events.data(); }
};

class LinkedSchedule final : public Executable {
 public:
  LinkedSchedule(Context context, int grid_dimension, ScratchPool& pool, Schedule schedule,
                 std::vector<std::shared_ptr<Kernel>> kernels)
      : context_(context),
        grid_dimension_(grid_dimension),
        pool_(pool),
        schedule_(std::move(schedule)),
        kernels_(std::move(kernels)) {}

  void run(const Arguments& given, const Submission& submission) const override {
    auto* const queue = checked_queue(submission);
    const bool in_order =
        (query<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
         CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    WaitList waits = checked_wait_list(submission);
    if (schedule_.launches.empty()) return mark(queue, waits, submission.event);

    const Tables tables = upload_tables(given);
    Arguments arguments = given;
    Block scratch;
    if (schedule_.scratch_bytes > 0 && !given[Slot::scratch].present()) {
      scratch = pool_.take(queue, in_order, schedule_.scratch_bytes, waits.events);
      scratch.may_be_held = !waits.events.empty();
      arguments[Slot::scratch] = {scratch.memory.get()};
      if (scratch.last_use) waits.events.push_back(scratch.last_use.get());
    }

    Owned<cl_event> latest;
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      const bool is_last = i + 1 == kernels_.size();
      const bool needs_event = is_last ? scratch.memory || submission.event != nullptr : !in_order;
      cl_event event = nullptr;
      try {
        enqueue(i, arguments, tables, queue, waits, needs_event ? &event : nullptr);
      } catch (const Error& error) {
        if (i == 0) throw;
        throw Error(TW_DEVICE_ERROR, error.what());  // too late to try another plan
      }
      latest.reset(event);
      waits.events.assign(in_order ? 0 : 1, event);
    }

    if (submission.event != nullptr) {
      clRetainEvent(latest.get());
      *submission.event = latest.get();
    }
    if (scratch.memory) {
      scratch.last_use = std::move(latest);
      pool_.give_back(std::move(scratch));
    }
  }

 private:
  cl_command_queue checked_queue(const Submission& submission) const {
    auto* const queue = static_cast<cl_command_queue>(submission.stream);
    require(queue != nullptr, "stream is null, but OpenCL needs a command queue");
    require(query<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) == context_.context,
            "stream is a queue of another context than the handle's");
    require(query<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) == context_.device,
            "stream is a queue of another device than the handle's");
    return queue;
  }

  WaitList checked_wait_list(const Submission& submission) const {
    WaitList waits;
    for (void* given : submission.wait_list) {
      auto* const event = static_cast<cl_event>(given);
      require(
          event != nullptr && query<cl_context>(clGetEventInfo, event, CL_EVENT_CONTEXT) == context_.context,
          "wait_list[{}] is not an event of the handle's context", waits.size());
      waits.events.push_back(event);
    }
    return waits;
  }

  /// A call with nothing to do still takes its place among the caller's events.
  static void mark(cl_command_queue queue, const WaitList& waits, void** event) {
    if (waits.events.empty() && event == nullptr) return;
    cl_event marker = nullptr;
    check(
        clEnqueueMarkerWithWaitList(queue, waits.size(), waits.data(), event != nullptr ? &marker : nullptr),
        "enqueuing a marker");
    if (event != nullptr) *event = marker;
  }

  Tables upload_tables(const Arguments& arguments) const {
    Tables tables;
    for (std::size_t slot = 0; slot < kSlotCount; ++slot) {
      if (const void* table = arguments.slots[slot].table) {
        tables[slot] = create("copying a table of offsets", clCreateBuffer, context_.context,
                              CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, schedule_.batch * sizeof(Index),
                              const_cast<void*>(table));
      }
    }
    return tables;
  }

  void enqueue(std::size_t index, const Arguments& arguments, const Tables& tables, cl_command_queue queue,
               const WaitList& waits, cl_event* event) const {
    const Launch& launch = schedule_.launches[index];
    auto& loaded = static_cast<LoadedKernel&>(*kernels_[index]);
    const std::array<std::size_t, 3> local = {static_cast<std::size_t>(launch.threads), 1, 1};
    std::array<std::size_t, 3> global = local;
    global[grid_dimension_] *= launch.blocks;

    const std::lock_guard lock(loaded.mutex);
    ArgumentWriter writer(loaded.kernel.get(), arguments, tables);
    for (const Argument& argument : launch.arguments) std::visit(writer, argument);
    const cl_int status =
        clEnqueueNDRangeKernel(queue, loaded.kernel.get(), grid_dimension_ + 1, nullptr, global.data(),
                               local.data(), waits.size(), waits.data(), event);
    if (status != CL_SUCCESS) check(status, "launching " + launch.kernel.entry);
  }

  Context context_;
  int grid_dimension_;
  ScratchPool& pool_;
  Schedule schedule_;
  std::vector<std::shared_ptr<Kernel>> kernels_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(Context context, int grid_dimension, ScratchPool& pool,
                                            Schedule schedule, std::vector<std::shared_ptr<Kernel>> kernels) {
  return std::make_unique<LinkedSchedule>(context, grid_dimension, pool, std::move(schedule),
                                          std::move(kernels));
}

}  // namespace tw::opencl
