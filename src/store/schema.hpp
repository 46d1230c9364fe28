#pragma once

#include "store/database.hpp"

namespace tw {

/// The version that this release writes.
Index current_schema_version();

/// 0 for a database that is still empty. Throws an Error for one that is not a store.
Index schema_version(Database& database);

/// Within a write transaction, brings the schema up to date. Throws an Error for a later release's store.
void migrate(Database& database);

}  // namespace tw
