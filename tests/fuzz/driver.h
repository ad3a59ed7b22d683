// What the fuzz targets share. To fuzz another parser, add a row at the end of a target's subjects().
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/invariant.h"

namespace baton::fuzz {

// An input's first byte picks the subject that gets the rest.
struct Subject {
  const char* name;
  bool (*accepts)(std::string_view input);  // Aborts if a property fails.
  std::vector<std::string> seeds;           // Each must be accepted.
};

// Each target defines it.
std::vector<Subject> subjects();

// A path that a run must reach, or it fails. Define them at namespace scope.
class Goal {
 public:
  explicit Goal(const char* name);
  void reach() const;

 private:
  std::size_t index_;
};

// Whether it has no control character, of one byte or of two.
bool is_one_plain_line(std::string_view text);

}  // namespace baton::fuzz
