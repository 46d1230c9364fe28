#include "cli/command.hpp"

namespace tw::cli {

void add_devices(Command& root);
void add_shapes(Command& root);
void add_explain(Command& root);
void add_bench(Command& root);
void add_tune(Command& root);
void add_race(Command& root);
void add_race_triangles(Command& root);
void add_run(Command& root);
void add_store(Command& root);
void add_build(Command& root);
void add_manual(Command& root);
void add_worker(Command& root);
void add_profile(Command& root);

}  // namespace tw::cli

int main(int argc, char** argv) {
  using namespace tw::cli;
  return run(argc, argv, [](Command& root) {
    root.examples(
        "tilewright tune -- python train.py\n"
        "tilewright run -- python train.py\n"
        "tilewright tune shapes.csv\n"
        "tilewright bench shapes.csv --against cublas");
    add_devices(root);
    add_shapes(root);
    add_explain(root);
    add_bench(root);
    add_tune(root);
    add_run(root);
    add_store(root);
    add_build(root);
    add_manual(root);
    add_worker(root);
    add_race(root);
    add_race_triangles(root);
    add_profile(root);
  });
}
