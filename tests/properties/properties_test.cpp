#include "properties/harness/properties.hpp"

#include <algorithm>

#include "device/backends.hpp"
#include "properties/harness/expectation.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

/// Compiling dominates, and a machine with a GPU has more cores for it.
int kinds_for(const DeviceInfo& device, int on_cpu) { return device.is_cpu ? on_cpu : 2 * on_cpu + 2; }

bool is_level3(const Family& family) {
  using enum Op;
  return Set{gemm, gemmt, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm, trtri}.contains(
      family.domain().operations);
}

Sweep sweep_of(const Family* family, int kinds) {
  return {.family = family, .kinds = kinds, .gram = family->name().ends_with("gram")};
}

class Families : public testing::TestWithParam<std::tuple<std::size_t, std::string>> {};

TEST_P(Families, SlowAgreeWithTheReference) {
  const auto& [index, kind] = GetParam();
  if (!is_level3(*all_families()[index])) GTEST_SKIP() << "the family has property tests of its own";
  const std::string id = find_device(kind);
  if (id.empty()) GTEST_SKIP() << "this machine has no " << kind << " device";
  const std::shared_ptr<Device> device = open_device(id);
  const std::vector<Experiment> experiments =
      draw_experiments(device->info(), sweep_of(all_families()[index], kinds_for(device->info(), 3)));
  if (experiments.empty()) GTEST_SKIP() << "the family is for other devices";
  expect_right(device, experiments);
}

INSTANTIATE_TEST_SUITE_P(, Families,
                         testing::Combine(testing::Range<std::size_t>(0, all_families().size()),
                                          testing::Values("opencl_cpu", "opencl_gpu", "cuda")),
                         [](const auto& test) {
                           return std::string(all_families()[std::get<0>(test.param)]->name()) + "_on_" +
                                  std::get<1>(test.param);
                         });

class Calls : public DeviceTest {};

TEST_P(Calls, SlowGemmAgreesWithTheReferenceInEveryType) {
  const auto is_gemm = [](const Problem& p) { return p.op == Op::gemm; };
  expect_right(device_, draw_experiments(device_->info(), {.kinds = 9, .wanted = is_gemm}));
}

TEST_P(Calls, SlowEveryOtherOperationAgreesWithTheReference) {
  const auto is_other = [](const Problem& p) { return p.op != Op::gemm; };
  expect_right(device_, draw_experiments(device_->info(), {.kinds = 10, .wanted = is_other}));
}

TEST_P(Calls, NeedNoScratch) {
  Case deep = dense_case({.named = {.trans_a = Trans::t, .m = 16, .n = 16, .k = 20000}, .integers = true});
  deep.workspace_bytes = 0;
  expect_right(device_, {{deep}});
}

TW_ON_EVERY_DEVICE(Calls);

// A family that no drawn problem reached would be skipped on every machine, unnoticed.
TEST(Harness, ReachesEveryFamilyOnSomeDevice) {
  const DeviceInfo hopper = described_device("sm_90a");
  DeviceInfo through_opencl = hopper;
  through_opencl.backend = Backend::opencl;
  through_opencl.shared_bytes = 48 * kKiB;
  std::vector<DeviceInfo> devices = opencl::list();
  devices.insert(devices.end(), {hopper, through_opencl});
  for (const Family* family : all_families()) {
    const auto reaches = [&](const DeviceInfo& device) {
      Sweep sweep = sweep_of(family, 1);
      sweep.cases_of_a_kind = 1;
      return !draw_experiments(device, sweep).empty();
    };
    EXPECT_TRUE(!is_level3(*family) || std::ranges::any_of(devices, reaches)) << family->name();
  }
}

TEST(Harness, SeesWrongElementsAndStrayWrites) {
  const Case c = dense_case({.named = {.type = Type::bf16, .m = 2, .n = 1, .k = 1}, .integers = true});
  const HostOperands before = make_operands(c);
  HostOperands after = before;
  HostMatrix& result = after.at(Slot::c);
  const auto product = [&](Index row) {
    return before.at(Slot::a).get(0, row, 0) * before.at(Slot::b).get(0, 0, 0);
  };
  result.set(0, 0, 0, product(0));
  EXPECT_TRUE(faults_of(c, before, after).starts_with("element (1, 0) of matrix 0 is nan"));
  result.set(0, 1, 0, product(1));
  EXPECT_EQ(faults_of(c, before, after), "");
  result.set(0, 2, 0, 0);
  EXPECT_EQ(faults_of(c, before, after), "a stray write at byte 4 of the buffer of c\n");
}

}  // namespace
}  // namespace tw::test
