#include "ops/spectral/peers/routes.hpp"

namespace tw::spectral {
namespace {

using namespace peers;

template <class Element>
Element conjugate(Element x) {
  return x;
}
template <class Real>
std::complex<Real> conjugate(std::complex<Real> x) {
  return std::conj(x);
}

/// One routine with its workspaces, which are sized once, as a program with a batch would.
template <class Element>
class Driver {
 public:
  Driver(const SharedLibrary& library, const Problem& p) : p_(p) {
    const std::string stem = lowercase(stem_of(p));
    routine_ = library.get<void>((p.op == Op::syev ? stem + "d_" : stem.substr(0, 1) + "gesdd_").c_str());
    const Arguments none;
    int info = 0;
    call({p_, none}, &info, /*asks=*/true);
    // A size comes as a floating-point number, which may have been rounded down.
    const auto size_from = [](double asked) { return static_cast<std::size_t>(asked * (1 + 0x1p-22)) + 1; };
    work_.resize(size_from(std::real(work_[0])));
    if (p.op == Op::syev) {
      real_work_.resize(size_from(real_work_[0]));
      integer_work_.resize(integer_work_[0]);
      return;
    }
    // GESDD's query leaves these out.
    const Index order = std::min(p.m, p.n);
    integer_work_.resize(8 * order);
    const Index per_value = p.vectors == Vectors::none ? 7 : std::max(5 * order + 7, 2 * (p.m + p.n) + 1);
    if (kIsComplex) real_work_.resize(order * per_value);
    if (p.trans_b != Trans::n) adjoint_.resize(extent_of(p, Slot::d).columns * p.n);
  }

  void compute(const Entry& x) {
    call(x, x[Slot::info], /*asks=*/false);
    if (adjoint_.empty()) return;
    auto* const v = static_cast<Element*>(x[Slot::d]);
    const Index columns = extent_of(p_, Slot::d).columns;
    for (Index column = 0; column < columns; ++column) {
      for (Index row = 0; row < p_.n; ++row)
        v[row + column * p_.d.ld] = conjugate(adjoint_[column + row * columns]);
    }
  }

 private:
  using Real = decltype(std::real(Element{}));
  static constexpr bool kIsComplex = !std::is_same_v<Element, Real>;

  void call(const Entry& x, void* info, bool asks) {
    const auto size = [asks](const auto& work) { return asks ? -1 : int(work.size()); };
    if (p_.op == Op::syev) {
      const auto syevd = [&](auto... real_work) {
        call_fortran(routine_, p_.vectors == Vectors::none ? 'N' : 'V', name(p_.uplo)[0], int(p_.n),
                     x[Slot::a], int(p_.a.ld), x[Slot::x], work_.data(), size(work_), real_work...,
                     integer_work_.data(), size(integer_work_), info);
      };
      return kIsComplex ? syevd(real_work_.data(), size(real_work_)) : syevd();
    }
    const bool is_direct = p_.trans_b == Trans::n;
    const Index ldvt = is_direct ? p_.d.ld : std::max<Index>(extent_of(p_, Slot::d).columns, 1);
    const auto gesdd = [&](auto... real_work) {
      call_fortran(routine_, job_of(p_), int(p_.m), int(p_.n), x[Slot::a], int(p_.a.ld), x[Slot::x],
                   x[Slot::b], int(p_.b.ld), is_direct ? x[Slot::d] : adjoint_.data(), int(ldvt),
                   work_.data(), size(work_), real_work..., integer_work_.data(), info);
    };
    return kIsComplex ? gesdd(real_work_.data()) : gesdd();
  }

  Problem p_;
  void* routine_ = nullptr;
  std::vector<Element> work_ = {0};
  std::vector<Real> real_work_ = {0};
  std::vector<int> integer_work_ = {0};
  std::vector<Element> adjoint_;  ///< LAPACK's V', where the problem asks for V.
};

template <class Element>
Contestant route_in(const SharedLibrary& library, const Problem& p) {
  const auto driver = std::make_shared<Driver<Element>>(library, p);
  return {[=](const Arguments& arguments, const Submission& /*submission*/) {
            for (Index entry = 0; entry < p.batch; ++entry) driver->compute({p, arguments, entry});
          },
          true};
}

}  // namespace

Contestant lapack_route(const SharedLibrary& library, const Problem& p) {
  if (!is_complex(p.type))
    return is_double(p.type) ? route_in<double>(library, p) : route_in<float>(library, p);
  return is_double(p.type) ? route_in<std::complex<double>>(library, p)
                           : route_in<std::complex<float>>(library, p);
}

}  // namespace tw::spectral
