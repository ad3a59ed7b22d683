#pragma once

#include <string>
#include <vector>

namespace baton::cli {

// Returns pointers into `strings`, followed by a null, as exec(3) and getopt(3) expect.
inline std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace baton::cli
