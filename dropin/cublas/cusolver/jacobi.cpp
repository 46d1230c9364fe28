#include "cublas/cusolver/jacobi.hpp"

#include <dlfcn.h>
#include <link.h>

#include <limits>
#include <map>
#include <mutex>

namespace tw::cublas {
namespace {

/// NVIDIA's manual finds this many enough to converge. A lower limit asks for an approximation.
constexpr int kSweepsToConverge = 15;

/// cuSOLVER has no getters for the settings, so we watch the calls that set and drop them.
struct Parameters {
  double tolerance = 0;
  int max_sweeps = 100;
  bool sorts = true;
  /// The kind of the last call, if our kernels ran it. cuSOLVER's report is then of an earlier one.
  std::optional<Driver> taken;
};

class KnownParameters {
 public:
  static KnownParameters& instance() {
    static auto* const known = new KnownParameters;
    return *known;
  }

  Parameters of(const void* address) {
    const std::lock_guard lock(mutex_);
    const auto found = by_address_.find(address);
    return found != by_address_.end() ? found->second : Parameters{};
  }
  template <class Value>
  void set(const void* address, Value Parameters::*field, std::type_identity_t<Value> value) {
    const std::lock_guard lock(mutex_);
    by_address_[address].*field = value;
  }
  void forget(const void* address) {
    const std::lock_guard lock(mutex_);
    by_address_.erase(address);
  }

 private:
  std::mutex mutex_;
  std::map<const void*, Parameters> by_address_;
};

constinit std::atomic<bool> has_asked_for_report = false;

/// The names of the symbols that the program or library at `address` imports or exports.
std::string_view symbol_names_at(const void* address) {
  Dl_info ignored;
  link_map* object = nullptr;
  if (dladdr1(address, &ignored, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) return {};
  ElfW(Addr) start = 0;
  std::size_t bytes = 0;
  for (const ElfW(Dyn)* entry = object->l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) start = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) bytes = entry->d_un.d_val;
  }
  if (start < object->l_addr) start += object->l_addr;  // not every linker adds the base
  return {reinterpret_cast<const char*>(start), bytes};
}

/// Whether the caller is linked to a function that reads a report. This tells before its first call.
bool may_ask_for_report(const dropin::Target& target, Op op) {
  enum Answer { unknown, no, yes };
  if (target.memo == unknown) {
    const char* const stem = op == Op::syev ? "cusolverDnXsyevjGet" : "cusolverDnXgesvdjGet";
    target.memo = symbol_names_at(target.caller).find(stem) != std::string_view::npos ? yes : no;
  }
  return target.memo == yes;
}

Refusal objection_to(const Spectral& request, const void* address, const dropin::Target& target) {
  if (address == nullptr) return "no Jacobi parameters";
  const Parameters parameters = KnownParameters::instance().of(address);
  const double epsilon = is_double(type_from(request.a.type)) ? std::numeric_limits<double>::epsilon()
                                                              : std::numeric_limits<float>::epsilon();
  if (!parameters.sorts) return "values that are not sorted";
  // Our wins are over a cuSOLVER that iterates to the end.
  if (parameters.tolerance > epsilon || parameters.max_sweeps < kSweepsToConverge)
    return "an iteration that may stop early";
  const bool has_report = request.driver == Driver::jacobi;
  if (has_report && (has_asked_for_report || may_ask_for_report(target, request.op)))
    return "the program reads Jacobi's residual or sweeps";
  return "";
}

template <class Value, class Address, class Given>
cusolverStatus_t set(Value Parameters::*field, Address parameters, Given value) {
  const auto status = pass_on<cusolverStatus_t>(parameters, value);
  if (status == CUSOLVER_STATUS_SUCCESS) KnownParameters::instance().set(parameters, field, value);
  return status;
}

template <class Address>
cusolverStatus_t destroy(Address parameters) {
  const auto real = dropin::current_target().as<cusolverStatus_t(Address)>();
  KnownParameters::instance().forget(parameters);
  return call(real, parameters);
}

/// After a taken call there is no report, and the status is the one that cuSOLVER gives after a batch.
template <class Address, class Value>
cusolverStatus_t report(cusolverDnHandle_t handle, Address parameters, Value* value, Value unknown) {
  const auto real = dropin::current_target().as<cusolverStatus_t(cusolverDnHandle_t, Address, Value*)>();
  if (!is_forwarding) has_asked_for_report = true;
  const std::optional<Driver> taken = KnownParameters::instance().of(parameters).taken;
  if (!taken || is_forwarding || handle == nullptr || value == nullptr)
    return call(real, handle, parameters, value);
  if (taken == Driver::jacobi) {
    dropin::warn_once(
        "a syevj or gesvdj ran on our kernels, which report no residual or sweeps; leaving later ones to "
        "cuSOLVER");
  }
  *value = unknown;
  return CUSOLVER_STATUS_NOT_SUPPORTED;
}

constexpr double kUnknownResidual = std::numeric_limits<double>::quiet_NaN();
constexpr int kUnknownSweeps = -1;

}  // namespace

