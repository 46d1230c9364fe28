#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "device/info.hpp"
#include "families/plan.hpp"

namespace tw {

/// Where a plan will run.
struct Target {
  const DeviceInfo& device;
  Index scratch_limit = 0;
  /// The estimate for the best candidate of a normalized child problem, in microseconds.
  std::function<double(const Problem&)> estimate_child;
};

/// The values of a family's parameters, in the order of its `parameter_names`.
using Parameters = std::array<int, 12>;

/// One kernel idea. Write a new one with `FamilyOf`, and list it in `registry.cpp`.
class Family {
 public:
  virtual ~Family() = default;
  virtual std::string_view name() const = 0;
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
  Parameters parameters{};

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
///     static constexpr auto parameters();                        // an array of Parameter<Config>
///     static bool serves(const Problem&, const DeviceInfo&);
///     static std::vector<Config> space(const Problem&, const Target&);   // may hold settings that do not
///     fit bool fits(const Problem&, const Target&) const; double estimate(const Problem&, const Target&)
///     const; Plan plan(const Problem&, const Target&) const;
template <class Config>
class FamilyOf final : public Family {
 public:
  static const Family* instance() {
    static const auto* const family = new FamilyOf;
    return family;
  }

  std::string_view name() const override { return Config::kName; }

  std::vector<std::string_view> parameter_names() const override {
    std::vector<std::string_view> list;
    for (const auto& parameter : Config::parameters()) list.push_back(parameter.name);
    return list;
  }

  Parameters default_parameters() const override { return pack({}); }

  std::vector<Parameters> candidates(const Problem& problem, const Target& target) const override {
    std::vector<Parameters> list;
    if (!Config::serves(problem, target.device)) return list;
    for (const Config& config : Config::space(problem, target)) {
      if (config.fits(problem, target)) list.push_back(pack(config));
    }
    return list;
  }

  bool accepts(const Problem& problem, const Target& target, const Parameters& values) const override {
    return Config::serves(problem, target.device) && unpack(values).fits(problem, target);
  }

  double estimate(const Problem& problem, const Target& target, const Parameters& values) const override {
    return unpack(values).estimate(problem, target);
  }

  Plan plan(const Problem& problem, const Target& target, const Parameters& values) const override {
    return unpack(values).plan(problem, target);
  }

 private:
  static Parameters pack(const Config& config) {
    static_assert(Config::parameters().size() <= Parameters{}.size());
    Parameters values{};
    std::size_t i = 0;
    for (const auto& parameter : Config::parameters()) values[i++] = config.*parameter.member;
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
