#include "bench/manifest.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "problem/arithmetic.hpp"
#include "problem/error.hpp"

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr const char* kManifest = "workload.yaml";

void require_keys(const YAML::Node& node, const std::string& what, const std::set<std::string>& known = {}) {
  require(node.IsMap(), "{} must be a mapping", what);
  for (const auto& entry : node) {
    const auto key = entry.first.as<std::string>();
    require(known.empty() || known.contains(key), "line {}: {} has no key '{}'", entry.first.Mark().line + 1,
            what, key);
  }
}

class ManifestReader {
 public:
  explicit ManifestReader(const fs::path& shipped) : common_(shipped / "common") {
    const fs::path file = common_ / "implementations.yaml";
    require(fs::exists(file), "{} is missing: the workloads were not built or installed", file.string());
    standard_ = YAML::LoadFile(file);
  }

  void read(const fs::path& folder) {
    const std::string name = folder.filename();
    auto workload = std::ranges::find(workloads, name, &Workload::name);
    if (workload == workloads.end()) workload = workloads.insert(workload, {name});
    try {
      require(fs::file_size(folder / kManifest) <= 256 * kKiB, "a manifest may have 256 KiB at most");
      add_to(*workload, YAML::LoadFile(folder / kManifest), folder);
    } catch (const std::runtime_error& error) {
      fail(TW_INVALID_ARGUMENT, "{}: {}", (folder / kManifest).string(), error.what());
    }
  }

  std::vector<Workload> workloads;

 private:
  void add_to(Workload& workload, const YAML::Node& manifest, const fs::path& folder) const {
    require_keys(manifest, "a manifest",
                 {"description", "sizes", "tolerance", "reference", "implementations"});
    if (const YAML::Node sizes = manifest["sizes"]) {
      require_keys(sizes, "sizes");
      for (const auto& size : sizes)
        workload.sizes[size.first.as<std::string>()] = parameters_of(size.second);
    }
    if (const YAML::Node tolerance = manifest["tolerance"]) {
      require_keys(tolerance, "tolerance", {"f32", "f64", "scale"});
      for (const Type type : {Type::f32, Type::f64}) {
        if (const YAML::Node value = tolerance[std::string(name(type))])
          workload.tolerances[type] = value.as<double>();
      }
      if (tolerance["scale"]) workload.scale = tolerance["scale"].as<double>();
    }
    if (manifest["reference"])
      workload.reference = implementation("reference", manifest["reference"], folder);
    if (const YAML::Node list = manifest["implementations"]) {
      require_keys(list, "implementations");
      for (const auto& entry : list) {
        const Implementation added = implementation(entry.first.as<std::string>(), entry.second, folder);
        std::erase_if(workload.implementations,
                      [&](const Implementation& old) { return old.name == added.name; });
        workload.implementations.push_back(added);
      }
    }
    require(!workload.sizes.empty() && !workload.tolerances.empty() && !workload.reference.run.empty(),
            "a new workload needs sizes, tolerance and reference");
  }

  static std::string parameters_of(const YAML::Node& size) {
    require_keys(size, "a size");
    std::string text;
    for (const auto& parameter : size) {
      text += fmt::format("{}{}={}", text.empty() ? "" : ",", parameter.first.as<std::string>(),
                          parameter.second.as<std::int64_t>());
    }
    return text;
  }

  Implementation implementation(const std::string& name, const YAML::Node& given,
                                const fs::path& folder) const {
    const bool is_standard = given.IsScalar() && given.Scalar() == "standard";
    require(!is_standard || standard_[name].IsDefined(), "there is no standard implementation '{}'", name);
    const YAML::Node node = is_standard ? standard_[name] : given;
    require_keys(node, name, {"build", "run", "needs", "on_device"});
    const auto command = [&](const char* key) {
      std::vector<std::string> words;
      if (!node[key]) return words;
      require(node[key].IsSequence(), "{}'s {} must be a list of words", name, key);
      words = node[key].as<std::vector<std::string>>();
      substitute(words, "workload", folder.filename());
      substitute(words, "folder", folder);
      substitute(words, "common", common_);
      return words;
    };
    Implementation made{name, command("build"), command("run"), node["needs"].as<std::string>(""),
                        node["on_device"] && node["on_device"].as<bool>()};
    require(!made.run.empty(), "{} needs a command to run", name);
    return made;
  }

  fs::path common_;
  YAML::Node standard_;
};

std::set<fs::path> workload_folders(const fs::path& root) {
  require(fs::is_directory(root), "{} is not a folder", root.string());
  if (fs::exists(root / kManifest)) return {fs::canonical(root)};
  std::set<fs::path> folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::canonical(root))) {
    if (fs::exists(entry.path() / kManifest)) folders.insert(entry.path());
  }
  require(!folders.empty(), "neither {} nor any folder in it has a {}", root.string(), kManifest);
  return folders;
}

}  // namespace

void substitute(std::vector<std::string>& command, const std::string& key, const std::string& value) {
  const std::string marker = '{' + key + '}';
  for (std::string& word : command) {
    for (std::size_t at = word.find(marker); at != std::string::npos;
         at = word.find(marker, at + value.size()))
      word.replace(at, marker.size(), value);
  }
}

std::vector<Workload> read_workloads(const fs::path& shipped, const std::vector<std::string>& others) {
  ManifestReader reader(shipped);
  std::vector<fs::path> roots = {shipped};
  roots.insert(roots.end(), others.begin(), others.end());
  for (const fs::path& root : roots) {
    for (const fs::path& folder : workload_folders(root)) reader.read(folder);
  }
  return std::move(reader.workloads);
}

}  // namespace tw
