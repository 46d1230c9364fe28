#include "store/runs.hpp"

#include <fmt/core.h>

#include "store/schema.hpp"

namespace tw {
namespace {

bool has_runs(Database& database) {
  constexpr Index kFirstVersionWithRuns = 2;
  return schema_version(database) >= kFirstVersionWithRuns;
}

void insert_run(Database& database, const BenchRun& run, const std::string& condition) {
  database.execute(
      "INSERT INTO runs (finished_at, machine, version, device, title, report) SELECT ?1, ?2, ?3, ?4, ?5, "
      "?6 " +
          condition,
      run.finished_at, run.machine, run.version, run.device, run.title, run.report);
}

std::vector<BenchRun> runs_with(Database& database, std::string_view report) {
  std::vector<BenchRun> runs;
  if (!has_runs(database)) return runs;
  for (Statement row = database.query(fmt::format(
           "SELECT id, finished_at, machine, version, device, title, {} FROM runs ORDER BY id", report));
       row.next();) {
    runs.push_back(
        {row.integer(0), row.integer(1), row.text(2), row.text(3), row.text(4), row.text(5), row.text(6)});
  }
  return runs;
}

}  // namespace

Index keep_run(const StoreFile& file, const BenchRun& run) {
  Index id = 0;
  file.write([&](Database& database) {
    insert_run(database, run, "");
    id = database.integer("SELECT last_insert_rowid()");
  });
  return id;
}

std::vector<BenchRun> list_runs(const StoreFile& file) {
  return file.read([](Database& database) { return runs_with(database, "''"); });
}

std::vector<BenchRun> select_runs(Database& database) { return runs_with(database, "report"); }

void merge_run(Database& database, const BenchRun& run) {
  insert_run(
      database, run,
      "WHERE NOT EXISTS (SELECT 1 FROM runs WHERE (finished_at, machine, version, device, title, report) = "
      "(?1, ?2, ?3, ?4, ?5, ?6))");
}

std::optional<std::string> report_of_run(const StoreFile& file, Index id) {
  return file.read([id](Database& database) -> std::optional<std::string> {
    if (!has_runs(database)) return std::nullopt;
    Statement row = database.query("SELECT report FROM runs WHERE id = ?1", id);
    return row.next() ? std::optional(row.text(0)) : std::nullopt;
  });
}

}  // namespace tw
