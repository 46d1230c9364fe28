#pragma once

#include <fstream>

#include "support/support.hpp"

namespace tw::test {

/// How a program ended, and what TILEWRIGHT_LOG says of it.
struct LoggedRun : Outcome {
  std::vector<std::string> taken;  ///< The lines that name a kernel.
  std::vector<std::string> forwarded;
};

inline LoggedRun run_logged(const std::vector<std::string>& command,
                            std::map<std::string, std::string> variables) {
  const TemporaryFolder folder;
  variables.try_emplace("TILEWRIGHT_LOG", folder.path() / "log");
  LoggedRun run{run_program(command, variables)};
  std::ifstream log(folder.path() / "log");
  for (std::string line; std::getline(log, line);)
    (line.find("\"kernel\":null") == std::string::npos ? run.taken : run.forwarded).push_back(line);
  return run;
}

}  // namespace tw::test