cusolverStatus_t iterate_or_call(Spectral request, const void* parameters, const Lend& lend,
                                 cusolverDnHandle_t handle, const dropin::Target& target,
                                 const RealCall& real) {
  request.refusal = objection_to(request, parameters, target);
  std::optional<Driver> taken = request.driver;
  const auto forward = [&] {
    taken.reset();
    return real();
  };
  const cusolverStatus_t status = solve_or_call(request, lend, handle, target, std::cref(forward));
  if (status == CUSOLVER_STATUS_SUCCESS || taken)
    KnownParameters::instance().set(parameters, &Parameters::taken, taken);
  return status;
}

// NOLINTBEGIN(bugprone-macro-parentheses): they pass types
#define TW_PARAMETERS(Address, set_tolerance, set_max_sweeps, set_sorting, get_residual, get_sweeps, drop)   \
  TW_EXPORT cusolverStatus_t set_tolerance(Address parameters, double tolerance) {                           \
    return set(&Parameters::tolerance, parameters, tolerance);                                               \
  }                                                                                                          \
  TW_EXPORT cusolverStatus_t set_max_sweeps(Address parameters, int sweeps) {                                \
    return set(&Parameters::max_sweeps, parameters, sweeps);                                                 \
  }                                                                                                          \
  TW_EXPORT cusolverStatus_t set_sorting(Address parameters, int sorts) {                                    \
    return set(&Parameters::sorts, parameters, sorts);                                                       \
  }                                                                                                          \
  TW_EXPORT cusolverStatus_t get_residual(cusolverDnHandle_t handle, Address parameters, double* residual) { \
    return report(handle, parameters, residual, kUnknownResidual);                                           \
  }                                                                                                          \
  TW_EXPORT cusolverStatus_t get_sweeps(cusolverDnHandle_t handle, Address parameters, int* sweeps) {        \
    return report(handle, parameters, sweeps, kUnknownSweeps);                                               \
  }                                                                                                          \
  TW_EXPORT cusolverStatus_t drop(Address parameters) { return destroy(parameters); }

// The generalized problem always goes to cuSOLVER, which then has a report again.
#define TW_SYGVJ(routine, T, Real)                                                                          \
  TW_EXPORT cusolverStatus_t routine(                                                                       \
      cusolverDnHandle_t handle, cusolverEigType_t form, cusolverEigMode_t jobz, cublasFillMode_t uplo,     \
      int n, T* a, int lda, T* b, int ldb, Real* w, T* work, int lwork, int* info, syevjInfo_t params) {    \
    const auto status = pass_on<cusolverStatus_t>(handle, form, jobz, uplo, n, a, lda, b, ldb, w, work,     \
                                                  lwork, info, params);                                     \
    if (status == CUSOLVER_STATUS_SUCCESS) KnownParameters::instance().set(params, &Parameters::taken, {}); \
    return status;                                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

TW_PARAMETERS(syevjInfo_t, cusolverDnXsyevjSetTolerance, cusolverDnXsyevjSetMaxSweeps,
              cusolverDnXsyevjSetSortEig, cusolverDnXsyevjGetResidual, cusolverDnXsyevjGetSweeps,
              cusolverDnDestroySyevjInfo)
TW_PARAMETERS(gesvdjInfo_t, cusolverDnXgesvdjSetTolerance, cusolverDnXgesvdjSetMaxSweeps,
              cusolverDnXgesvdjSetSortEig, cusolverDnXgesvdjGetResidual, cusolverDnXgesvdjGetSweeps,
              cusolverDnDestroyGesvdjInfo)

TW_SYGVJ(cusolverDnSsygvj, float, float)
TW_SYGVJ(cusolverDnDsygvj, double, double)
TW_SYGVJ(cusolverDnChegvj, cuComplex, float)
TW_SYGVJ(cusolverDnZhegvj, cuDoubleComplex, double)

}  // namespace tw::cublas
