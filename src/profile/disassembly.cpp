#include "profile/disassembly.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "device/embedded.hpp"
#include "problem/text.hpp"
#include "profile/reader.hpp"
#include "profile/symbols.hpp"

namespace tw::profile {
namespace {

struct MachineCode {
  Cell registers;
  Cell spill_bytes;
  Cell shared_bytes;
  std::string listing;
};

/// The number after the first `label`.
Cell number_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return {};
  return std::int64_t{std::strtol(std::string(text.substr(at + label.size(), 32)).c_str(), nullptr, 0)};
}

std::string_view from(std::string_view text, std::string_view start) {
  return text.substr(std::min(text.find(start), text.size()));
}

/// The frame, and the part of the red zone beneath it that is used.
std::int64_t x86_stack_bytes(std::string_view listing) {
  std::int64_t frame = 0;
  std::int64_t red_zone = 0;
  for (const std::string_view line : split(listing, '\n')) {
    const Cell constant = number_after(line, line.ends_with(",%rsp") ? "$" : "-");
    const auto* bytes = std::get_if<std::int64_t>(&constant);
    if (bytes == nullptr) continue;
    if (line.ends_with(",%rsp") && !from(line, "\tsub ").empty()) frame = std::max(frame, *bytes);
    if (!from(line, "(%rsp)").empty()) red_zone = std::max(red_zone, *bytes);
  }
  return frame + red_zone;
}

class Disassembler {
 public:
  explicit Disassembler(const Warn& notice) : notice_(notice) {}

  MachineCode cubin(const std::string& path, const std::string& kernel, const std::string& symbol_index) {
    const std::string usage = run({"cuobjdump", "-res-usage", "-fun", kernel, path});
    const std::string_view own = from(usage, "Function " + kernel + ':');
    return {number_after(own, "REG:"), number_after(own, "STACK:"), number_after(own, "SHARED:"),
            with_source(run({"nvdisasm", "-g", "-c", "-fun", symbol_index, path}))};
  }

  MachineCode amd_object(const std::string& path, const std::string& kernel) {
    MachineCode code{.listing =
                         with_source(run({llvm("objdump"), "-l", "--disassemble-symbols=" + kernel, path}))};
    // The notes are a YAML list with an entry for each kernel.
    const std::string notes = run({llvm("readelf"), "--notes", path});
    const std::size_t symbol = notes.find(' ' + kernel + ".kd\n");
    if (symbol == std::string::npos) return code;
    const std::string_view own =
        std::string_view(notes).substr(std::min(notes.rfind("\n  - ", symbol), symbol));
    code.registers = number_after(own, ".vgpr_count:");
    code.spill_bytes = number_after(own, ".private_segment_fixed_size:");
    code.shared_bytes = number_after(own, ".group_segment_fixed_size:");
    return code;
  }

  MachineCode pocl_object(const std::string& path, const std::string& kernel) {
    // PoCL's entry point inlines this function, which runs a whole work-group, and loses its source lines.
    const std::string text =
        run({"objdump", "-l", "--no-show-raw-insn", "--disassemble=_pocl_kernel_" + kernel, path});
    MachineCode code{.listing = with_source(text)};
    if (text.find("x86-64") == std::string::npos) return code;
    std::set<long> vectors;
    for (std::size_t at = 0; (at = text.find("mm", at + 1)) != std::string::npos;) {
      if (at >= 2 && text[at - 2] == '%') vectors.insert(std::strtol(&text[at + 2], nullptr, 10));
    }
    code.registers = static_cast<std::int64_t>(vectors.size());
    code.spill_bytes = x86_stack_bytes(text);
    return code;
  }

  std::string run(std::vector<std::string> command) {
    const std::string tool = command[0];
    for (const std::string& folder :
         {std::string(), environment("CUDA_HOME").value_or("/usr/local/cuda") + "/bin/"}) {
      command[0] = folder + tool;
      if (std::optional<std::string> output = output_of(command)) return *output;
    }
    notice_(fmt::format("machine code is incomplete: {} is not on PATH, or cannot read the code", tool));
    return "";
  }

 private:
  /// The newest, since an old LLVM cannot read code for new GPUs.
  const std::string& llvm(const std::string& tool) {
    const auto [entry, is_new] = llvm_tools_.try_emplace(tool, "llvm-" + tool);
    for (int version = 30; is_new && version >= 14; --version) {
      const std::string name = fmt::format("llvm-{}-{}", tool, version);
      if (output_of({name, "--version"})) return entry->second = name;
    }
    return entry->second;
  }

