#include "common/tally.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <map>

#include "common/shared_memory.hpp"

namespace tw::dropin {
namespace {

std::size_t cause_id(Api api, Verdict verdict, std::string_view cause) {
  const std::size_t group = static_cast<std::size_t>(api) * kVerdictCount + static_cast<std::size_t>(verdict);
  return (std::hash<std::string_view>{}(cause) + group * 2) | 1;
}

std::optional<Uplo> triangle_of(Index form) {
  return form == 0 ? std::nullopt : std::optional(form == 1 ? Uplo::lower : Uplo::upper);
}

}  // namespace

/// All zeros is an empty table. An entry is written before a bucket names it, and after that only its atomics
/// change, so a process may die at any point.
struct Tally::Table {
  static constexpr std::size_t kBuckets = 2 * kMostProblems;
  static constexpr Index kMostLinks = Index{1} << 18;
  static constexpr Index kCounters = Index{1} << 15;
  static constexpr Index kUnreadCounters = Triangles::kPairs;  ///< The first.

  struct Entry {
    Problem problem;
    DeviceTag device;
    Api api;
    std::atomic<Index> calls;
    std::atomic<double> device_us;
    std::atomic<Index> graph_scratch;
  };

  struct Cause {
    std::atomic<std::size_t> id;  ///< From `cause_id`, or 0 for a free place.
    std::atomic<Index> calls;
    char text[160];
  };

  /// What a GPU counter is about.
  struct Link {
    std::atomic<std::uint32_t> entry;  ///< Its number, which is written last.
    std::uint32_t counter;
    bool is_of_triangles;
  };

  struct Library {
    std::atomic<bool> is_claimed;
    char file[PATH_MAX];
  };

  TallyHead head;
  Library libraries[kApiCount];
  std::atomic<Index> claimed;
  std::atomic<Index> overflowed;
  std::atomic<Index> saved_ns;
  std::atomic<bool> allows_shortcuts;
  std::atomic<bool> has_shortcuts;
  std::atomic<Index> calls[kApiCount][kVerdictCount];
  Cause causes[48];
  std::atomic<std::uint32_t> buckets[kBuckets];  ///< An entry's number, from 1.
  Entry entries[kMostProblems];
  std::atomic<Index> claimed_links;
  Link links[kMostLinks];
  std::atomic<Index> claimed_counters;
  alignas(4096) Index counters[kCounters];

  /// Null once the table is full.
  Entry* find_or_add(Api api, DeviceTag device, const Problem& problem) {
    Index own = 0;
    for (std::size_t place = ProblemHash{}(problem);; ++place) {
      std::atomic<std::uint32_t>& bucket = buckets[place % kBuckets];
      std::uint32_t number = bucket;
      if (number == 0) {
        if (own == 0) own = ++claimed;
        if (own > kMostProblems) return nullptr;
        Entry& entry = entries[own - 1];
        entry.problem = problem;
        entry.device = device;
        entry.api = api;
        if (bucket.compare_exchange_strong(number, own)) number = own;
      }
      Entry& entry = entries[number - 1];
      if (entry.problem == problem && entry.device == device && entry.api == api) return &entry;
    }
  }

  void link(const Entry* entry, Index counter, bool is_of_triangles) {
    if (entry == nullptr || counter < kUnreadCounters) return;
    const Index place = claimed_links++;
    if (place >= kMostLinks) return;
    links[place].counter = counter;
    links[place].is_of_triangles = is_of_triangles;
    links[place].entry = entry - entries + 1;
  }
};
static_assert(std::atomic<Index>::is_always_lock_free);

std::string_view name(Api api) {
  constexpr std::array<std::string_view, kApiCount> kApis = {"BLAS",   "cuBLAS",   "clBLAS", "CLBlast",
                                                             "Python", "cuSOLVER", "PyTorch"};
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
      "an input or the result is not finite, so the host's BLAS raises the exception flags",
      "failed, since it cannot be batch-invariant"};
  return kVerdicts[static_cast<std::size_t>(verdict)];
}

