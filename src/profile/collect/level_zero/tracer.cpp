// The Level Zero collector: callbacks before and after each call, from the loader's tracing layer.
#include <level_zero/layers/zel_tracing_api.h>
#include <level_zero/layers/zel_tracing_register_cb.h>

#include <cstring>
#include <mutex>
#include <utility>

#include "profile/collect/calls.hpp"
#include "profile/collect/level_zero/commands.hpp"

namespace tw::profile::level_zero {
namespace {

struct Shared {
  std::mutex mutex;
  Commands commands;
};

/// The layer does not trace the calls that a callback makes, so this never nests.
template <class Method, class... Arguments>
void tell(Method method, Arguments&&... arguments) {
  auto& shared = lasting<Shared>();
  const std::lock_guard lock(shared.mutex);
  (shared.commands.*method)(std::forward<Arguments>(arguments)...);
}

template <class Parameters, class... Alternatives>
constexpr bool kIsOneOf = (std::is_same_v<Parameters, Alternatives> || ...);

template <class Parameters>
constexpr bool kLaunches = kIsOneOf<Parameters, ze_command_list_append_launch_kernel_params_t,
                                    ze_command_list_append_launch_cooperative_kernel_params_t,
                                    ze_command_list_append_launch_kernel_indirect_params_t>;

template <class Parameters>
constexpr bool kAppendsWork =
    kLaunches<Parameters> ||
    kIsOneOf<Parameters, ze_command_list_append_memory_copy_params_t,
             ze_command_list_append_memory_copy_region_params_t, ze_command_list_append_memory_fill_params_t>;

std::string name_of(ze_kernel_handle_t kernel) {
  std::size_t size = 0;
  TW_ZE(zeKernelGetName)(kernel, &size, nullptr);
  std::string name(size, '\0');
  TW_ZE(zeKernelGetName)(kernel, &size, name.data());
  name.resize(std::strlen(name.c_str()));
  return name;
}

template <class Parameters>
Command command_of(const Parameters& call) {
  if constexpr (kLaunches<Parameters>) {
    return {Kind::kernel, name_of(*call.phKernel)};
  } else if constexpr (requires { call.pdstRegion; }) {
    const ze_copy_region_t region = *call.pdstRegion != nullptr ? **call.pdstRegion : ze_copy_region_t{};
    return {Kind::transfer, std::string(kAnyCopy),
            std::size_t{region.width} * region.height * std::max(region.depth, 1U)};
  } else {
    return {Kind::transfer, std::string(requires { call.ppattern; } ? kFill : kAnyCopy), *call.psize};
  }
}

template <class Parameters>
void before([[maybe_unused]] Parameters& call) {
  if constexpr (kAppendsWork<Parameters>) {
    tell(&Commands::before_append, *call.phCommandList, command_of(call), *call.phSignalEvent);
  } else if constexpr (kIsOneOf<Parameters, ze_command_queue_execute_command_lists_params_t>) {
    for (std::uint32_t i = 0; *call.pphCommandLists != nullptr && i < *call.pnumCommandLists; ++i)
      tell(&Commands::before_execute, (*call.pphCommandLists)[i]);
  } else if constexpr (kIsOneOf<Parameters, ze_command_list_reset_params_t>) {
    tell(&Commands::clear_list, *call.phCommandList);
  } else if constexpr (kIsOneOf<Parameters, ze_command_list_destroy_params_t>) {
    tell(&Commands::remove_list, *call.phCommandList);
  } else if constexpr (kIsOneOf<Parameters, ze_context_destroy_params_t>) {
    tell(&Commands::remove_context, *call.phContext);
  }
}

template <class Parameters>
void after([[maybe_unused]] Parameters& call, [[maybe_unused]] bool succeeded) {
  constexpr bool kIsImmediate = kIsOneOf<Parameters, ze_command_list_create_immediate_params_t>;
  if constexpr (kAppendsWork<Parameters>) {
    tell(&Commands::after_append, *call.phCommandList, succeeded);
  } else if constexpr (kIsImmediate || kIsOneOf<Parameters, ze_command_list_create_params_t>) {
    if (succeeded)
      tell(&Commands::add_list, **call.pphCommandList, *call.phContext, *call.phDevice, kIsImmediate);
  } else if constexpr (requires { call.ptimeout; } ||
                       kIsOneOf<Parameters, ze_event_query_status_params_t, ze_fence_query_status_params_t>) {
    if (succeeded) tell(&Commands::collect_finished);
  }
}

/// A call's parameter block is a row of pointers to its arguments.
template <class Result, class... Arguments>
void record_traced(const char* name, Result (* /*function*/)(Arguments...), const void* block, Time begin,
                   ze_result_t result) {
  [[maybe_unused]] const auto* next = static_cast<const void* const*>(block);
  const Argument status = Argument::of(result);
  record_call("Level Zero", name, begin, {Argument::of(*static_cast<const Arguments*>(*next++))...}, &status);
}

template <class Function, class Parameters>
void trace(zel_tracer_handle_t tracer, const char* function,
           ze_result_t (*subscribe)(zel_tracer_handle_t, zel_tracer_reg_t,
                                    void (*)(Parameters*, ze_result_t, void*, void**))) {
  static const char* const name = function;
  if (subscribe == nullptr) return;
  subscribe(tracer, ZEL_REGISTER_PROLOGUE,
            [](Parameters* call, ze_result_t /*result*/, void* /*user*/, void** begin) {
              *begin = reinterpret_cast<void*>(now());
              before(*call);
            });
  subscribe(
      tracer, ZEL_REGISTER_EPILOGUE, [](Parameters* call, ze_result_t result, void* /*user*/, void** begin) {
        record_traced(name, static_cast<Function*>(nullptr), call, reinterpret_cast<Time>(*begin), result);
        after(*call, result == ZE_RESULT_SUCCESS);
      });
}

void start_tracing() {
  const zel_tracer_desc_t description = {ZEL_STRUCTURE_TYPE_TRACER_DESC, nullptr, &lasting<Shared>()};
  zel_tracer_handle_t tracer = nullptr;
  if (TW_ZE(zelTracerCreate)(&description, &tracer) != ZE_RESULT_SUCCESS)
    return notice("Level Zero is not profiled: the loader's tracing layer is missing");
#define TW_FUNCTION(stem)    \
  trace<decltype(ze##stem)>( \
      tracer, "ze" #stem,    \
      loader()->find<decltype(zelTracer##stem##RegisterCallback)>("zelTracer" #stem "RegisterCallback"));
#include "level_zero_functions.inc"
#undef TW_FUNCTION
  TW_ZE(zelTracerSetEnabled)(tracer, true);
  if (settings().instructions || settings().disassemble)
    notice("Level Zero kernels have no instruction counts or machine code");
}

}  // namespace

/// Called by the preloaded library after each successful start of Level Zero.
TW_ENTRY_POINT void tw_profile_start_level_zero() {
  static std::once_flag started;
  std::call_once(started, start_tracing);
}

}  // namespace tw::profile::level_zero
