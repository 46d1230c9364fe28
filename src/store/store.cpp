#include "store/store.hpp"

#include <cmath>
#include <filesystem>
#include <set>

#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "store/runs.hpp"
#include "store/schema.hpp"

namespace tw {
namespace {

const char* const kSelectWinners =
    "SELECT device, problem, candidate, fingerprint, us, untuned_us, vendor_us, measured_at FROM winners ";
const char* const kInsertWinner =
    "INSERT OR REPLACE INTO winners (device, problem, candidate, fingerprint, us, untuned_us, vendor_us, "
    "measured_at, kind, m, n, k, batch) SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13 ";
const char* const kSelectMeasurements =
    "SELECT device, problem, candidate, fingerprint, outcome, us, detail, measured_at FROM measurements ";
const char* const kInsertMeasurement =
    "INSERT OR REPLACE INTO measurements (device, problem, candidate, fingerprint, outcome, us, detail, "
    "measured_at) SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 ";
const char* const kWinnerOrder = "ORDER BY device, kind, m, n, k, batch, problem";
const char* const kMeasurementOrder = "ORDER BY device, problem, candidate, fingerprint";

const char* const kUnlessWrong = R"(
  WHERE NOT EXISTS (SELECT 1 FROM measurements
    WHERE device = ?1 AND problem = ?2 AND candidate = ?3 AND fingerprint = ?4 AND outcome = 'wrong'))";

// Merging keeps the least row in an order over all its columns, which is what makes it commute.
const char* const kUnlessBetterWinner = R"(
  WHERE NOT EXISTS (SELECT 1 FROM winners WHERE device = ?1 AND problem = ?2 AND
    (us, -measured_at, candidate, fingerprint, ifnull(untuned_us, 'none'), ifnull(vendor_us, 'none')) <=
    (?5, -?8, ?3, ?4, ifnull(?6, 'none'), ifnull(?7, 'none'))))";
const char* const kUnlessBetterMeasurement = R"(
  WHERE NOT EXISTS (SELECT 1 FROM measurements
    WHERE device = ?1 AND problem = ?2 AND candidate = ?3 AND fingerprint = ?4 AND
    (outcome = 'timed', ifnull(us, 'none'), -measured_at, outcome, detail) <=
    (?5 = 'timed', ifnull(?6, 'none'), -?8, ?5, ?7)))";

template <class... Values>
std::vector<WinnerRecord> select_winners(Database& database, const char* clauses, const Values&... values) {
  std::vector<WinnerRecord> winners;
  for (Statement row = database.query(std::string(kSelectWinners) + clauses, values...); row.next();) {
    winners.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.real(4).value_or(0),
                       row.real(5), row.real(6), row.integer(7)});
  }
  return winners;
}

template <class... Values>
std::vector<Measurement> select_measurements(Database& database, const char* clauses,
                                             const Values&... values) {
  std::vector<Measurement> measurements;
  for (Statement row = database.query(std::string(kSelectMeasurements) + clauses, values...); row.next();) {
    measurements.push_back({row.text(0), row.text(1), row.text(2), row.text(3), row.text(4), row.real(5),
                            row.text(6), row.integer(7)});
  }
  return measurements;
}

/// As `distance` sees a size.
Index at_least_one(Index size) { return std::max<Index>(size, 1); }

void insert_winner(Statement& insert, const WinnerRecord& w) {
  const Problem p = from_key(w.problem);
  insert
      .with(w.device, w.problem, w.candidate, w.fingerprint, w.us, w.untuned_us, w.vendor_us, w.measured_at,
            kind_of(p), at_least_one(p.m), at_least_one(p.n), at_least_one(p.k), at_least_one(p.batch))
      .next();
}

void insert_measurement(Statement& insert, const Measurement& m) {
  insert.with(m.device, m.problem, m.candidate, m.fingerprint, m.outcome, m.us, m.detail, m.measured_at)
      .next();
}

/// The checksum covers the key, so that a garbled index cannot hand out another kernel's binary.
std::string checksum_of(const std::string& key, const Binary& bytes) { return digest(key + digest(bytes)); }

std::optional<StoredBinary> select_binary(Database& database, const std::string& key) {
  Statement row = database.query("SELECT device, bytes, checksum FROM binaries WHERE key = ?1", key);
  if (!row.next()) return std::nullopt;
  StoredBinary binary{key, row.text(0), row.text(1)};
  binary.intact = row.text(2) == checksum_of(key, binary.bytes);
  return binary;
}

void insert_binary(Database& database, const StoredBinary& binary) {
  database.execute("INSERT OR REPLACE INTO binaries (key, device, checksum, bytes) VALUES (?1, ?2, ?3, ?4)",
                   binary.key, binary.device, checksum_of(binary.key, binary.bytes), Blob{binary.bytes});
}

