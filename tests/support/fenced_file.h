#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>

#include "tests/support/harness/files.h"

namespace baton::test {

// A resource that checks tokens. Its writers must not run at the same instant.
class FencedFile {
 public:
  explicit FencedFile(std::filesystem::path path) : path_(std::move(path)) {}

  // Refuses a token lower than the greatest that it has seen.
  [[nodiscard]] bool write(const std::string& text, std::uint64_t token) {
    const std::string fence = path_.string() + ".token";
    if (token < std::stoull("0" + read_file(fence))) return false;
    write_file(fence, std::to_string(token));
    write_file(path_, text);
    return true;
  }

  [[nodiscard]] std::string read() const { return read_file(path_); }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace baton::test
