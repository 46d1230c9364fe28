#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <set>

#include "subject.hpp"

namespace {
int second_argument = 0;
}  // namespace

int given_number() { return second_argument; }

Matrix multiply(int order, const Matrix& a, const Matrix& b, double beta, Matrix c) {
  const double one = 1;
  c.resize(a.size());
  dgemm_("N", "N", &order, &order, &order, &one, a.data(), &order, b.data(), &order, &beta, c.data(), &order);
  return c;
}

void print_distinct(const Matrix& values) {
  for (const double value : std::set(values.begin(), values.end())) std::printf("%.17g ", value);
}

void make_the_call() {
  constexpr int kOrder = 300;
  const Matrix ones(std::size_t{kOrder} * kOrder, 1);
  print_distinct(multiply(kOrder, ones, ones));
}

int in_a_fork(const std::function<int()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(work());
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

pid_t find_helper() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    int segment = 0;
    shmid_ds status{};
    if (line.find("/SYSV") == std::string::npos ||
        std::sscanf(line.c_str(), "%*s %*s %*s %*s %d", &segment) != 1 ||
        shmctl(segment, IPC_STAT, &status) != 0)
      continue;
    std::string name;
    std::ifstream("/proc/" + std::to_string(status.shm_lpid) + "/comm") >> name;
    if (name == "tilewright-help") return status.shm_lpid;
  }
  return 0;
}

int main(int argc, char** argv) {
  alarm(550);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  Scenarios all;
  for (const auto& some : {process_scenarios, arithmetic_scenarios, driver_scenarios, failure_scenarios})
    all.merge(some());
  if (argc < 2 || !all.contains(argv[1])) return 2;
  if (argc > 2) second_argument = std::atoi(argv[2]);
  all[argv[1]]();
}
