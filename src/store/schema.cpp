#include "store/schema.hpp"

#include <array>

#include "problem/error.hpp"

namespace tw {
namespace {

constexpr Index kApplicationId = 0x54577374;  // "TWst"

/// Entry N takes a store from version N to N + 1. Append to the list and never edit it. A migration only adds
/// tables, indexes and optional columns, so earlier releases can still read what later ones write. Readers
/// never migrate: one that needs a later table asks `schema_version` first.
constexpr std::array kMigrations = {
    R"(
    CREATE TABLE winners (
      device TEXT NOT NULL,
      problem TEXT NOT NULL,
      candidate TEXT NOT NULL,
      fingerprint TEXT NOT NULL,
      us REAL NOT NULL,
      untuned_us REAL,
      vendor_us REAL,
      measured_at INTEGER NOT NULL,
      -- Derived from the problem, for finding neighbours.
      kind TEXT NOT NULL, m INTEGER NOT NULL, n INTEGER NOT NULL, k INTEGER NOT NULL, batch INTEGER NOT NULL,
      PRIMARY KEY (device, problem));
    CREATE INDEX winners_by_size ON winners (device, kind, m, n, k, batch);

    CREATE TABLE measurements (
      device TEXT NOT NULL,
      problem TEXT NOT NULL,
      candidate TEXT NOT NULL,
      fingerprint TEXT NOT NULL,
      outcome TEXT NOT NULL,
      us REAL,
      detail TEXT NOT NULL,
      measured_at INTEGER NOT NULL,
      PRIMARY KEY (device, problem, candidate, fingerprint)) WITHOUT ROWID;

    CREATE TABLE binaries (
      key TEXT NOT NULL PRIMARY KEY,
      device TEXT NOT NULL,
      checksum TEXT NOT NULL,
      bytes BLOB NOT NULL);
    )",
    R"(
    CREATE TABLE runs (
      id INTEGER PRIMARY KEY AUTOINCREMENT,
      finished_at INTEGER NOT NULL,
      machine TEXT NOT NULL,
      version TEXT NOT NULL,
      device TEXT NOT NULL,
      title TEXT NOT NULL,
      report TEXT NOT NULL);
    )",
};

}  // namespace

Index current_schema_version() { return kMigrations.size(); }

Index schema_version(Database& database) {
  const Index application = database.integer("PRAGMA application_id");
  if (application == 0 && database.integer("SELECT count(*) FROM sqlite_master") == 0) return 0;
  const Index version = database.integer("PRAGMA user_version");
  if (application != kApplicationId || version < 1) fail(TW_STORE_ERROR, "it is not a Tilewright store");
  return version;
}

void migrate(Database& database) {
  const Index version = schema_version(database);
  if (version == current_schema_version()) return;
  if (version > current_schema_version()) {
    fail(TW_STORE_ERROR, "it is from a later release (schema {}; this one writes {})", version,
         current_schema_version());
  }
  for (Index step = version; step < current_schema_version(); ++step) database.script(kMigrations[step]);
  database.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId,
                              current_schema_version()));
}

}  // namespace tw