  std::string source_line(const std::string& path, std::size_t number) {
    const auto [entry, is_new] = sources_.try_emplace(path);
    std::vector<std::string>& lines = entry->second;
    if (is_new) {
      std::stringstream text;
      std::error_code missing;
      if (std::filesystem::is_regular_file(path, missing)) text << std::ifstream(path).rdbuf();
      for (const auto& [name, contents] : kernel_files()) {
        if (path.ends_with(fmt::format("kernels/{}", name))) text.str(std::string(contents));
      }
      for (std::string line; std::getline(text, line);) lines.emplace_back(trimmed(line));
    }
    return fmt::format("; {}:{}: {}\n", std::filesystem::path(path).filename().string(), number,
                       number - 1 < lines.size() ? lines[number - 1] : "");
  }

  /// Keeps a tool's instructions and labels, and puts the source's text beside each of its positions.
  std::string with_source(const std::string& output) {
    std::string listing;
    for (const std::string_view raw : split(output, '\n')) {
      std::string_view line = trimmed(raw);
      const bool is_indented = raw.starts_with('\t') || raw.starts_with(' ');
      if (line.starts_with("//## File \"")) {  // nvdisasm
        const std::vector<std::string_view> parts = split(line, '"');
        const Cell number = number_after(line, "\", line ");
        if (const auto* value = std::get_if<std::int64_t>(&number))
          listing += source_line(std::string(parts[1]), *value);
      } else if (!is_indented && line.find('/') != std::string_view::npos) {  // objdump: `path:line`
        line = line.substr(0, line.find(" (discriminator"));
        if (line.starts_with("; ")) line.remove_prefix(2);
        const std::size_t colon = line.rfind(':');
        const long number = std::strtol(std::string(line.substr(colon + 1)).c_str(), nullptr, 10);
        if (number > 0) listing += source_line(std::string(line.substr(0, colon)), number);
      } else if (line.starts_with(".L_") ||
                 (is_indented && !line.empty() && line[0] != '.' && !line.starts_with("//"))) {
        listing += fmt::format("    {}\n", line);
      }
    }
    return listing;
  }

  const Warn& notice_;
  std::map<std::string, std::string> llvm_tools_;
  std::map<std::string, std::vector<std::string>> sources_;
};

int machine_of(const std::string& path) {
  Elf64_Ehdr header = {};
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
  return header.e_machine;
}

/// Each function's name, with its place in the symbol table.
std::map<std::string, std::string> functions_in(const std::string& symbol_table) {
  std::map<std::string, std::string> functions;
  for (const std::string_view line : split(symbol_table, '\n')) {
    if (line.find(" FUNC ") != std::string_view::npos && line.find(" UND ") == std::string_view::npos)
      functions.emplace(line.substr(line.rfind(' ') + 1), trimmed(line.substr(0, line.find(':'))));
  }
  return functions;
}

}  // namespace

Section disassemble(const std::filesystem::path& folder, const LaunchedKernels& kernels, const Warn& notice) {
  Section section{
      "code", "Machine code", {"registers", "spill_bytes", "shared_bytes", "kernel", "listing"}, {}, false};
  LaunchedKernels missing = kernels;
  const auto add = [&](const std::string& kernel, const MachineCode& code) {
    missing.erase(kernel);
    section.rows.push_back({code.registers, code.spill_bytes,
                            std::max(code.shared_bytes, Cell(kernels.at(kernel))), demangled(kernel),
                            code.listing});
  };
  Disassembler disassembler(notice);
  for (const std::filesystem::path& path : files_with_extension(folder, kCodeExtension)) {
    const int machine = machine_of(path);
    if (machine != EM_CUDA && machine != EM_AMDGPU) continue;
    for (const auto& [name, index] : functions_in(disassembler.run({"readelf", "-sW", path}))) {
      if (kernels.contains(name))
        add(name,
            machine == EM_CUDA ? disassembler.cubin(path, name, index) : disassembler.amd_object(path, name));
    }
  }
  // PoCL builds a library for each kernel and work-group size, named after the kernel.
  for (const std::filesystem::path& path : files_with_extension(folder, ".so")) {
    if (kernels.contains(path.stem())) add(path.stem(), disassembler.pocl_object(path, path.stem()));
  }
  if (!missing.empty())
    notice(fmt::format("no machine code was found for {} kernels, such as {}", missing.size(),
                       demangled(missing.begin()->first)));
  return section;
}

}  // namespace tw::profile
