#include "common/tally.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "problem/error.hpp"

namespace tw::dropin {

/// All zeros is an empty table. An entry is written before a bucket names it, and after that only its count
/// changes, so a process may die at any point.
struct Tally::Table {
  static constexpr std::uint64_t kMagic = 0x31'796c'6c61'7477;  // "wtally1"
  static constexpr std::size_t kBuckets = 2 * kMostProblems;

  struct Entry {
    Problem problem;
    DeviceTag device;
    Api api;
    std::atomic<Index> calls;
  };

  std::uint64_t magic;
  std::atomic<bool> joined;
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
      "the host's BLAS was measured to be faster at this size",
      "not tuned",
      "the vendor's kernel was measured to be as fast",
      "the kernel is not compiled yet",
      "arguments that we do not serve",
      "no usable device",
      "the device failed",
      "TILEWRIGHT_FORWARD is always"};
  return kVerdicts[static_cast<std::size_t>(verdict)];
}

std::shared_ptr<Tally::Table> Tally::map(int file) {
  void* const memory = mmap(nullptr, sizeof(Table), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) return nullptr;
  return {static_cast<Table*>(memory), [](Table* table) { munmap(table, sizeof(Table)); }};
}

Tally Tally::create(const std::string& path) {
  Tally tally;
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  // With its blocks reserved, a disk that fills up later cannot send the program a SIGBUS.
  if (file >= 0 && (errno = posix_fallocate(file, 0, sizeof(Table))) == 0) tally.table_ = map(file);
  const int cause = errno;
  if (file >= 0) close(file);
  if (!tally) fail(TW_STORE_ERROR, "cannot make {}: {}", path, std::strerror(cause));
  tally.table_->magic = Table::kMagic;
  return tally;
}

Tally Tally::join(const char* path) {
  Tally tally;
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return tally;
  struct stat status {};
  if (fstat(file, &status) == 0 && status.st_size == sizeof(Table)) tally.table_ = map(file);
  close(file);
  if (!tally || tally.table_->magic != Table::kMagic) return {};
  tally.table_->joined = true;
  return tally;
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

bool Tally::was_joined() const { return table_->joined; }

}  // namespace tw::dropin
