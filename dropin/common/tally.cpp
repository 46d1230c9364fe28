#include "common/tally.hpp"

#include <sys/shm.h>
#include <sys/stat.h>

#include <atomic>
#include <cstring>

#include "problem/error.hpp"

namespace tw::dropin {

/// All zeros is an empty table. An entry is written before a bucket names it, and after that only its count
/// changes, so a process may die at any point.
struct Tally::Table {
  static constexpr std::size_t kBuckets = 2 * kMostProblems;

  struct Entry {
    Problem problem;
    DeviceTag device;
    Api api;
    std::atomic<Index> calls;
  };

  TallyHead head;
  std::atomic<Index> claimed;
  std::atomic<Index> overflowed;
  std::atomic<Index> calls[kApiCount][kVerdictCount];
  std::atomic<std::uint32_t> buckets[kBuckets];  ///< An entry's number, from 1.
  Entry entries[kMostProblems];
};
static_assert(std::atomic<Index>::is_always_lock_free);

std::string_view name(Api api) {
  constexpr std::array<std::string_view, kApiCount> kApis = {"BLAS", "cuBLAS", "clBLAS", "CLBlast", "Python"};
  return kApis[static_cast<std::size_t>(api)];
}

std::string_view name(Verdict verdict) {
  constexpr std::array<std::string_view, kVerdictCount> kVerdicts = {
      "taken",
      "too small to repay the transfer",
      "the host's BLAS was measured to be as fast, copies and start included",
      "not tuned",
      "the vendor's kernel was measured to be as fast",
      "the kernel is not compiled yet",
      "arguments that we do not serve",
      "no usable device",
      "the device failed",
      "TILEWRIGHT_FORWARD is always",
      "another rounding mode, flush to zero or a trap is on",
      "the result is not finite, so the host's BLAS raises the exception flags"};
  return kVerdicts[static_cast<std::size_t>(verdict)];
}

/// A System V segment, because a limit on the size of files or a full disk does not bear on it.
Tally Tally::create() {
  const int segment = shmget(IPC_PRIVATE, sizeof(Table), S_IRUSR | S_IWUSR);
  void* const memory = segment >= 0 ? shmat(segment, nullptr, 0) : nullptr;
  const int cause = errno;
  shmctl(segment, IPC_RMID, nullptr);  // Linux lets others attach it all the same
  if (segment < 0 || reinterpret_cast<std::intptr_t>(memory) == -1)
    fail(TW_OUT_OF_MEMORY, "cannot make shared memory to count calls in: {}", std::strerror(cause));
  Tally tally;
  tally.table_ = {static_cast<Table*>(memory), shmdt};
  tally.table_->head.magic = TallyHead::kMagic;
  tally.table_->head.bytes = sizeof(Table);
  tally.id_ = std::to_string(segment);
  return tally;
}

Tally Tally::join(const char* id) {
  TallyHead* const head = TallyHead::join(id);
  if (head == nullptr) return {};
  Tally tally;
  tally.table_ = {reinterpret_cast<Table*>(head), shmdt};
  tally.id_ = id;
  return head->bytes == sizeof(Table) ? tally : Tally();
}

void Tally::count_call(Api api, Verdict verdict) const {
  if (table_) ++table_->calls[static_cast<int>(api)][static_cast<int>(verdict)];
}

void Tally::count_problem(Api api, DeviceTag device, const Problem& problem) const {
  if (!table_) return;
  Index own = 0;
  for (std::size_t place = ProblemHash{}(problem);; ++place) {
    std::atomic<std::uint32_t>& bucket = table_->buckets[place % Table::kBuckets];
    std::uint32_t number = bucket;
    if (number == 0) {
      if (own == 0) own = ++table_->claimed;
      if (own > kMostProblems) break;
      Table::Entry& entry = table_->entries[own - 1];
      entry.problem = problem;
      entry.device = device;
      entry.api = api;
      if (bucket.compare_exchange_strong(number, own)) number = own;
    }
    Table::Entry& entry = table_->entries[number - 1];
    if (entry.problem == problem && entry.device == device && entry.api == api) {
      ++entry.calls;
      return;
    }
  }
  ++table_->overflowed;
}

Index Tally::calls(Api api, Verdict verdict) const {
  return table_->calls[static_cast<int>(api)][static_cast<int>(verdict)];
}

std::vector<TalliedProblem> Tally::problems() const {
  std::vector<TalliedProblem> found;
  for (Index i = 0; i < std::min(table_->claimed.load(), kMostProblems); ++i) {
    const Table::Entry& entry = table_->entries[i];
    // An entry with no calls lost a race to an equal one.
    if (const Index calls = entry.calls) found.push_back({entry.problem, entry.device, entry.api, calls});
  }
  return found;
}

Index Tally::overflowed_calls() const { return table_->overflowed; }

bool Tally::was_joined() const { return table_->head.joined; }

}  // namespace tw::dropin
