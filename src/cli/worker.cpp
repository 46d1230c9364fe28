#include "tune/worker.hpp"

#include "cli/command.hpp"

namespace tw::cli {

void add_worker(Command& root) {
  root.subcommand("worker", "Compile and run candidates for the tuner")
      .hidden()
      .action([](const Common& /*common*/) -> int { serve_as_worker(); });
}

}  // namespace tw::cli
