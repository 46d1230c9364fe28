#include "ops/spectral/families/frame.hpp"
#include "plan/composite.hpp"

namespace tw::spectral {
namespace {

/// The SVD of a tall or wide matrix, from that of the R of its QR.
struct QrFirstConfig : Composite<QrFirstConfig> {
  static constexpr std::string_view kName = "gesvd_qr";
  static constexpr Domain kDomain{.operations = {Op::gesvd}};

  static bool serves(const Problem& p, const DeviceInfo& /*device*/) {
    return p.m != p.n && std::min(p.m, p.n) > 0 && std::min(p.m, p.n) <= kLargestReducedOrder;
  }

  bool fits(const Problem& p, const Target& target) const {
    const auto workspace = operation_of(p.op).workspace;
    return workspace(p) <= kLargestWorkspace &&
           plan(p, target).scratch_bytes + workspace(normalized(square_of(p))) <= target.scratch_limit;
  }

  double estimate(const Problem& p, const Target& target) const {
    return Frame::estimate(p, target.device) + Composite::estimate(p, target);
  }

  Plan plan(const Problem& p, const Target& target) const {
    Frame frame(p, target.device, target.device.is_cpu ? 1 : target.device.max_block_threads);
    const Index order = frame.order();
    const Matrices tau = frame.reserve(p.type, order, 1);
    frame.add({.problem = {.op = Op::geqrf,
                           .type = p.type,
                           .m = frame.rows(),
                           .n = order,
                           .batch = p.batch,
                           .a = frame.work().layout(),
                           .x = {1, tau.stride}},
               .a = frame.work().view,
               .x = tau.view});

    const bool has_vectors = p.vectors != Vectors::none;
    const Matrices r = frame.triangle();
    const Matrices values = frame.reserve(real_of(p.type), order, 1);
    const Matrices left = frame.reserve(p.type, order, has_vectors ? order : 0);
    const Matrices right = frame.reserve(p.type, order, has_vectors ? order : 0);
    Problem square = square_of(p);
    square.a = square.b = square.d = r.layout();
    square.x.stride = values.stride;
    frame.add({.problem = square, .a = r.view, .b = left.view, .d = right.view, .x = values.view});

    frame.finish_values(values, true);
    if (has_vectors) {
      frame.finish_vectors(Frame::Side::left, {left}, {frame.work(), tau, order});
      frame.finish_vectors(Frame::Side::right, {right}, {});
    }
    return std::move(frame).plan();
  }

 private:
  static Problem square_of(const Problem& p) {
    const Index order = std::min(p.m, p.n);
    return {.op = Op::gesvd,
            .type = p.type,
            .trans_b = Trans::c,
            .m = order,
            .n = order,
            .batch = p.batch,
            .vectors = p.vectors};
  }
};

}  // namespace

const Family* qr_first_family() { return FamilyOf<QrFirstConfig>::instance(); }

}  // namespace tw::spectral
