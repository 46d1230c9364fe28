#include "ops/qr/families/launches.hpp"
#include "plan/small_batch.hpp"

namespace tw::qr {
namespace {

struct ThreadConfig : ThreadPerMatrix<ThreadConfig> {
  static constexpr std::string_view kName = "qr_thread";
  static constexpr Domain kDomain{.operations = {Op::geqrf, Op::orgqr}};

  static Launch launch(const Problem& p) {
    Launch launch{.kernel = kernel_named("qr_thread", p.type), .arguments = arguments_of(p)};
    launch.kernel.define("ROWS", p.m).define("COLUMNS", p.n).define("FORMS_Q", p.op == Op::orgqr);
    return launch;
  }
};

}  // namespace

const Family* thread_family() { return FamilyOf<ThreadConfig>::instance(); }

}  // namespace tw::qr
