#include "tests/support/harness/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/support/harness/fd.h"

namespace baton::test {

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "baton-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw_errno("create " + pattern);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << content << std::flush)) throw_errno("write " + path.string());
}

}  // namespace baton::test
