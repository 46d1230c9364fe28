#include "profile/reader.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>

namespace tw::profile {
namespace {

/// Stops at the first record that makes no sense: a program can scribble on the mapped chunk.
void read_chunk(std::string_view chunk, std::vector<std::string>& texts, const RecordVisitor& visit) {
  while (chunk.size() >= sizeof(StoredRecord)) {
    StoredRecord stored;
    std::memcpy(&stored, chunk.data(), sizeof stored);
    if (stored.size < sizeof stored + stored.detail_size || stored.size > chunk.size()) return;
    const std::string_view detail = chunk.substr(sizeof stored, stored.detail_size);
    chunk.remove_prefix(stored.size);

    if (stored.event.kind == Kind::text) {
      if (stored.name == 0 || stored.name > texts.size()) return;
      texts.resize(stored.name);  // number 1 again means that the writer has started afresh
      texts.emplace_back(detail);
    } else {
      if (std::max({stored.name, stored.place, stored.ranges}) >= texts.size()) return;
      visit({stored.event, texts[stored.name], texts[stored.place], texts[stored.ranges], detail});
    }
  }
}

}  // namespace

void read_records(const std::filesystem::path& folder, const RecordVisitor& visit) {
  std::string chunk(kChunkBytes, '\0');
  for (const std::filesystem::path& path : files_with_extension(folder, kRecordExtension)) {
    std::vector<std::string> texts(1);
    std::ifstream file(path, std::ios::binary);
    // A process that the program left running may go on writing for ever.
    for (auto chunks = file_size(path) / kChunkBytes; chunks > 0 && file.read(chunk.data(), kChunkBytes);
         --chunks)
      read_chunk(chunk, texts, visit);
  }
}

std::vector<std::filesystem::path> files_with_extension(const std::filesystem::path& folder,
                                                        std::string_view extension) {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace tw::profile
