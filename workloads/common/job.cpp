#include "common/job.hpp"

#include <chrono>
#include <filesystem>
#include <fstream>

#include "problem/error.hpp"
#include "problem/text.hpp"

namespace tw::workloads {
namespace {

std::string setting(const char* variable) {
  const std::optional<std::string> value = environment(variable);
  require(value.has_value(), "{} is not set: run this through `tilewright bench --workloads`", variable);
  return *value;
}

/// Runs `move(file, first, count)` on stretches of a file's bytes, side by side. Says whether all went well.
bool move_in_stretches(const std::string& path, std::ios::openmode mode, Index bytes,
                       const std::function<void(std::fstream&, Index, Index)>& move) {
  constexpr Index kStretch = 16 * kMiB;
  bool good = true;
#pragma omp parallel for reduction(&& : good) if (bytes > kStretch)
  for (Index first = 0; first < bytes; first += kStretch) {
    std::fstream file(path, mode | std::ios::binary);
    move(file, first, std::min(kStretch, bytes - first));
    good = good && file.good();
  }
  return good;
}

}  // namespace

Job::Job(std::string workload, std::string folder)
    : workload_(std::move(workload)),
      folder_(std::move(folder)),
      is_double_(setting("WORKLOAD_TYPE") == "f64") {
  const std::string text = setting("WORKLOAD_PARAMETERS");
  for (const auto& [name, digits] : split_assignments(text, ',')) {
    const Index value = parameters_[std::string(name)] = std::stoll(std::string(digits));
    require(value > 0, "parameter {} is {}, but must be above 0", name, value);
  }
}

template <class Real>
Numbers<Real> Job::input(const std::string& name) const {
  const std::string path = setting("WORKLOAD_INPUTS") + '/' + name + ".bin";
  Numbers<Real> values(std::filesystem::file_size(path) / sizeof(Real));
  const auto read = [&](std::fstream& file, Index first, Index count) {
    file.seekg(first).read(reinterpret_cast<char*>(values.data()) + first, count);
  };
  require(move_in_stretches(path, std::ios::in, std::span(values).size_bytes(), read), "cannot read {}",
          path);
  return values;
}

void Job::write(const char* folder_variable, const std::string& name, std::span<const std::byte> bytes) {
  const std::string path = setting(folder_variable) + '/' + name;
  require(std::ofstream(path).good(), "cannot make {}", path);
  const auto write = [&](std::fstream& file, Index first, Index count) {
    file.seekp(first).write(reinterpret_cast<const char*>(bytes.data()) + first, count).flush();
  };
  require(move_in_stretches(path, std::ios::in | std::ios::out, std::ssize(bytes), write),
          "cannot write {}: is its disk full? TMPDIR chooses the folder", path);
}

template <class Real>
Numbers<Real> Job::make_input(const std::string& name, Index count, double least, double most, double grid) {
  const Uniform draws = uniform(least, most, grid);
  Numbers<Real> values(count);
#pragma omp parallel for
  for (Index i = 0; i < count; ++i) values[i] = static_cast<Real>(draws[i]);
  write_input(name, values);
  return values;
}

template Numbers<float> Job::input(const std::string&) const;
template Numbers<double> Job::input(const std::string&) const;
template Numbers<float> Job::make_input(const std::string&, Index, double, double, double);
template Numbers<double> Job::make_input(const std::string&, Index, double, double, double);

void Job::time(const std::function<void()>& body) const {
  body();
  std::string times;
  for (Index left = std::stoll(setting("WORKLOAD_REPEATS")); left > 0; --left) {
    const auto start = std::chrono::steady_clock::now();
    body();
    times += fmt::format(
        "{}\n", std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  write("WORKLOAD_OUTPUTS", "times.txt", std::as_bytes(std::span(times)));
}

void Job::write_work(double flops, double elements) const {
  const std::string work = fmt::format("{} {}\n", flops, elements * (is_double_ ? 8 : 4));
  write("WORKLOAD_OUTPUTS", "work.txt", std::as_bytes(std::span(work)));
}

}  // namespace tw::workloads
