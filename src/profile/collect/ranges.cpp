#include "profile/collect/ranges.hpp"

#include <algorithm>

namespace tw::profile {
namespace {

struct OpenRange {
  const void* domain;
  std::string name;
  Time begin;
  std::shared_ptr<const Scope> scope;
  OpenRange* outer;
};

// A bare pointer, since a thread's objects are destroyed before the static destructors that may still call
// us.
thread_local OpenRange* innermost = nullptr;
thread_local int matrix_call_depth = 0;
thread_local bool matrix_call_is_on_host = false;
constexpr char kMatrixDomain = 0;

void open_range(const void* domain, std::string name, const std::string& matrix_call) {
  auto scope = std::make_shared<Scope>();
  if (innermost != nullptr) scope->ranges = innermost->scope->ranges;
  if (domain != &kMatrixDomain)
    scope->ranges.append(scope->ranges.empty() ? 0 : 1, kRangeSeparator).append(name);
  scope->matrix_call = matrix_call;
  // The vendor's libraries open ranges of their own inside a matrix call, which must still count as one.
  const bool in_matrix_call = domain != &kMatrixDomain && matrix_call_depth > 0;
  innermost =
      new OpenRange{domain, std::move(name), now(), in_matrix_call ? innermost->scope : scope, innermost};
}

std::unique_ptr<OpenRange> close_range(const void* domain) {
  OpenRange** link = &innermost;
  while (*link != nullptr && (*link)->domain != domain) link = &(*link)->outer;
  std::unique_ptr<OpenRange> closed(*link);
  if (closed) *link = closed->outer;
  return closed;
}

int depth_in(const void* domain) {
  int depth = 0;
  for (const OpenRange* range = innermost; range != nullptr; range = range->outer)
    depth += range->domain == domain;
  return depth;
}

}  // namespace

Origin Origin::here() { return {this_thread(), now(), innermost != nullptr ? innermost->scope : nullptr}; }

void record_device_work(Record work, const Origin& origin) {
  work.event.thread = origin.thread;
  work.event.launched = origin.time;
  if (origin.scope) work.ranges = origin.scope->ranges;
  record(work);
  if (!origin.scope || origin.scope->matrix_call.empty()) return;
  work.event.kind = Kind::matrix_work;
  work.event.amount = origin.scope->has_worked.exchange(true) ? 0 : 1;
  record({work.event, origin.scope->matrix_call});
}

int push_range(const void* domain, std::string_view name) {
  std::string text(name.empty() ? "(unnamed)" : name);
  std::ranges::replace(text, kRangeSeparator, ' ');
  open_range(domain, std::move(text), "");
  return depth_in(domain) - 1;
}

int pop_range(const void* domain) {
  const std::unique_ptr<OpenRange> range = close_range(domain);
  if (!range) return -1;
  record({since(Kind::range, range->begin), range->name});
  return depth_in(domain);
}

/// Called by ProfiledCall. Where calls nest, the outermost one is the program's.
TW_ENTRY_POINT void tw_profile_enter_matrix_call(const char* key, bool on_host) {
  if (matrix_call_depth++ > 0) return;
  matrix_call_is_on_host = on_host;
  open_range(&kMatrixDomain, key, on_host ? "" : key);
}

TW_ENTRY_POINT void tw_profile_leave_matrix_call() {
  if (--matrix_call_depth > 0) return;
  const std::unique_ptr<OpenRange> call = close_range(&kMatrixDomain);
  Event event = since(Kind::matrix_call, call->begin);
  record({event, call->name});
  event.kind = Kind::matrix_work;
  event.amount = 1;
  if (matrix_call_is_on_host) record({event, call->name});
}

}  // namespace tw::profile
