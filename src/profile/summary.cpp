#include "profile/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "problem/columns.hpp"
#include "problem/text.hpp"
#include "profile/symbols.hpp"

namespace tw::profile {
namespace {

constexpr std::size_t kMostNameBytes = 16 * kMiB;
constexpr std::size_t kMostNotices = 100;

double microseconds(double nanoseconds) { return nanoseconds / 1000; }
Cell ratio(double part, double whole) { return whole > 0 ? Cell(part / whole) : Cell(); }
Cell whole(double number) { return static_cast<std::int64_t>(number); }

template <class Table>
Summary::Totals totals_in(const Table& table, const Summary::Key& key) {
  const auto found = table.find(key);
  return found != table.end() ? found->second : Summary::Totals{};
}

template <class Table>
std::vector<const typename Table::value_type*> largest_first(const Table& table) {
  std::vector<const typename Table::value_type*> entries;
  entries.reserve(table.size());
  for (const auto& entry : table) entries.push_back(&entry);
  std::stable_sort(entries.begin(), entries.end(),
                   [](auto* a, auto* b) { return a->second.sum > b->second.sum; });
  return entries;
}

}  // namespace

void Summary::Totals::add(double value) {
  ++count;
  sum += value;
  least = std::min(least, value);
  most = std::max(most, value);
}

void Summary::Totals::merge(const Totals& other) {
  count += other.count;
  sum += other.sum;
  least = std::min(least, other.least);
  most = std::max(most, other.most);
  amount += other.amount;
}

Summary::Totals& Summary::totals(Table& table, std::string_view name, std::string_view place) {
  if (const auto found = table.find(KeyOrder::View(name, place)); found != table.end()) return found->second;
  name_bytes_ += name.size() + place.size() + sizeof(Table::value_type);
  // Each table keeps some room of its own, so that a flood of ranges does not hide the kernels.
  if (name_bytes_ < kMostNameBytes || table.size() < 1000) return table[Key(name, place)];
  return table[Key("(others)", "")];
}

void Summary::add_device_work(const Record& record) {
  const Event& event = record.event;
  const auto duration = static_cast<double>(event.end - event.begin);
  Totals& work = totals(tables_[event.kind], record.name, "");
  work.add(duration);
  work.amount += event.amount;
  work.largest_amount = std::max(work.largest_amount, event.amount);
  if (event.queued != 0) {
    const Time submitted = std::max(event.queued, std::min(event.submitted, event.begin));
    work.queued += static_cast<double>(submitted - event.queued);
    work.submitted += static_cast<double>(std::max<Time>(event.begin - submitted, 0));
  }

  const std::vector<std::string_view> ranges = split(record.ranges, kRangeSeparator);
  for (const std::string_view name : std::set(ranges.begin(), ranges.end())) {
    Totals& inside = totals(work_in_ranges_, name, "");
    inside.add(duration);
    inside.amount += event.kind == Kind::kernel ? 1 : 0;
  }
}

void Summary::add(const Record& record) {
  const Event& event = record.event;
  switch (event.kind) {
    case Kind::kernel:
    case Kind::transfer:
      return add_device_work(record);
    case Kind::metric:
    case Kind::instructions:
    case Kind::sample:
      return totals(tables_[event.kind], record.name, record.place).add(event.amount);
    case Kind::notice:
      if (notices_.size() < kMostNotices) notices_.emplace(record.name);
      return;
    case Kind::process:
    case Kind::region_work:
      return;
    default:
      Totals& timed = totals(tables_[event.kind == Kind::free_range ? Kind::range : event.kind], record.name,
                             record.place);
      timed.add(static_cast<double>(event.end - event.begin));
      timed.amount += event.amount;
  }
}

const Summary::Table& Summary::table(Kind kind) const {
  static const Table none;
  return has(kind) ? tables_.at(kind) : none;
}

/// Inlining and unrolling give one region of the source several addresses.
Summary::Table Summary::by_source_line(Kind kind) const {
  Table merged;
  for (const auto& [key, each] : table(kind)) merged[{describe_site(key.second, key.first), ""}].merge(each);
  return merged;
}

Section Summary::timings(const Table& table, Section section, const RowEnd& row_end) {
  section.columns.insert(section.columns.begin(),
                         {"calls", "total_us", "percent", "mean_us", "least_us", "most_us"});
  double sum = 0;
  std::int64_t count = 0;
  for (const auto& [key, each] : table) {
    sum += each.sum;
    count += each.count;
  }
  section.title += fmt::format(": {} in {:.3f} ms", count, sum / 1e6);
  for (const auto* entry : largest_first(table)) {
    const Totals& each = entry->second;
    std::vector<Cell> row = {each.count,
                             microseconds(each.sum),
                             ratio(100 * each.sum, sum),
                             microseconds(each.sum / static_cast<double>(each.count)),
                             microseconds(each.least),
                             microseconds(each.most)};
    for (Cell& cell : row_end(entry->first, each)) row.push_back(std::move(cell));
    section.rows.push_back(std::move(row));
  }
  return section;
}

Section Summary::readings(Kind kind, Section section) const {
  section.ranked = false;
  section.columns.insert(section.columns.begin(), {"count", "mean", "least", "most"});
  for (const auto& [key, each] : table(kind)) {
    section.rows.push_back({each.count, each.sum / static_cast<double>(each.count), each.least, each.most,
                            key.second, demangled(key.first)});
  }
  return section;
}

Section Summary::matrix_calls() const {
  struct Row {
    std::vector<Cell> columns;
    Index calls = 0;
    double flops = 0;  ///< Of the calls that were timed: not, for one, of those captured into a graph.
    double sum = 0;
  };
  // Problems that differ only in layout or epilogue share a row.
  std::map<std::string, Row> rows;
  for (const auto& [key, calls] : table(Kind::matrix_call)) {
    const std::optional<Problem> problem = problem_named(key.first);
    if (!problem) continue;
    std::vector<Column> columns = to_columns(*problem);
    columns.resize(kMainColumns);
    std::string name;
    for (const Column& column : columns) name += column.text() + ' ';
    Row& row = rows[name];
    row.columns.clear();
    for (const Column& column : columns) {
      const Index* const number = std::get_if<Index>(&column.value);
      row.columns.push_back(number != nullptr       ? Cell(*number)
                            : column.text().empty() ? Cell()
                                                    : Cell(column.text()));
    }
    const Totals work = totals_in(table(Kind::matrix_work), key);
    row.calls += calls.count;
    row.flops += work.amount * flops_of(*problem);
    row.sum += work.sum;
  }

  Section section{"matrix_calls", "Matrix calls", {"calls", "total_us", "gflop_s"}};
  for (const std::string_view name : column_names().first(kMainColumns)) section.columns.emplace_back(name);
  for (const auto* entry : largest_first(rows)) {
    const Row& row = entry->second;
    section.rows.push_back(
        {row.calls, row.sum > 0 ? Cell(microseconds(row.sum)) : Cell(), ratio(row.flops, row.sum)});
    section.rows.back().insert(section.rows.back().end(), row.columns.begin(), row.columns.end());
  }
  return section;
}

std::vector<Section> Summary::sections() const {
  using Cells = std::vector<Cell>;
  const auto kernel = [](const Key& key, const Totals& each) -> Cells {
    return {microseconds(each.queued), microseconds(each.submitted), demangled(key.first)};
  };
  const auto transfer = [](const Key& key, const Totals& each) -> Cells {
    return {microseconds(each.queued), microseconds(each.submitted), whole(each.amount),
            ratio(each.amount, each.sum), key.first};
  };
  const auto call = [](const Key& key, const Totals& /*each*/) -> Cells { return {key.second, key.first}; };
  const Table loads = by_source_line(Kind::region_load);
  const auto region = [&](const Key& key, const Totals& each) -> Cells {
    const Totals load = totals_in(loads, key);
    return {each.amount / static_cast<double>(each.count), ratio(100 * (load.sum - load.amount), load.sum),
            key.first};
  };
  const auto target = [](const Key& key, const Totals& /*each*/) -> Cells { return {key.first}; };
  const auto range = [&](const Key& key, const Totals& /*each*/) -> Cells {
    const Totals work = totals_in(work_in_ranges_, key);
    return {whole(work.amount), microseconds(work.sum), key.first};
  };
  return {
      timings(table(Kind::kernel), {"kernels", "Kernels", {"queued_us", "submitted_us", "name"}}, kernel),
      timings(table(Kind::transfer),
              {"transfers", "Transfers", {"queued_us", "submitted_us", "bytes", "gb_s", "name"}}, transfer),
      timings(table(Kind::call), {"host_calls", "Host API calls", {"api", "name"}}, call),
      timings(by_source_line(Kind::region),
              {"openmp_regions", "OpenMP regions", {"threads", "imbalance_percent", "name"}}, region),
      timings(by_source_line(Kind::target_region), {"target_regions", "OpenMP target regions", {"name"}},
              target),
      timings(table(Kind::range), {"ranges", "Ranges", {"kernels", "device_us", "name"}}, range),
      readings(Kind::metric, {"metrics", "Counters, for one run of a kernel", {"metric", "kernel"}}),
      readings(Kind::instructions,
               {"instructions", "Instructions, for one run of a kernel", {"class", "kernel"}}),
      readings(Kind::sample, {"samples", "Samples", {"device", "name"}}),
      matrix_calls()};
}

double Summary::total_us(Kind kind) const {
  double sum = 0;
  for (const auto& [key, each] : table(kind)) sum += each.sum;
  return microseconds(sum);
}

LaunchedKernels Summary::kernels() const {
  LaunchedKernels kernels;
  for (const auto& [key, each] : table(Kind::kernel))
    kernels[key.first] = static_cast<std::int64_t>(each.largest_amount);
  return kernels;
}

}  // namespace tw::profile