Records select_records(Database& database) {
  return {select_winners(database, kWinnerOrder), select_measurements(database, kMeasurementOrder),
          select_runs(database)};
}

void merge_records(Database& database, const Records& records) {
  Statement winners = database.query(std::string(kInsertWinner) + kUnlessBetterWinner);
  for (const WinnerRecord& winner : records.winners) insert_winner(winners, winner);
  Statement measurements = database.query(std::string(kInsertMeasurement) + kUnlessBetterMeasurement);
  for (const Measurement& measurement : records.measurements) insert_measurement(measurements, measurement);
  for (const BenchRun& run : records.runs) merge_run(database, run);
}

/// Two builds of one kernel may differ in their bytes. Either would do, but the choice must not vary.
void merge_binary(Database& database, const StoredBinary& theirs) {
  const std::optional<StoredBinary> ours = select_binary(database, theirs.key);
  if (!ours || !ours->intact || std::tie(theirs.bytes, theirs.device) < std::tie(ours->bytes, ours->device))
    insert_binary(database, theirs);
}

void require_undamaged(Database& database) {
  Statement verdict = database.query("PRAGMA quick_check(1)");
  if (verdict.next() && verdict.text(0) != "ok") fail(TW_STORE_ERROR, "it is damaged");
}

}  // namespace

void Store::require_writable() const {
  file_.write([](Database& database) {
    require_undamaged(database);
    database.script(fmt::format("PRAGMA user_version = {}", current_schema_version()));  // needs a journal
  });
}

std::optional<WinnerRecord> Store::winner(const std::string& device, const Problem& problem) const {
  const std::vector<WinnerRecord> found = file_.read([&](Database& database) {
    return select_winners(database, "WHERE device = ?1 AND problem = ?2", device, to_key(problem));
  });
  return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<WinnerRecord> Store::neighbours(const std::string& device, const Problem& problem) const {
  // The product of the size ratios is 2 to the power of `distance`.
  constexpr const char* kNearest = R"(
    JOIN (SELECT rowid AS id, max(m / ?3, ?3 / m) * max(n / ?4, ?4 / n) * max(k / ?5, ?5 / k) *
                              max(batch / ?6, ?6 / batch) AS ratio
          FROM winners WHERE device = ?1 AND kind = ?2 AND m BETWEEN ?3 / ?7 AND ?3 * ?7 AND
                             n BETWEEN ?4 / ?7 AND ?4 * ?7 AND k BETWEEN ?5 / ?7 AND ?5 * ?7 AND ratio <= ?7)
      ON winners.rowid = id
    ORDER BY ratio, problem LIMIT ?8)";
  const auto real = [](Index size) { return static_cast<double>(at_least_one(size)); };
  return file_.read([&](Database& database) {
    // Widening by steps keeps the scan short in a crowded store.
    std::vector<WinnerRecord> nearest;
    for (const double share : {1.0 / 64, 1.0 / 16, 1.0 / 4, 1.0}) {
      nearest = select_winners(database, kNearest, device, kind_of(problem), real(problem.m), real(problem.n),
                               real(problem.k), real(problem.batch), std::exp2(share * kNeighbourDistance),
                               kMostNeighbours);
      if (std::ssize(nearest) == kMostNeighbours) break;
    }
    return nearest;
  });
}

std::vector<WinnerRecord> Store::winners() const {
  return file_.read([](Database& database) { return select_winners(database, kWinnerOrder); });
}

std::vector<WinnerRecord> Store::winners_under(const std::string& prefix) const {
  return file_.read([&](Database& database) {
    return select_winners(database,
                          "WHERE device BETWEEN ?1 AND ?1 || char(1114111) ORDER BY device, problem", prefix);
  });
}

void Store::set_winner(const WinnerRecord& winner) const {
  file_.write([&](Database& database) {
    Statement insert = database.query(kInsertWinner);
    insert_winner(insert, winner);
  });
}

void Store::drop_winner(const std::string& device, const Problem& problem) const {
  file_.write([&](Database& database) {
    database.execute("DELETE FROM winners WHERE device = ?1 AND problem = ?2", device, to_key(problem));
  });
}

std::vector<Measurement> Store::measurements(const std::string& device, const Problem& problem) const {
  return file_.read([&](Database& database) {
    return select_measurements(database, "WHERE device = ?1 AND problem = ?2 ORDER BY candidate, fingerprint",
                               device, to_key(problem));
  });
}

std::vector<Measurement> Store::measurements() const {
  return file_.read([](Database& database) { return select_measurements(database, kMeasurementOrder); });
}

std::set<std::string> Store::failed_fingerprints() const {
  return file_.read([](Database& database) {
    std::set<std::string> fingerprints;
    Statement row = database.query("SELECT fingerprint FROM measurements WHERE outcome IN (?1, ?2, ?3)",
                                   outcome::kWrong, outcome::kHung, outcome::kCrashed);
    while (row.next()) fingerprints.insert(row.text(0));
    return fingerprints;
  });
}

