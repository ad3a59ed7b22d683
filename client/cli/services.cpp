#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "client/cli/c_strings.h"
#include "client/cli/commands.h"
#include "common/base/text.h"

namespace baton::cli {

// These listen as a broker does, so batond has the code, and baton stays small and quick to start.
static int become(const char* service, const Arguments& arguments) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("batond");
  std::vector<std::string> words{program, service};
  words.insert(words.end(), arguments.own_words.begin(), arguments.own_words.end());
  execv(program.c_str(), c_strings(words).data());
  throw std::runtime_error(fmt::format("a {} needs batond beside baton, and {} did not start: {}", service,
                                       escaped(program), errno_text(errno)));
}

int relay(const Arguments& arguments) { return become("relay", arguments); }
int gateway(const Arguments& arguments) { return become("gateway", arguments); }

}  // namespace baton::cli
