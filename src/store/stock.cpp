#include "store/catalog.hpp"

namespace tw {

std::string Stock::name_of(const KernelSource& source) {
  std::string text = source.file;
  for (const auto& [constant, value] : source.constants)
    text.append(" ").append(constant).append("=").append(value);
  return source.entry + '_' + digest(text);
}

}  // namespace tw
