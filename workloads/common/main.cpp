// The C++ versions of the shipped workloads: native WORKLOAD reference|openmp|device FOLDER.
#include "common/job.hpp"
#include "problem/error.hpp"

namespace tw::workloads {

Versions black_scholes(bool is_double);
Versions dbscan(bool is_double);
Versions gpairs(bool is_double);
Versions kmeans(bool is_double);
Versions knn(bool is_double);
Versions l2_norm(bool is_double);
Versions pairwise_distance(bool is_double);
Versions pca(bool is_double);
Versions rambo(bool is_double);

namespace {

int run_version(const std::string& workload, const std::string& version, const std::string& folder) {
  const std::map<std::string, Versions (*)(bool)> workloads = {{"black_scholes", black_scholes},
                                                               {"dbscan", dbscan},
                                                               {"gpairs", gpairs},
                                                               {"kmeans", kmeans},
                                                               {"knn", knn},
                                                               {"l2_norm", l2_norm},
                                                               {"pairwise_distance", pairwise_distance},
                                                               {"pca", pca},
                                                               {"rambo", rambo}};
  require(workloads.contains(workload), "there is no C++ version of {}", workload);
#ifndef _OPENMP
  if (version == "openmp") return kSkipped;
#endif
  Job job(workload, folder);
  workloads.at(workload)(job.is_double()).at(version)(job);
  return 0;
}

}  // namespace
}  // namespace tw::workloads

int main(int argc, char** argv) {
  try {
    tw::require(argc == 4, "usage: native WORKLOAD reference|openmp|device FOLDER");
    return tw::workloads::run_version(argv[1], argv[2], argv[3]);
  } catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    const auto* error = dynamic_cast<const tw::Error*>(&failure);
    const bool cannot =
        error != nullptr && (error->status() == TW_UNSUPPORTED || error->status() == TW_OUT_OF_MEMORY);
    return cannot ? tw::workloads::kSkipped : 1;
  }
}
