#pragma once

#include <algorithm>

#include "problem/columns.hpp"
#include "problem/json.hpp"
#include "problem/text.hpp"
#include "store/store.hpp"
#include "support/support.hpp"

namespace tw::test {

/// Runs the preloaded library between a mock library and a mock driver.
class OnMocks : public testing::Test {
 protected:
  using Variables = std::map<std::string, std::string>;

  /// `client` is the library in `mocks` that makes the calls.
  explicit OnMocks(std::string client) : client_(std::move(client)) {}

  /// The program's output, with repeated lines given once.
  std::string run(std::vector<std::string> words, Variables variables = {}) {
    const std::filesystem::path log = folder_.path() / "log";
    remove(log);
    words.insert(words.begin(), {build_ / "bin/cublas_host", build_ / "mocks" / client_});
    variables.insert({{"LD_PRELOAD", build_ / "lib/libtilewright_cublas.so"}, {"TILEWRIGHT_LOG", log}});
    const std::string output = output_of(words, variables);
    const std::string entries = read_file(log);
    log_.clear();
    for (const std::string_view line : split(entries, '\n')) {
      if (!line.empty()) log_.push_back(Json::parse(line));
    }
    last_ = log_.empty() ? Json() : log_.back();

    std::vector<std::string_view> lines = split(trimmed(output), '\n');
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    std::string text;
    for (const std::string_view line : lines) text += std::string(line) + '\n';
    return text;
  }

  /// Stores the problem's kernels as tested, and returns its candidate.
  std::string stock(const Problem& problem) {
    return std::string(trimmed(output_of({build_ / "bin/cublas_stock", to_key(problem)}, {})));
  }

  void store_winner(const Problem& problem, const std::string& candidate, double us,
                    std::optional<double> vendor_us) const {
    store_.set_winner({"cuda/Mock/108", to_key(problem), candidate, "", us, us, vendor_us});
  }

  TemporaryFolder folder_;
  Store store_{folder_.path() / "store.db"};
  std::vector<Json> log_;
  Json last_;  ///< The log's last line.
  std::string errors_;

 private:
  std::string output_of(const std::vector<std::string>& command, Variables variables) {
    variables.insert({{"LD_LIBRARY_PATH", build_ / "mocks"},
                      {"ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0"},
                      {"TILEWRIGHT_STORE", store_.path()}});
    const Outcome outcome = run_program(command, variables);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    errors_ = outcome.err;
    return outcome.out;
  }

  std::filesystem::path build_ = build_folder();
  std::string client_;
};

}  // namespace tw::test
