#include "tune/worker.hpp"

#include <unistd.h>

#include <nlohmann/json.hpp>

#include "device/backends.hpp"
#include "problem/columns.hpp"
#include "problem/error.hpp"
#include "store/records.hpp"
#include "tune/amd_compiler.hpp"
#include "tune/workbench.hpp"

// Both ends of the workers' protocol. A request is a CBOR map with a `verb`; a reply with an `error` is a
// refusal.
namespace tw {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Toolchain, device, sm, amd_target, code_object_version, options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelSource, file, entry, constants)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SentCandidate, candidate, untuned, binaries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Effort, samples, sample_us)

namespace {

using Message = nlohmann::json;

std::string encode(const Message& message) {
  std::string bytes;
  Message::to_cbor(message, bytes);
  return bytes;
}

class Server {
 public:
  Message answer(const Message& request) {
    const std::string verb = request.at("verb");
    if (verb == "compile")
      return {{"binary", compiler(request.at("toolchain")).compile(request.at("source"))}};
    if (verb == "prepare") {
      if (!workbench_) workbench_.emplace(request.at("device"), request.at("store"));
      workbench_->prepare(from_key(request.at("problem").get<std::string>()));
      return Message::object();
    }
    if (verb == "time") {
      const RaceTimes times =
          workbench_->time(request.at("sent"), request.at("vendor"), request.at("effort"));
      Message reply = {{"us", times.us}};
      if (times.vendor_us) reply["vendor_us"] = *times.vendor_us;
      return reply;
    }
    const std::optional<std::string> fault = workbench_->check(request.at("one"));
    return fault ? Message{{"error", *fault}, {"wrong", true}} : Message::object();
  }

 private:
  const Compiler& compiler(const Toolchain& toolchain) {
    // Compiling ahead must not keep the measuring worker from its core.
    constexpr int kNiceness = 5;
    if (compilers_.empty()) std::ignore = nice(kNiceness);
    std::shared_ptr<const Compiler>& opened = compilers_[toolchain];
    if (!opened) opened = toolchain.open();
    return *opened;
  }

  std::map<Toolchain, std::shared_ptr<const Compiler>> compilers_;
  std::optional<Workbench> workbench_;
};

}  // namespace

Toolchain Toolchain::of(const DeviceEntry& entry) {
  return entry.info.can(Capability::cuda_cpp) ? Toolchain{.sm = entry.info.sm}
                                              : Toolchain{.device = entry.id};
}

std::shared_ptr<const Compiler> Toolchain::open() const {
  if (!amd_target.empty()) return make_amd_compiler(amd_target, code_object_version, options);
  if (device.empty()) return cuda::make_compiler(sm);
  const std::shared_ptr<Device> owner = open_device(device);
  return {opencl::make_compiler(*owner, options).release(),
          [owner](const Compiler* compiler) { delete compiler; }};
}

template <class Reply>
Reply Worker::ask(const Reply& request, const Patience& patience) {
  try {
    if (!process_) process_.emplace();
    Reply reply = Reply::from_cbor(process_->ask(encode(request), patience));
    if (!reply.contains("error")) return reply;
    throw Mishap(reply.contains("wrong") ? outcome::kWrong : outcome::kFailed, reply.at("error"));
  } catch (...) {
    process_.reset();
    prepared_.reset();
    throw;
  }
}

Binary Worker::compile(const Toolchain& toolchain, const KernelSource& source, const Patience& patience) {
  return ask(Message{{"verb", "compile"}, {"toolchain", toolchain}, {"source", source}}, patience)
      .at("binary");
}

void Worker::prepare(const Setting& setting, const Patience& patience) {
  if (prepared_ == setting) return;
  ask(Message{{"verb", "prepare"},
              {"device", setting.device},
              {"store", setting.store},
              {"problem", to_key(setting.problem)}},
      patience);
  prepared_ = setting;
}

RaceTimes Worker::time(const std::vector<SentCandidate>& sent, bool with_vendor, Effort effort,
                       const Patience& patience) {
  const Message reply =
      ask(Message{{"verb", "time"}, {"sent", sent}, {"vendor", with_vendor}, {"effort", effort}}, patience);
  RaceTimes times{reply.at("us")};
  if (reply.contains("vendor_us")) times.vendor_us = reply.at("vendor_us").get<double>();
  return times;
}

void Worker::check(const SentCandidate& one, const Patience& patience) {
  ask(Message{{"verb", "check"}, {"one", one}}, patience);
}

void serve_as_worker() {
  unsetenv("TILEWRIGHT_LOG");
  Server server;
  answer_requests([&](const std::string& request) {
    try {
      return encode(server.answer(Message::from_cbor(request)));
    } catch (const std::exception& error) {
      return encode({{"error", error.what()}});
    }
  });
}

}  // namespace tw
