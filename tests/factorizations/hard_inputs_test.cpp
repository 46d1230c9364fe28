// What LAPACK does with ties, zeros, NaN and the ends of the range, on every family that serves the problem.
#include <limits>
#include <set>

#include "problem/columns.hpp"
#include "problem/operation.hpp"
#include "runtime/handle.hpp"
#include "support/support.hpp"

namespace tw::test {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

using Elements = std::function<double(Index row, Index column)>;

struct Factors {
  Elements a;
  std::vector<std::int32_t> pivots;
  std::int32_t info = -1;
};

double identity(Index row, Index column) { return row == column ? 1 : 0; }

class HardInputs : public DeviceTest {
 protected:
  /// Orders for each kind of family. The last is more than one block's rows, or on a CPU one panel's.
  std::vector<Index> orders() const {
    return device_->info().is_cpu ? std::vector<Index>{4, 40} : std::vector<Index>{4, 27, 100, 600};
  }

  /// Factors `matrix` as the second of a batch of identities, which must come through unharmed.
  void on_every_family(Op op, Index order, const Elements& matrix,
                       const std::function<void(const Factors&)>& judge) {
    if (!handle_) handle_.emplace(device_, std::make_shared<Catalog>());
    const Problem p =
        normalized({.op = op, .type = Type::f64, .m = order, .n = order, .batch = order <= 32 ? 32 : 3});
    std::vector<double> before(order * order * p.batch);
    for (Index i = 0; i < std::ssize(before); ++i)
      before[i] = (i / (order * order) == 1 ? matrix : identity)(i % order, i / order % order);

    std::set<const Family*> seen;
    for (const auto& [candidate, us] : handle_->rank(p)) {
      if (!seen.insert(candidate.family).second) continue;
      SCOPED_TRACE(describe(p) + " with " + candidate.text());
      std::vector<double> a = before;
      std::vector<std::int32_t> pivots(order * p.batch, -1);
      std::vector<std::int32_t> info(p.batch, -1);
      run(p, candidate,
          {{Slot::a, std::as_writable_bytes(std::span(a))},
           {Slot::pivots, std::as_writable_bytes(std::span(pivots))},
           {Slot::info, std::as_writable_bytes(std::span(info))}});
      judge({[&](Index row, Index column) { return a[row + (column + order) * order]; },
             {pivots.begin() + order, pivots.begin() + 2 * order},
             info[1]});
      EXPECT_TRUE(std::equal(a.begin(), a.begin() + order * order, before.begin()));
      EXPECT_TRUE(std::equal(a.begin() + 2 * order * order, a.end(), before.begin() + 2 * order * order));
      EXPECT_EQ(info[0] | info[2], 0);
    }
  }

 private:
  void run(const Problem& p, const Candidate& candidate,
           const std::map<Slot, std::span<std::byte>>& operands) {
    const std::unique_ptr<Stream> stream = device_->create_stream();
    std::vector<Buffer> buffers;
    Arguments arguments;
    for (const auto& [slot, bytes] : operands) {
      arguments[slot] = {buffers.emplace_back(device_->allocate(std::ssize(bytes))).get()};
      stream->upload(arguments[slot], bytes.data(), std::ssize(bytes));
    }
    handle_->load(handle_->schedule(p, candidate))->run(arguments, {stream->native()});
    for (const auto& [slot, bytes] : operands)
      stream->download(bytes.data(), arguments[slot], std::ssize(bytes));
  }