void Store::record(const Measurement& measurement) const {
  file_.write([&](Database& database) {
    Statement insert = database.query(std::string(kInsertMeasurement) + kUnlessWrong);
    insert_measurement(insert, measurement);
  });
}

std::optional<StoredBinary> Store::binary(const std::string& key) const {
  return file_.read([&](Database& database) { return select_binary(database, key); });
}

std::vector<BinarySummary> Store::binaries() const {
  return file_.read([](Database& database) {
    std::vector<BinarySummary> list;
    for (Statement row = database.query("SELECT key, device, length(bytes) FROM binaries ORDER BY key");
         row.next();) {
      list.push_back({row.text(0), row.text(1), row.integer(2)});
    }
    return list;
  });
}

void Store::keep_binaries(const std::vector<StoredBinary>& binaries) const {
  if (binaries.empty()) return;
  file_.write([&](Database& database) {
    for (const StoredBinary& binary : binaries) insert_binary(database, binary);
  });
}

void Store::drop_binaries(const std::vector<std::string>& keys) const {
  file_.write([&](Database& database) {
    for (const std::string& key : keys) database.execute("DELETE FROM binaries WHERE key = ?1", key);
  });
}

Records Store::records() const { return file_.read(select_records); }

Store::Contents Store::contents() const {
  std::optional<Contents> found = file_.read([](Database& database) {
    if (schema_version(database) > current_schema_version())
      fail(TW_STORE_ERROR, "it is from a later release, and this one would leave some of it behind");
    require_undamaged(database);
    std::optional<Contents> all = Contents{select_records(database)};
    for (const WinnerRecord& winner : all->records.winners) {
      if (!winner.parsed_problem())
        fail(TW_STORE_ERROR, "this release does not know its problem '{}'", winner.problem);
    }
    for (Statement row = database.query("SELECT key FROM binaries"); row.next();) {
      std::optional<StoredBinary> binary = select_binary(database, row.text(0));
      if (binary && binary->intact) all->binaries.push_back(std::move(*binary));
    }
    return all;
  });
  if (!found) fail(TW_STORE_ERROR, "the store {} is missing or empty", path());
  return std::move(*found);
}

void Store::merge(const Records& records) const {
  file_.write([&](Database& database) {
    require_undamaged(database);
    merge_records(database, records);
  });
}

void Store::merge(std::span<const Store> others) const {
  file_.write([&](Database& database) {
    require_undamaged(database);
    for (const Store& other : others) {
      if (std::error_code missing; std::filesystem::equivalent(other.path(), path(), missing)) continue;
      const Contents theirs = other.contents();
      merge_records(database, theirs.records);
      for (const StoredBinary& binary : theirs.binaries) merge_binary(database, binary);
    }
  });
}

Index Store::drop_mishaps() const {
  Index dropped = 0;
  file_.write([&](Database& database) {
    dropped = database.execute("DELETE FROM measurements WHERE outcome IN (?1, ?2, ?3)", outcome::kHung,
                               outcome::kCrashed, outcome::kFailed);
  });
  return dropped;
}

std::vector<std::string> Store::devices() const {
  std::set<std::string> kinds = file_.read([](Database& database) {
    std::set<std::string> found;
    for (Statement row =
             database.query("SELECT device FROM winners UNION SELECT device FROM measurements UNION "
                            "SELECT device FROM binaries");
         row.next();) {
      found.insert(row.text(0));
    }
    return found;
  });
  for (const BenchRun& run : list_runs(file_)) kinds.insert(run.device);
  return {kinds.begin(), kinds.end()};
}

void Store::drop_device(const std::string& device) const {
  file_.write([&](Database& database) {
    for (const char* table : {"winners", "measurements", "binaries", "runs"})
      database.execute(fmt::format("DELETE FROM {} WHERE device = ?1", table), device);
  });
}

std::vector<std::string> Store::check() const {
  std::vector<std::string> faults = file_.read([](Database& database) {
    std::vector<std::string> lines;
    for (Statement row = database.query("PRAGMA integrity_check(20)"); row.next();) {
      if (row.text(0) != "ok") lines.push_back(row.text(0));
    }
    return lines;
  });
  if (!faults.empty()) return faults;
  for (const WinnerRecord& winner : winners()) {
    if (!winner.parsed_problem())
      faults.push_back(fmt::format("the problem '{}' cannot be read", winner.problem));
  }
  for (const BinarySummary& summary : binaries()) {
    const std::optional<StoredBinary> stored = binary(summary.key);
    if (stored && !stored->intact) faults.push_back(fmt::format("binary {} fails its checksum", summary.key));
  }
  return faults;
}

}  // namespace tw
