#include "client/cli/flock/flock_options.h"

#include <fmt/core.h>
#include <getopt.h>
#include <sysexits.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <span>
#include <utility>

#include "client/cli/c_strings.h"
#include "client/cli/flock/failure.h"
#include "client/cli/help.h"
#include "client/cli/output.h"
#include "common/base/text.h"

namespace baton::cli {
namespace {

constexpr int verbose_option = 256;  // --verbose has no short form, so it needs a code that is no letter.

// The plus makes the options end at FILE.
constexpr const char* flock_letters = "+sexunw:E:oFhV";

// getopt_long(3) takes any prefix that is not ambiguous, so a new name here could break a crontab.
constexpr std::array<option, 14> flock_names{{{"shared", no_argument, nullptr, 's'},
                                              {"exclusive", no_argument, nullptr, 'x'},
                                              {"unlock", no_argument, nullptr, 'u'},
                                              {"nonblocking", no_argument, nullptr, 'n'},
                                              {"nb", no_argument, nullptr, 'n'},
                                              {"timeout", required_argument, nullptr, 'w'},
                                              {"wait", required_argument, nullptr, 'w'},
                                              {"conflict-exit-code", required_argument, nullptr, 'E'},
                                              {"close", no_argument, nullptr, 'o'},
                                              {"no-fork", no_argument, nullptr, 'F'},
                                              {"verbose", no_argument, nullptr, verbose_option},
                                              {"help", no_argument, nullptr, 'h'},
                                              {"version", no_argument, nullptr, 'V'},
                                              {}}};

std::int32_t read_integer(const char* text, const char* failure) {
  char* end = nullptr;
  const long long number = std::strtoll(text, &end, 10);
  const std::string message = fmt::format("{}: {}", failure, quoted(text));
  if (end == text || *end != '\0') throw FlockFailure{EX_USAGE, message};
  if (!std::in_range<std::int32_t>(number)) throw FlockFailure{EX_USAGE, message + ": " + errno_text(ERANGE)};
  return static_cast<std::int32_t>(number);
}

int read_exit_code(const char* text) {
  const int code = read_integer(text, "invalid exit code");
  if (code < 0 || code > 255) throw FlockFailure{EX_USAGE, "exit code out of range (expected 0 to 255)"};
  return code;
}

double read_seconds(const char* text) {
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (end == text || *end != '\0') throw FlockFailure{EX_USAGE, "invalid timeout value: " + quoted(text)};
  return seconds;
}

TimeSpan timeout_of(double seconds) {
  const bool fits = seconds >= 0 && seconds < static_cast<double>(std::numeric_limits<std::int64_t>::max());
  if (!fits) throw FlockFailure{EX_OSERR, "cannot set up timer: " + errno_text(EINVAL)};
  return std::chrono::floor<std::chrono::microseconds>(
      std::chrono::duration<double>(std::min(seconds, /*thirty years*/ 1e9)));
}

[[noreturn]] void refuse_descriptor(const char* text) {
  read_integer(text, "bad file descriptor");
  throw FlockFailure{EX_USAGE,
                     fmt::format("baton cannot lock a descriptor, since nothing would stop the script if the "
                                 "lock were lost. Start the script with this line, and it runs itself under "
                                 "the lock:\n{}",
                                 help::self_locking_line)};
}

std::vector<std::string> command_of(std::span<char*> words) {
  const std::string_view first = words.front();
  if (first != "-c" && first != "--command") return {words.begin(), words.end()};
  if (words.size() != 2)
    throw FlockFailure{EX_USAGE, fmt::format("{} requires exactly one command argument", first)};
  const char* shell = std::getenv("SHELL");
  return {shell != nullptr && *shell != '\0' ? shell : "/bin/sh", "-c", words.back()};
}

}  // namespace

std::optional<FlockOptions> parse_flock_options(std::vector<std::string> words) {
  if (words.empty()) throw FlockFailure{EX_USAGE, "not enough arguments", true};
  words.insert(words.begin(), "flock");
  std::vector<char*> argv = c_strings(words);
  const int argc = static_cast<int>(words.size());

  FlockOptions options;
  std::optional<double> seconds;
  bool nonblock = false;
  bool no_fork = false;  // It changes nothing: the command needs its guardian, and gets the signals anyway.
  for (int letter = 0;
       (letter = getopt_long(argc, argv.data(), flock_letters, flock_names.data(), nullptr)) != -1;) {
    switch (letter) {
      case 's':
        options.mode = Mode::shared;
        break;
      case 'e':
      case 'x':
        options.mode = Mode::exclusive;
        break;
      case 'u':
        options.mode.reset();
        break;
      case 'n':
        nonblock = true;
        break;
      case 'w':
        seconds = read_seconds(optarg);
        break;
      case 'E':
        options.conflict_exit_code = read_exit_code(optarg);
        break;
      case 'o':
        options.close = true;
        break;
      case 'F':
        no_fork = true;
        break;
      case verbose_option:
        options.verbose = true;
        break;
      case 'h':
        print(help::flock());
        return std::nullopt;
      case 'V':
        print("flock from baton " BATON_VERSION "\n");
        return std::nullopt;
      default:
        throw FlockFailure{EX_USAGE, "", true};  // getopt_long(3) has said why.
    }
  }
  if (no_fork && options.close)
    throw FlockFailure{EX_USAGE, "the --no-fork and --close options are incompatible"};

  const std::span<char*> operands(argv.data() + optind, argv.data() + argc);
  if (operands.empty()) throw FlockFailure{EX_USAGE, "requires file descriptor, file or directory"};
  if (operands.size() == 1) refuse_descriptor(operands.front());
  options.file = operands.front();
  options.command = command_of(operands.subspan(1));
  if (seconds) options.timeout = timeout_of(*seconds);
  if (nonblock) options.timeout = std::chrono::seconds(0);
  return options;
}

}  // namespace baton::cli