  std::optional<Handle> handle_;
};

void expect_no_interchange(const Factors& f) {
  for (std::size_t i = 0; i < f.pivots.size(); ++i) ASSERT_EQ(f.pivots[i], i + 1);
}

TEST_P(HardInputs, SlowLuFollowsLapack) {
  for (const Index n : orders()) {
    // Wilkinson's matrix: every column is a tie, which the first row wins, and the last column doubles each
    // time.
    on_every_family(
        Op::getrf, n, [&](Index i, Index j) { return i == j || j == n - 1 ? 1
                                                     : i > j              ? -1
                                                                          : 0; },
        [&](const Factors& f) {
          expect_no_interchange(f);
          EXPECT_EQ(f.a(3, n - 1), 8);
          EXPECT_NEAR(f.a(n - 1, n - 1) / std::exp2(n - 1), 1, 1e-12);
        });
    // Row 0 goes to the end, where it ties with row 1, which now comes first.
    on_every_family(
        Op::getrf, n, [&](Index i, Index j) { return j == 0   ? i == n - 1
                                                     : j == 1 ? i < 2
                                                              : i + 1 == j; },
        [&](const Factors& f) { EXPECT_EQ(std::pair(f.pivots[0], f.pivots[1]), std::pair(int(n), 2)); });
    // Only the last bit tells these apart.
    on_every_family(
        Op::getrf, n,
        [&](Index i, Index j) { return j > 0        ? identity(i, j)
                                       : i == n - 2 ? 1 + 0x1p-52
                                                    : -1; },
        [&](const Factors& f) { EXPECT_EQ(f.pivots[0], n - 1); });
    on_every_family(
        Op::getrf, n, [](Index, Index) { return 0; },
        [&](const Factors& f) {
          expect_no_interchange(f);
          EXPECT_EQ(f.info, 1);
          EXPECT_EQ(f.a(n - 1, 0), 0);
        });
    on_every_family(
        Op::getrf, n, [](Index, Index) { return 3; }, [](const Factors& f) { EXPECT_EQ(f.info, 2); });
    // NaN is no zero. Under the diagonal it is never chosen, and on it never passed over.
    on_every_family(
        Op::getrf, n, [&](Index i, Index j) { return i == n - 1 && j == 0 ? kNan : identity(i, j); },
        [&](const Factors& f) {
          expect_no_interchange(f);
          EXPECT_EQ(f.info, 0);
          EXPECT_TRUE(std::isnan(f.a(n - 1, n - 1)));
        });
    on_every_family(
        Op::getrf, n, [](Index i, Index j) { return i + j == 0 ? kNan : 5; },
        [](const Factors& f) {
          expect_no_interchange(f);
          EXPECT_EQ(f.info, 0);
        });
    // The reciprocal of the first pivot overflows, and that of the second is subnormal.
    for (const double scale : {0x1p-1060, 0x1.8p1023}) {
      on_every_family(
          Op::getrf, n, [&](Index i, Index j) { return j > 0    ? identity(i, j)
                                                       : i == 0 ? scale
                                                                : scale / 2; },
          [&](const Factors& f) {
            EXPECT_EQ(f.info, 0);
            EXPECT_DOUBLE_EQ(f.a(n - 1, 0), 0.5);
          });
    }
  }
}

TEST_P(HardInputs, SlowCholeskyFollowsLapack) {
  for (const Index n : orders()) {
    const auto with = [](Index row, Index column, double value) {
      return [=](Index i, Index j) { return i == row && j == column ? value : identity(i, j); };
    };
    const auto fails_at = [](Index column) {
      return [=](const Factors& f) { EXPECT_EQ(f.info, column + 1); };
    };
    on_every_family(Op::potrf, n, with(n - 2, 0, kNan), fails_at(n - 2));
    on_every_family(Op::potrf, n, with(n - 1, 1, kInfinity), fails_at(n - 1));
    on_every_family(Op::potrf, n, with(n - 1, n - 2, 1), fails_at(n - 1));
    on_every_family(
        Op::potrf, n, [](Index i, Index j) { return i > 0 ? -identity(i, j) : 1; }, fails_at(1));
    for (const double root : {0x1.8p-530, 0x1.8p510, kInfinity}) {
      on_every_family(
          Op::potrf, n,
          [&](Index i, Index j) {
            return i + j == 0             ? root * root
                   : i == n - 1 && j == 0 ? std::min(root, 1e300) / 2
                                          : identity(i, j);
          },
          [&](const Factors& f) {
            EXPECT_EQ(f.info, 0);
            EXPECT_DOUBLE_EQ(f.a(0, 0), root);
            EXPECT_DOUBLE_EQ(f.a(n - 1, 0), root == kInfinity ? 0 : 0.5);
          });
    }
  }
}

TW_ON_EVERY_DEVICE(HardInputs);

}  // namespace
}  // namespace tw::test
