#pragma once

#include <array>
#include <span>
#include <string_view>

#include "device/info.hpp"

/// Defines `symbol` as the bytes of a file beside `generated/tables.cpp`.
#define TW_INCLUDE_BINARY(symbol, file)                                                     \
  asm(".pushsection .rodata\n.balign 16\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol \
      ":\n"                                                                                 \
      ".incbin \"" TILEWRIGHT_GENERATED "/" file "\"\n.popsection");                        \
  extern "C" __attribute__((visibility("hidden"))) const char symbol[]

// What `tilewright build` fills in, in place of a store.
namespace tw::built {

struct KernelRow {
  std::string_view name;  ///< Stock::name_of
  const char* file;
  std::size_t offset;
  std::size_t bytes;
  bool is_tested;
};

struct WinnerRow {
  std::string_view problem;  ///< `to_key`
  std::string_view kind;     ///< `kind_of`
  std::string_view candidate;
  double us;
};

struct DeviceTables {
  std::string_view kind;
  std::string_view name;
  int sm;
  std::span<const KernelRow> kernels;
  std::span<const std::string_view> general;
  std::span<const WinnerRow> winners;        ///< Sorted by problem.
  std::span<const std::string_view> shapes;  ///< What the library was built for.
};

struct Tables {
  std::span<const DeviceTables> devices;
  bool print_selection;
};

Tables tables();

/// The tables of the device's own kind, else of a device that runs the same binaries, else null.
const DeviceTables* tables_for(const DeviceInfo& device);

}  // namespace tw::built
