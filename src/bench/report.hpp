#pragma once

#include "bench/bench.hpp"
#include "problem/json.hpp"

namespace tw {

/// A shape's columns, as every report starts a result.
Json to_json(const Shape& shape);

/// What `bench --json` writes.
Json bench_report(const DeviceInfo& device, std::span<const BenchResult> results);

}  // namespace tw
