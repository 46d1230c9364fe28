#include "torch_route.hpp"

#include "blas/core/accelerator.hpp"
#include "blas/core/guards.hpp"
#include "blas/core/thread_limit.hpp"
#include "common/call_size.hpp"
#include "common/dropin.hpp"
#include "common/wins.hpp"
#include "engine.hpp"
#include "runtime/profiled_call.hpp"

namespace tw::python {
namespace {

using dropin::Api;
using dropin::Forwarding;
using dropin::Verdict;

/// What `tune -- PROGRAM` has measured, as winners in the store. Their candidate is the kind of device that
/// computed, and both times are of whole calls of PyTorch's operator.
struct StoredWins {
  StoredWins() : records(dropin::stored_winners(dropin::rivalry(Api::pytorch, ""))) {
    for (const WinnerRecord& record : records) by_kind.try_emplace(record.device, record.device, records);
  }

  std::vector<WinnerRecord> records;
  std::map<std::string, dropin::Wins> by_kind;
};

/// PyTorch changes its method at these sizes, and its time jumps by up to a hundredfold. So no win carries
/// across them.
std::string size_class(const Problem& problem) {
  const Index order = problem.op == Op::gesv ? problem.m : std::max(problem.m, problem.n);
  return fmt::format("{} {}", problem.batch > 1 ? "batch" : "one",
                     order <= 32    ? "to 32"
                     : order <= 512 ? "to 512"
                                    : "past 512");
}

/// PyTorch finishes such a call in about the time that the helper takes to answer.
bool is_too_small(const Problem& problem) {
  constexpr double kLeastBytes = 8192;
  return bytes_of(problem) < kLeastBytes;
}

/// Asking the driver takes longer than a small call.
const DeviceInfo& info_of(std::int32_t gpu) {
  thread_local std::map<std::int32_t, DeviceInfo> known;
  if (const auto found = known.find(gpu); found != known.end()) return found->second;
  return known.emplace(gpu, resolve_device(fmt::format("cuda:{}", gpu)).info).first->second;
}

const CallLog& call_log() {
  static const auto* const log = new CallLog;
  return *log;
}

/// Of the parts that this thread's call has run on the host so far.
thread_local std::vector<dropin::RemoteReceipt> receipts;

}  // namespace

bool is_of_interest(std::string_view variant) {
  if (dropin::forwarding() == Forwarding::never) return true;
  if (dropin::forwarding() == Forwarding::always) return dropin::records_host_times();
  const std::string prefix = dropin::rivalry(Api::pytorch, std::string(variant));
  return std::ranges::any_of(dropin::of_this_process<StoredWins>().records, [&](const WinnerRecord& record) {
    return record.device.starts_with(prefix) && record.vendor_us > record.us;
  });
}

Decision decision_after(const std::exception& error) {
  const auto* const ours = dynamic_cast<const Error*>(&error);
  const tw_status status = ours != nullptr ? ours->status() : TW_OUT_OF_MEMORY;
  const std::string_view message = error.what();
  return {status == TW_UNSUPPORTED || status == TW_INVALID_ARGUMENT ? Verdict::unsupported
          : status == TW_NO_DEVICE                                  ? Verdict::no_device
                                                                    : Verdict::failed,
          std::string(message.substr(0, message.find('\n')))};
}

TorchRoute::TorchRoute(const TorchRequest& request)
    : main_(request.steps[request.main].problem()), gpu_(request.gpu) {
  for (const Step& step : std::span(request.steps, request.count)) {
    steps_.push_back(step.problem());
    std::ranges::copy(dropin::parts_of(steps_.back()), std::back_inserter(parts_));
  }
  std::string place;
  if (is_on_host()) {
    dropin::HostSetting setting(nullptr);
    setting.library = name(Api::pytorch);
    setting.threads = threads_ = std::min(request.threads, dropin::allowed_threads());
    place = setting.kind();
  } else {
    place = info_of(gpu_).kind();
    tag_ = dropin::tag_of(info_of(gpu_));
  }
  kind_ = dropin::rivalry(Api::pytorch, fmt::format("{}/{}/{}", request.variant, size_class(main_), place));
  try {
    decision_ = decide(request);
  } catch (const Error& error) {
    decision_ = decision_after(error);
  }
}

Decision TorchRoute::decide(const TorchRequest& request) {
  const Forwarding mode = request.is_forced ? Forwarding::never : dropin::forwarding();
  if (mode == Forwarding::never) return prepare_kernels(true);
  if (is_on_host() && is_too_small(main_)) return {Verdict::too_small};
  if (mode == Forwarding::always) return {Verdict::told_to};

  const auto& by_kind = dropin::of_this_process<StoredWins>().by_kind;
  const auto wins = by_kind.find(kind_);
  const dropin::Judgement judgement = wins != by_kind.end() ? wins->second.judge(main_) : dropin::Judgement{};
  if (judgement.verdict != Verdict::taken) return {judgement.verdict};
  win_ = *judgement.winner;
  return prepare_kernels(request.may_compile);
}

Decision TorchRoute::prepare_kernels(bool may_compile) {
  if (is_on_host()) return {};  // the helper does that
  Handle& handle = engine_for(gpu_).handle();
  for (const Problem& step : steps_) {
    if (!may_compile && !handle.is_compiled(step)) return {Verdict::not_compiled};
    bool compiled = false;
    prepared_.push_back(handle.prepare(step, handle.scratch_limit(step), compiled));
    scratch_bytes_ = std::max(scratch_bytes_, prepared_.back()->scratch_bytes);
  }
  return {};
}

bool TorchRoute::is_recorded() const {
  return decision_.verdict == Verdict::told_to && dropin::records_host_times();
}

std::string TorchRoute::run(std::size_t step, const Operands& operands, void* stream) const {
  const ProfiledCall profiled(steps_.at(step), /*on_host=*/is_on_host());
  if (step == 0) receipts.clear();
  if (is_on_host()) return run_on_host(steps_[step], operands);
  Arguments arguments = operands.on_device();
  // PyTorch gives a batch to cuSOLVER's batched Cholesky, for which a pivot of NaN is no failure.
  arguments.reports_nan = steps_[step].batch == 1;
  prepared_[step]->executable->run(arguments, {.stream = stream, .workspace_bytes = scratch_bytes_});
  return info_of(gpu_).kind();
}

std::string TorchRoute::run_on_host(const Problem& step, const Operands& operands) const {
  std::vector<dropin::RemoteCall> calls;
  for (const Problem& part : dropin::parts_of(step)) calls.push_back({part});
  std::string device;
  dropin::with_offloader(threads_, [&](dropin::Offloader& offloader) {
    device = offloader.device().kind();
    if (win_ && win_->candidate != device)
      fail(TW_UNSUPPORTED, "the win was measured on {}", win_->candidate);
    std::ranges::move(offloader.run_whole(calls, operands.on_host(step), threads_),
                      std::back_inserter(receipts));
  });
  return device;
}

void TorchRoute::note_problems() const {
  if (decision_.verdict == Verdict::too_small) return;
  for (const Problem& part : parts_) dropin::note_problem(Api::pytorch, part, tag_);
}

void TorchRoute::note_taken() const {
  note_problems();
  dropin::count_call(Api::pytorch, Verdict::taken);
  if (win_) dropin::note_saving(win_->vendor_us.value_or(0) - win_->us);
  if (!call_log().enabled()) return;
  for (std::size_t i = 0; i < prepared_.size(); ++i)
    engine_for(gpu_).handle().log(steps_[i], *prepared_[i], false);
  for (std::size_t i = 0; i < receipts.size(); ++i)
    call_log().write(parts_.at(i), receipts[i].kernel, receipts[i].reason, receipts[i].compiled);
}

void TorchRoute::note_forwarded(Verdict verdict, std::string_view detail) const {
  note_problems();
  dropin::count_call(Api::pytorch, verdict, detail);
  if (!call_log().enabled()) return;
  const std::string reason = fmt::format("{}{}{}", name(verdict), detail.empty() ? "" : ": ", detail);
  for (const Problem& part : parts_) call_log().write(part, std::nullopt, reason, false);
}

void TorchRoute::note_time(double us) const { dropin::note_time(main_, kind_, threads_, us); }

}  // namespace tw::python
