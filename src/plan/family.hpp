#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/info.hpp"
#include "plan/plan.hpp"

namespace tw {

/// Where a plan will run.
struct Target {
  const DeviceInfo& device;
  Index scratch_limit = 0;
  /// The estimate for the best candidate of a normalized child problem, in microseconds.
  std::function<double(const Problem&)> estimate_child;
};

/// The values of a family's parameters, in the order of its `parameter_names`.
using Parameters = std::vector<int>;

/// What only some problems of an operation ask of a kernel.
enum class Feature : std::uint8_t { indirect, epilogue };

inline Set<Feature> features_of(const Problem& problem) {
  Set<Feature> features;
  if (problem.indirect) features.insert(Feature::indirect);
  if (problem.bias || problem.activation != Activation::none) features.insert(Feature::epilogue);
  return features;
}

/// What a family serves. It is never asked about anything else, so a new type or feature needs no change to
/// the families that lack it.
struct Domain {
  Set<Op> operations;
  Set<Type> types = kBlasTypes;
  Set<Feature> features = {Feature::indirect};
  Set<Capability> needs;

  bool contains(const Problem& problem, const DeviceInfo& device) const {
    return operations.contains(problem.op) && types.contains(problem.type) &&
           features.contains(features_of(problem)) && device.capabilities().contains(needs);
  }
};

/// One kernel idea. Write a new one with `FamilyOf`, and list it in its operation's `families/list.cpp`.
class Family {
 public:
  virtual ~Family() = default;
  virtual std::string_view name() const = 0;
  virtual const Domain& domain() const = 0;
  virtual std::vector<std::string_view> parameter_names() const = 0;
  virtual Parameters default_parameters() const = 0;

  /// The accepted settings that are worth a try; none where the family does not serve the problem.
  virtual std::vector<Parameters> candidates(const Problem&, const Target&) const = 0;
  /// Whether a setting, perhaps one tuned for another problem, gives right results within the target's
  /// limits.
  virtual bool accepts(const Problem&, const Target&, const Parameters&) const = 0;
  /// For an accepted setting: the expected time in microseconds, and the plan.
  virtual double estimate(const Problem&, const Target&, const Parameters&) const = 0;
  virtual Plan plan(const Problem&, const Target&, const Parameters&) const = 0;
};

/// Every family, for every kind of device.
std::span<const Family* const> all_families();

struct Candidate {
  const Family* family = nullptr;
  Parameters parameters;

  /// `family:name=value,...`, as reports show it and the store keeps it.
  std::string text() const;
  /// Throws an Error for an unknown family or parameter. Parameters that are left out take their default, so
  /// stored candidates outlive the addition of one.
  static Candidate parse(std::string_view text);

  bool operator==(const Candidate&) const = default;
};

template <class Config>
struct Parameter {
  std::string_view name;
  int Config::*member;
};

/// Makes a Family from a struct of typed parameters. `Config` has `int` members with defaults, and:
///
///     static constexpr std::string_view kName;
///     static constexpr Domain kDomain;
///     static constexpr auto parameters();  // an array of Parameter<Config>
///     static bool serves(const Problem&, const DeviceInfo&);  // optional: narrows the domain, as by size
///     static std::vector<Config> space(const Problem&, const Target&);  // not all need fit
///     bool fits(const Problem&, const Target&) const;
///     double estimate(const Problem&, const Target&) const;
///     Plan plan(const Problem&, const Target&) const;
template <class Config>
class FamilyOf final : public Family {
 public:
  static const Family* instance() {
    static const auto* const family = new FamilyOf;
    return family;
  }

  std::string_view name() const override { return Config::kName; }
  const Domain& domain() const override { return Config::kDomain; }

  std::vector<std::string_view> parameter_names() const override {
    std::vector<std::string_view> list;
    for (const auto& parameter : Config::parameters()) list.push_back(parameter.name);
    return list;
  }

  Parameters default_parameters() const override { return pack({}); }

  std::vector<Parameters> candidates(const Problem& problem, const Target& target) const override {
    std::vector<Parameters> list;
    if (!serves(problem, target.device)) return list;
    for (const Config& config : Config::space(problem, target)) {
      if (config.fits(problem, target)) list.push_back(pack(config));
    }
    return list;
  }

  bool accepts(const Problem& problem, const Target& target, const Parameters& values) const override {
    return serves(problem, target.device) && unpack(values).fits(problem, target);
  }

  double estimate(const Problem& problem, const Target& target, const Parameters& values) const override {
    return unpack(values).estimate(problem, target);
  }

  Plan plan(const Problem& problem, const Target& target, const Parameters& values) const override {
    return unpack(values).plan(problem, target);
  }

 private:
  static bool serves(const Problem& problem, const DeviceInfo& device) {
    if (!Config::kDomain.contains(problem, device)) return false;
    if constexpr (requires { Config::serves(problem, device); }) return Config::serves(problem, device);
    return true;
  }

  static Parameters pack(const Config& config) {
    Parameters values;
    values.reserve(Config::parameters().size());
    for (const auto& parameter : Config::parameters()) values.push_back(config.*parameter.member);
    return values;
  }

  static Config unpack(const Parameters& values) {
    Config config;
    std::size_t i = 0;
    for (const auto& parameter : Config::parameters()) config.*parameter.member = values[i++];
    return config;
  }
};

}  // namespace tw
