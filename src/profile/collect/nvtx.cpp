// NVTX ranges. Each library that uses NVTX opens NVTX_INJECTION64_PATH and hands over its function table.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <set>

#include "profile/collect/ranges.hpp"

namespace tw::profile {
namespace {

struct NvtxState {
  struct Started {
    std::string name;
    Time begin;
  };

  std::mutex mutex;
  std::set<std::string> strings;  ///< A handle to a registered string or a domain points at one of these.
  std::map<nvtxRangeId_t, Started> started;
  nvtxRangeId_t last_id = 0;
};

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string text_of(const wchar_t* wide) {
  const std::size_t size = wide != nullptr ? std::wcstombs(nullptr, wide, 0) : 0;
  if (size == 0 || size == static_cast<std::size_t>(-1)) return "";
  std::string text(size, '\0');
  std::wcstombs(text.data(), wide, size);
  return text;
}

std::string text_of(const nvtxEventAttributes_t* attributes) {
  switch (attributes != nullptr ? attributes->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return text_of(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return text_of(attributes->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return text_of(reinterpret_cast<const char*>(attributes->message.registered));
    default:
      return "";
  }
}

template <class Text>
const char* nvtx_register(Text text) {
  auto& state = lasting<NvtxState>();
  const std::lock_guard lock(state.mutex);
  return state.strings.insert(text_of(text)).first->c_str();
}

template <class Text>
const char* nvtx_register_in(const void* /*domain*/, Text text) {
  return nvtx_register(text);
}

template <class Text>
int nvtx_push(Text text) {
  return push_range(nullptr, text_of(text));
}

template <class Text>
nvtxRangeId_t nvtx_start(Text text) {
  auto& state = lasting<NvtxState>();
  const std::lock_guard lock(state.mutex);
  state.started[++state.last_id] = {text_of(text), now()};
  return state.last_id;
}

void nvtx_end(nvtxRangeId_t id) {
  auto& state = lasting<NvtxState>();
  const std::lock_guard lock(state.mutex);
  if (const auto range = state.started.extract(id))
    record({since(Kind::free_range, range.mapped().begin), range.mapped().name});
}

class NvtxTable {
 public:
  NvtxTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &slots_, &size_) == 0) size_ = 0;
  }

  template <class Function>
  void set(unsigned slot, Function* function) {
    if (slot < size_ && slots_[slot] != nullptr)
      *slots_[slot] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable slots_ = nullptr;
  unsigned size_ = 0;
};

}  // namespace

TW_ENTRY_POINT int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t export_table) {
  using Attributes = const nvtxEventAttributes_t*;
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;

  NvtxTable plain(*callbacks, NVTX_CB_MODULE_CORE);
  plain.set(NVTX_CBID_CORE_RangePushA, nvtx_push<const char*>);
  plain.set(NVTX_CBID_CORE_RangePushW, nvtx_push<const wchar_t*>);
  plain.set(NVTX_CBID_CORE_RangePushEx, nvtx_push<Attributes>);
  plain.set(
      NVTX_CBID_CORE_RangePop, +[] { return pop_range(nullptr); });
  plain.set(NVTX_CBID_CORE_RangeStartA, nvtx_start<const char*>);
  plain.set(NVTX_CBID_CORE_RangeStartW, nvtx_start<const wchar_t*>);
  plain.set(NVTX_CBID_CORE_RangeStartEx, nvtx_start<Attributes>);
  plain.set(NVTX_CBID_CORE_RangeEnd, nvtx_end);

  NvtxTable domains(*callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainCreateA, nvtx_register<const char*>);
  domains.set(NVTX_CBID_CORE2_DomainCreateW, nvtx_register<const wchar_t*>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, nvtx_register_in<const char*>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, nvtx_register_in<const wchar_t*>);
  domains.set(
      NVTX_CBID_CORE2_DomainRangePushEx,
      +[](const void* domain, Attributes attributes) { return push_range(domain, text_of(attributes)); });
  domains.set(NVTX_CBID_CORE2_DomainRangePop, pop_range);
  domains.set(
      NVTX_CBID_CORE2_DomainRangeStartEx,
      +[](const void* /*domain*/, Attributes attributes) { return nvtx_start(attributes); });
  domains.set(
      NVTX_CBID_CORE2_DomainRangeEnd, +[](const void* /*domain*/, nvtxRangeId_t id) { nvtx_end(id); });
  return 1;
}

}  // namespace tw::profile
