#include <set>

#include "opencl/described.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "runtime/handle.hpp"
#include "support/oclgrind.hpp"

namespace tw::test {
namespace {

/// Ragged, and small enough for a simulator. Each family runs the first ones that it serves.
constexpr std::array kSamples = {
    "type=f16 out_type=f32 trans_b=T m=128 n=24 k=33",
    "type=f64 trans_a=T m=37 n=19 k=21 batch=2",
    "type=f32 m=5 n=3 k=3 batch=67",
    "type=f32 trans_a=T m=5 n=3 k=2100",
    "type=f32 m=1100 n=3 k=5",
    "type=f32 m=9 n=5 k=0",
    "type=f32 trans_b=T m=37 n=37 k=5 beta=1 gram=1",
    "op=trsm type=f32 m=37 n=19",
    "op=trsm type=c32 side=R trans_a=N m=11 n=21",
    "op=trsm type=f32 m=70 n=2",
    "op=trsm type=f32 m=5 n=3 batch=67",
    "op=trmm type=f32 uplo=U m=21 n=9",
    "op=trmm type=f32 m=70 n=3",
    "op=trtri type=f32 n=21",
    "op=trtri type=f32 n=70",
    "op=symm type=f32 m=21 n=9",
    "op=symm type=f32 m=37 n=1",
    "op=herk type=c32 n=13 k=5",
    "op=syr2k type=f32 n=13 k=5",
    "op=gemv type=f32 m=37 n=300",
    "op=gemv type=f32 trans_a=T m=300 n=11",
    "op=spmv type=f32 n=70",
    "op=tbsv type=f32 n=37 k=3 incx=-2",
    "op=spr2 type=f32 n=21",
    "op=rot type=f32 n=37 incy=-1",
    "op=nrm2 type=f32 n=2100",
};
constexpr int kSamplesForEachFamily = 2;

/// With buffers that end where the operands do, so that any stray access is reported.
void run_on_exact_buffers(Handle& handle, const Problem& problem, Schedule schedule) {
  const std::unique_ptr<Stream> stream = handle.device().create_stream();
  std::vector<Buffer> buffers;
  const auto allocate = [&](Index bytes) -> Address {
    if (bytes == 0) return {};
    const Address address{buffers.emplace_back(handle.device().allocate(bytes)).get()};
    stream->fill(address, 0x3c, bytes);
    return address;
  };
  Arguments arguments{.beta = {2.0}};
  for (const Slot slot : {Slot::a, Slot::b, Slot::c, Slot::x, Slot::y, Slot::result})
    arguments[slot] = allocate(span_of(problem, slot) * size_of(type_of(problem, slot)));
  arguments[Slot::d] = arguments[Slot::c];
  const Index scratch_bytes = schedule.scratch_bytes;
  arguments[Slot::scratch] = allocate(scratch_bytes);
  handle.load(std::move(schedule))
      ->run(arguments, {.stream = stream->native(), .workspace_bytes = scratch_bytes});
  stream->finish();
}

std::vector<Estimate> ranking_of(Selector& selector, const Problem& problem) {
  try {
    return selector.rank(problem, kDefaultScratchLimit);
  } catch (const Error& error) {
    if (error.status() != TW_UNSUPPORTED) throw;
    return {};
  }
}

/// A family's best candidate, and its best of those with the most launches, which covers split sums.
std::vector<Schedule> schedules_to_try(Selector& selector, const Problem& problem, const Family* family) {
  std::vector<Schedule> schedules;
  for (const Estimate& estimate : ranking_of(selector, problem)) {
    if (estimate.candidate.family != family) continue;
    Schedule schedule = selector.schedule(problem, estimate.candidate, kDefaultScratchLimit);
    if (schedules.empty() ||
        (schedules.size() == 1 && schedule.launches.size() > schedules[0].launches.size()))
      schedules.push_back(std::move(schedule));
  }
  return schedules;
}

/// Every family that a large problem of a sample's kind can reach must have had its turn.
void expect_all_sampled(Selector& selector, const std::set<const Family*>& sampled) {
  for (const char* key : kSamples) {
    Problem large = from_key(key);
    large.a = large.b = large.c = large.d = {};
    for (Index* size : {&large.m, &large.n, &large.k}) *size *= *size > 16 ? 40 : 1;
    for (const Estimate& estimate : ranking_of(selector, normalized(large)))
      ASSERT_TRUE(sampled.contains(estimate.candidate.family))
          << "add a sample for " << estimate.candidate.text();
  }
}

void run_every_family(const std::shared_ptr<Device>& simulator) {
  Handle handle(simulator, std::make_shared<Catalog>());
  DeviceInfo gpu = simulator->info();
  gpu.compute_units = 4;
  gpu.clock_ghz = 1;
  DeviceInfo cpu = avx2();
  cpu.stack_bytes = 256 * kKiB;  // the simulator clears private memory for each work-item

  std::set<const Family*> sampled;
  for (const DeviceInfo& device : {gpu, cpu}) {
    Selector selector(device, std::make_shared<Catalog>());
    for (const Family* family : all_families()) {
      if (sampled.contains(family)) continue;
      int runs = 0;
      for (const char* key : kSamples) {
        const Problem problem = from_key(key);
        std::vector<Schedule> schedules = schedules_to_try(selector, problem, family);
        if (schedules.empty() || (++runs > kSamplesForEachFamily && schedules.size() == 1)) continue;
        for (Schedule& schedule : schedules) run_on_exact_buffers(handle, problem, std::move(schedule));
        sampled.insert(family);
      }
    }
    expect_all_sampled(selector, sampled);
  }
}

TEST(OclgrindSlow, FindsNoRaceOrStrayAccessInAnyFamily) { under_oclgrind(run_every_family); }

}  // namespace
}  // namespace tw::test
