#pragma once

#include "bench/bench.hpp"
#include "bench/ceilings.hpp"
#include "bench/workloads.hpp"
#include "problem/json.hpp"

namespace tw {

/// A shape's columns, as every report starts a result.
Json to_json(const Shape& shape);

/// `ok`, `wrong`, `failed` or `skipped`.
Verdict verdict_of(const BenchResult& result);

/// What `bench --json` writes.
Json bench_report(const DeviceInfo& device, std::span<const BenchResult> results);
Json bench_report(const DeviceInfo& device, std::span<const WorkloadResult> results);

/// Measures the ceilings for the types in a report, and adds them and each result's share of its own.
void add_roofline(Handle& handle, Json& report);

/// A report as one self-contained page.
std::string report_page(const Json& report);

}  // namespace tw
