// The parameters of every CUDA function, from a table that the build draws out of CUPTI's headers.
#include <cupti.h>

#include <cstddef>
#include <unordered_map>

#include "profile/collect/calls.hpp"
#include "profile/collect/cuda/cupti.hpp"

namespace tw::profile::cuda {
namespace {

struct Parameter {
  const char* function;
  const char* name;
  std::uint16_t offset;
  std::uint16_t size;
  Argument::Form form;
};

// NOLINTBEGIN(bugprone-sizeof-expression)
#define TW_PARAMETER(function, name)                                                     \
  {#function, #name, offsetof(function##_params, name), sizeof(function##_params::name), \
   Argument::form_of<decltype(function##_params::name)>()},
constexpr Parameter kParameters[] = {
#include "cuda_parameters.inc"
};
#undef TW_PARAMETER
// NOLINTEND(bugprone-sizeof-expression)

struct ParameterIndex : std::unordered_map<std::string_view, std::vector<const Parameter*>> {
  ParameterIndex() {
    for (const Parameter& parameter : kParameters) (*this)[parameter.function].push_back(&parameter);
  }
};

}  // namespace

std::string describe_cuda_call(const char* callback_name, const CUpti_CallbackData& call) {
  const auto& index = lasting<ParameterIndex>();
  std::vector<Argument> arguments;
  if (const auto found = index.find(callback_name); found != index.end() && call.functionParams != nullptr) {
    for (const Parameter* parameter : found->second) {
      arguments.push_back({parameter->form, parameter->size,
                           static_cast<const char*>(call.functionParams) + parameter->offset,
                           parameter->name});
    }
  }
  // All but a few functions return a status; those few return text or a structure.
  const std::string_view name = callback_name;
  const bool has_status = call.functionReturnValue != nullptr && !name.starts_with("cudaGetError") &&
                          !name.starts_with("cudaCreateChannelDesc");
  const Argument status{Argument::Form::integer, sizeof(int), call.functionReturnValue};
  return describe_call(arguments, has_status ? &status : nullptr);
}

}  // namespace tw::profile::cuda
