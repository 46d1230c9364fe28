#include "store/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/tune_progress.hpp"
#include "emit/records_yaml.hpp"
#include "problem/error.hpp"
#include "problem/json.hpp"
#include "tune/prune.hpp"

namespace tw::cli {
namespace {

struct StoreFlags {
  std::vector<std::string> files;
  std::string output = "-";
  std::string json_path;
  bool winners_only = false;
  bool failures = false;
  std::vector<std::string> kinds;
};

Store chosen_store(const Common& common) {
  Store store(store_path(common.store));
  require(!store.path().empty(), "--store is empty");
  return store;
}

Json counts_of(const Store& store) {
  return {{"store", store.path()},
          {"winners", store.winners().size()},
          {"measurements", store.measurements().size()},
          {"binaries", store.binaries().size()}};
}

std::string counts_line(const Json& counts) {
  return fmt::format("{}: {} winners, {} measurements, {} binaries\n", counts["store"].get<std::string>(),
                     counts["winners"].get<Index>(), counts["measurements"].get<Index>(),
                     counts["binaries"].get<Index>());
}

int report_counts(const Store& store, const StoreFlags& flags) {
  const Json counts = counts_of(store);
  report(counts_line(counts), counts, flags.json_path);
  return kDone;
}

int list_store(const StoreFlags& flags, const Common& common) {
  const Store store = chosen_store(common);
  Json json = counts_of(store);
  Json& results = json["results"] = Json::array();
  Table table({"device", "problem", "us", "kernel"});
  for (const WinnerRecord& winner : store.winners()) {
    const std::optional<Problem> problem = winner.parsed_problem();
    table.add({winner.device, problem ? describe(*problem) : winner.problem, format_time(winner.us),
               winner.candidate});
    Json& row = results.emplace_back(problem ? to_json(*problem) : Json{{"problem", winner.problem}});
    row.update({{"device", winner.device}, {"kernel", winner.candidate}, {"us", winner.us}});
  }
  report((results.empty() ? "" : table.text()) + counts_line(json), json, flags.json_path);
  return kDone;
}

int check_store(const StoreFlags& flags, const Common& common) {
  const Store store = chosen_store(common);
  std::vector<std::string> faults;
  try {
    faults = store.check();
  } catch (const Error& error) {
    faults = {error.what()};
  }
  std::string text;
  for (const std::string& fault : faults) text += fault + '\n';
  text += store.path() + (!faults.empty()                         ? " is damaged\n"
                          : std::filesystem::exists(store.path()) ? " is sound\n"
                                                                  : " does not exist yet\n");
  report(text, {{"store", store.path()}, {"ok", faults.empty()}, {"faults", faults}}, flags.json_path);
  return faults.empty() ? kDone : kFailed;
}

int export_store(const StoreFlags& flags, const Common& common) {
  const Store store = chosen_store(common);
  require(std::filesystem::exists(store.path()), "there is no store {}", store.path());
  const std::string yaml = to_yaml(flags.winners_only ? Records{store.winners()} : store.records());
  require(std::ssize(yaml) <= kMaxExportBytes,
          "the export would be over 1 GiB, which is too large to import; use --winners-only, or copy the "
          "store itself");
  write_file(flags.output, yaml);
  return kDone;
}

int import_store(const StoreFlags& flags, const Common& common) {
  require(!flags.files.empty(), "import needs a YAML file, or a folder of them");
  const Store store = chosen_store(common);
  store.merge(read_yaml_records(flags.files));
  return report_counts(store, flags);
}

int merge_stores(const StoreFlags& flags, const Common& common) {
  require(!flags.files.empty(), "merge needs the stores to take from");
  std::vector<Store> others;
  for (const std::string& file : flags.files) {  // so that a bad one does not even make the store
    require(std::filesystem::is_regular_file(file), "there is no store {}", file);
    try {
      others.emplace_back(file).require_mergeable();
    } catch (const Error& error) {
      throw Error(TW_INVALID_ARGUMENT, error.what());
    }
  }
  const Store store = chosen_store(common);
  store.merge(others);
  return report_counts(store, flags);
}

int prune_store(const StoreFlags& flags, const Common& common) {
  const Store store = chosen_store(common);
  const std::vector<std::string> kinds = store.devices();
  for (const std::string& kind : flags.kinds) {
    require(std::ranges::count(kinds, kind) > 0, "{} has nothing for the device '{}'{}", store.path(), kind,
            kinds.empty() ? "" : fmt::format("; --kind takes one of: '{}'", fmt::join(kinds, "', '")));
  }
  if (!std::filesystem::exists(store.path())) return report_counts(store, flags);
  store.require_writable();
  for (const std::string& kind : flags.kinds) store.drop_device(kind);
  if (flags.failures) store.drop_mishaps();
  store.drop_binaries(unused_binaries(store, list_devices()));
  store.compact();
  return report_counts(store, flags);
}

int refresh_store(const StoreFlags& flags, const Common& common) {
  TuneProgress progress(common.verbose);
  const RefreshResult result =
      Tuner({.devices = common.devices, .store = chosen_store(common).path()}, progress, Interruption::flag())
          .refresh();
  report(fmt::format("winners: {} current, {} rebuilt and rechecked, {} dropped, {} skipped\n",
                     result.current, result.renewed, result.dropped, result.skipped),
         {{"current", result.current},
          {"renewed", result.renewed},
          {"dropped", result.dropped},
          {"skipped", result.skipped}},
         flags.json_path);
  return kDone;
}

}  // namespace

void add_store(Command& root) {
  auto flags = std::make_shared<StoreFlags>();
  const auto with_flags = [flags](int (*body)(const StoreFlags&, const Common&)) {
    return [flags, body](const Common& common) { return body(*flags, common); };
  };
  Command store = root.subcommand("store", "Look after the tuning store");
  store.examples("tilewright store list\ntilewright store merge shard-*.db --store all.db");
  store.subcommand("list", "List the winners")
      .json(flags->json_path)
      .examples("tilewright store list --json -")
      .action(with_flags(list_store));
  store.subcommand("check", "Look for damage in the file and its binaries")
      .json(flags->json_path)
      .examples("tilewright store check --store all.db")
      .action(with_flags(check_store));
  store.subcommand("export", "Write winners, measurements and runs as YAML")
      .output("file", flags->output, "Default: standard output")
      .flag("--winners-only", flags->winners_only, "Leave the measurements and runs out")
      .examples("tilewright store export tuning/h100.yaml --winners-only")
      .action(with_flags(export_store));
  store.subcommand("import", "Add exported YAML to the store")
      .inputs(flags->files, "Files, or folders of them; - is standard input")
      .json(flags->json_path)
      .examples("tilewright store import tuning/")
      .action(with_flags(import_store));
  store.subcommand("merge", "Add other stores to this one; of two winners the faster stays")
      .inputs(flags->files, "The stores to take from")
      .json(flags->json_path)
      .examples("tilewright store merge shard-*.db --store all.db")
      .action(with_flags(merge_stores));
  store.subcommand("prune", "Remove binaries that no winner uses, and shrink the file")
      .flag("--failures", flags->failures, "Also forget candidates that hung, crashed or did not build")
      .repeated("--kind", "DEVICE", flags->kinds,
                "Also remove everything for a device, as `store list` names it")
      .json(flags->json_path)
      .examples("tilewright store prune --failures")
      .action(with_flags(prune_store));
  store
      .subcommand("refresh",
                  "Rebuild and recheck winners after an import, or a new driver, compiler or release")
      .json(flags->json_path)
      .examples("tilewright store refresh --device cuda:0")
      .action(with_flags(refresh_store));
}

}  // namespace tw::cli
