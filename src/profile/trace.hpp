#pragma once

#include <map>

#include "profile/json_text.hpp"
#include "profile/record.hpp"
#include "system/output_file.hpp"

namespace tw::profile {

/// Writes records as they come, as a timeline in the JSON trace format that Perfetto reads.
class Trace {
 public:
  /// Times are counted from `start`.
  Trace(const std::string& path, Time start);

  void add(const Record& record);
  void finish();

 private:
  struct Track {
    std::int64_t id;
    Time busy_until;
  };

  void write_event(std::string_view phase, std::string_view category, std::string_view quoted_name,
                   std::int64_t track, Time time, std::string_view more);
  void write_slice(const Record& record, std::string_view category, std::int64_t track,
                   std::string_view arguments = "");
  void write_device_work(const Record& record);
  std::int64_t free_track(const std::string& place, const Event& event);
  const std::string& quoted_name(const Record& record);

  OutputFile file_;
  Time start_;
  bool is_empty_ = true;
  std::int32_t process_;
  std::int64_t next_id_ = 1;
  std::int64_t next_track_ = std::int64_t{1} << 23;  ///< Above every thread id.
  std::map<std::string, std::vector<Track>> tracks_;
  std::map<std::string, std::string> names_;
};

}  // namespace tw::profile