Tally Tally::create() {
  const auto memory = std::make_shared<SharedMemory>(SharedMemory::create(sizeof(Table)));
  Tally tally;
  tally.table_ = {memory, &memory->as<Table>()};
  tally.table_->head.magic = TallyHead::kMagic;
  tally.table_->head.bytes = sizeof(Table);
  tally.id_ = std::to_string(memory->id());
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

void Tally::count_call(Api api, Verdict verdict, std::string_view cause) const {
  if (!table_) return;
  ++table_->calls[static_cast<int>(api)][static_cast<int>(verdict)];
  if (cause.empty()) return;
  cause = cause.substr(0, std::min(cause.find('\n'), sizeof(Table::Cause::text) - 1));
  const std::size_t id = cause_id(api, verdict, cause);
  for (Table::Cause& entry : table_->causes) {
    std::size_t found = entry.id;
    if (found == 0 && entry.id.compare_exchange_strong(found, id)) cause.copy(entry.text, cause.size());
    if (found != 0 && found != id) continue;
    ++entry.calls;
    return;
  }
}

void Tally::count_problem(Api api, DeviceTag device, const Problem& problem) const {
  if (!table_) return;
  Table::Entry* const entry = table_->find_or_add(api, device, problem);
  ++(entry != nullptr ? entry->calls : table_->overflowed);
}

void Tally::set_device_time(Api api, DeviceTag device, const Problem& problem, double us) const {
  if (Table::Entry* const entry = table_ ? table_->find_or_add(api, device, problem) : nullptr)
    entry->device_us = us;
}

void Tally::set_graph_scratch(Api api, DeviceTag device, const Problem& problem, Index bytes) const {
  if (Table::Entry* const entry = table_ ? table_->find_or_add(api, device, problem) : nullptr)
    entry->graph_scratch = bytes;
}

std::span<Index> Tally::gpu_counters() const { return table_->counters; }

Index Tally::new_gpu_counters(Index count) const {
  const Index first = Table::kUnreadCounters + table_->claimed_counters.fetch_add(count);
  return first + count <= Table::kCounters ? first : 0;
}

void Tally::add_replays(Api api, DeviceTag device, const Problem& problem, Index counter) const {
  table_->link(table_->find_or_add(api, device, problem), counter, /*is_of_triangles=*/false);
}

void Tally::add_triangles(Api api, DeviceTag device, const Problem& problem, Index first) const {
  table_->link(table_->find_or_add(api, device, problem), first, /*is_of_triangles=*/true);
}

void Tally::count_saving(double us) const {
  if (table_) table_->saved_ns += static_cast<Index>(us * 1e3);
}

void Tally::allow_shortcuts() const { table_->allows_shortcuts = true; }

bool Tally::allows_shortcuts() const { return table_ && table_->allows_shortcuts; }

void Tally::note_shortcut() const {
  if (table_) table_->has_shortcuts = true;
}

void Tally::name_library(Api api, const char* file) const {
  if (!table_) return;
  Table::Library& library = table_->libraries[static_cast<int>(api)];
  if (library.is_claimed || library.is_claimed.exchange(true)) return;
  if (realpath(file, library.file) == nullptr) library.file[0] = '\0';
}

std::string Tally::library(Api api) const { return table_->libraries[static_cast<int>(api)].file; }

Index Tally::calls(Api api, Verdict verdict) const {
  return table_->calls[static_cast<int>(api)][static_cast<int>(verdict)];
}

std::vector<TalliedCalls> Tally::calls_by_cause() const {
  std::vector<TalliedCalls> groups;
  for (std::size_t i = 0; i < kApiCount * kVerdictCount; ++i) {
    const auto api = static_cast<Api>(i / kVerdictCount);
    const auto verdict = static_cast<Verdict>(i % kVerdictCount);
    Index rest = calls(api, verdict);
    for (const Table::Cause& cause : table_->causes) {
      if (cause.calls == 0 || cause.id != cause_id(api, verdict, cause.text)) continue;
      groups.push_back({api, verdict, cause.text, cause.calls});
      rest -= groups.back().calls;
    }
    if (rest > 0) groups.push_back({api, verdict, "", rest});
  }
  return groups;
}

std::vector<TalliedProblem> Tally::problems() const {
  std::vector<TalliedProblem> found;
  for (Index i = 0; i < std::min(table_->claimed.load(), kMostProblems); ++i) {
    const Table::Entry& entry = table_->entries[i];
    found.push_back(
        {entry.problem, entry.device, entry.api, entry.calls, entry.device_us, entry.graph_scratch});
  }
  std::map<std::pair<std::size_t, Index>, Index> calls_by_pair;
  for (const Table::Link& link :
       std::span(table_->links).first(std::min(table_->claimed_links.load(), Table::kMostLinks))) {
    if (link.entry == 0 || link.entry > found.size()) continue;
    TalliedProblem& tallied = found[link.entry - 1];
    const Index* const counts = &table_->counters[link.counter];
    if (link.is_of_triangles) {
      for (Index pair = 1; pair < Triangles::kPairs; ++pair) {
        const Index calls = calls_by_pair[{link.entry, pair}] += counts[pair];
        if (calls > tallied.triangles.calls)
          tallied.triangles = {triangle_of(pair / 3), triangle_of(pair % 3), calls};
      }
    } else if (*counts > 0) {
      tallied.replays += *counts;
      tallied.calls += *counts - 1;  // it was counted once as it was captured
    }
  }
  // An entry with no calls lost a race to an equal one.
  std::erase_if(found, [](const TalliedProblem& tallied) { return tallied.calls == 0; });
  return found;
}

double Tally::saved_us() const { return static_cast<double>(table_->saved_ns) / 1e3; }

Index Tally::overflowed_calls() const { return table_->overflowed; }

bool Tally::has_shortcuts() const { return table_->has_shortcuts; }

bool Tally::was_joined() const { return table_->head.joined; }

}  // namespace tw::dropin
