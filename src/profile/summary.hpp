#pragma once

#include <limits>
#include <map>
#include <set>

#include "profile/disassembly.hpp"
#include "profile/record.hpp"
#include "profile/section.hpp"

namespace tw::profile {

/// Totals of records by name. Memory depends on the number of names, which is capped, and not of records.
class Summary {
 public:
  struct Totals {
    void add(double value);
    void merge(const Totals& other);

    std::int64_t count = 0;
    double sum = 0;  ///< Of nanoseconds, or of a counter's values.
    double least = std::numeric_limits<double>::infinity();
    double most = -std::numeric_limits<double>::infinity();
    double amount = 0;
    double largest_amount = 0;
    double queued = 0;
    double submitted = 0;
  };
  /// Name and place.
  using Key = std::pair<std::string, std::string>;

  void add(const Record& record);

  std::vector<Section> sections() const;
  LaunchedKernels kernels() const;
  /// The time in all records of a kind, summed over threads and streams.
  double total_us(Kind kind) const;
  const std::set<std::string>& notices() const { return notices_; }
  bool has(Kind kind) const { return tables_.contains(kind); }

 private:
  struct KeyOrder {
    using is_transparent = void;
    using View = std::pair<std::string_view, std::string_view>;
    bool operator()(const View& left, const View& right) const { return left < right; }
  };
  using Table = std::map<Key, Totals, KeyOrder>;
  using RowEnd = std::function<std::vector<Cell>(const Key&, const Totals&)>;

  Totals& totals(Table& table, std::string_view name, std::string_view place);
  void add_device_work(const Record& record);
  const Table& table(Kind kind) const;
  Table by_source_line(Kind kind) const;
  static Section timings(const Table& table, Section section, const RowEnd& row_end);
  Section readings(Kind kind, Section section) const;
  Section matrix_calls() const;

  std::map<Kind, Table> tables_;
  Table work_in_ranges_;  ///< `amount` counts the kernels.
  std::size_t name_bytes_ = 0;
  std::set<std::string> notices_;
};

}  // namespace tw::profile
