#include <baton/testing.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <thread>

#include "common/base/text.h"
#include "common/system/posix.h"

namespace baton {
namespace test_broker {

constexpr std::chrono::seconds longest_start(30);

int succeeded(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

FileDescriptor tcp_socket() { return {socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"}; }

// While this is bound, the kernel gives its port to nobody who asks for any port. It never listens, so the
// broker, which asks for the port by number, can.
class ReservedPort {
 public:
  ReservedPort() {
    const int on = 1;
    socklen_t size = sizeof address_;
    succeeded(bind(socket_.get(), address(), size), "bind");
    succeeded(getsockname(socket_.get(), address(), &size), "getsockname");
    succeeded(setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), "setsockopt");
  }

  [[nodiscard]] std::string text() const { return fmt::format("127.0.0.1:{}", ntohs(address_.sin_port)); }
  [[nodiscard]] bool is_served() { return connect(tcp_socket().get(), address(), sizeof address_) == 0; }

 private:
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&address_); }

  FileDescriptor socket_ = tcp_socket();
  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

struct ScratchFolder {
  ScratchFolder() { succeeded(mkdtemp(path.data()) != nullptr ? 0 : -1, path.c_str()); }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "baton-test-XXXXXX";
};

// The kernel kills a child when the thread that forked it ends, so each has a thread that lasts.
class TiedChild {
 public:
  TiedChild(std::vector<std::string> words, int output) {
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t index = 0; index < words.size(); ++index) arguments[index] = words[index].data();
    std::vector<char*> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) {
      if (!std::string_view(*variable).starts_with("BATON_")) variables.push_back(*variable);
    }
    variables.push_back(nullptr);

    std::promise<pid_t> forked;
    std::future<pid_t> result = forked.get_future();
    const SignalsBlocked blocked;
    ended_ = std::async(std::launch::async, [&, forked = std::move(forked)]() mutable {
      const pid_t parent = getpid();
      const pid_t child = fork();
      if (child == 0) become(arguments.data(), variables.data(), output, parent);
      forked.set_value(child > 0 ? child : -errno);
      siginfo_t unused;
      // Not reaped yet, so that its pid stays safe to signal.
      if (child > 0) waitid(P_PID, child, &unused, WEXITED | WNOWAIT);
    });
    pid_ = result.get();
    if (pid_ < 0) throw std::system_error(-pid_, std::generic_category(), "fork");
  }

  ~TiedChild() {
    if (!ends_within({})) kill(pid_, SIGKILL);
    ended_.wait();
    waitpid(pid_, nullptr, WNOHANG);
  }

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] bool ends_within(std::chrono::milliseconds time) const {
    return ended_.wait_for(time) == std::future_status::ready;
  }

 private:
  [[noreturn]] static void become(char** arguments, char** variables, int output, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    setsid();  // Or Ctrl-C would stop it before the test has cleaned up.
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    execvpe(arguments[0], arguments, variables);
    constexpr std::string_view advice = "it cannot be run. Put batond in PATH, or give its path";
    _exit(write(output, advice.data(), advice.size()) < 0 ? 126 : 127);
  }

  std::future<void> ended_;
  pid_t pid_ = 0;
};

std::string first_words_in(const FileDescriptor& log) {
  std::string text(2048, '\0');
  text.resize(succeeded(static_cast<int>(pread(log.get(), text.data(), text.size(), 0)), "read"));
  return trim(text).empty() ? "it printed nothing" : printable(trim(text));
}

}  // namespace test_broker

struct TestBroker::Parts {
  explicit Parts(const TestBrokerOptions& options) : child(command(options), log.get()) {}

  [[nodiscard]] std::vector<std::string> command(const TestBrokerOptions& options) const {
    std::vector<std::string> words{options.program,       "--listen", port.text(), "--data",
                                   folder.path + "/data", "--http",   "off"};
    words.insert(words.end(), options.arguments.begin(), options.arguments.end());
    return words;
  }

  pid_t creator = getpid();
  test_broker::ReservedPort port;
  test_broker::ScratchFolder folder;
  FileDescriptor log{open((folder.path + "/log").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), "open"};
  test_broker::TiedChild child;
};

TestBroker::TestBroker(const TestBrokerOptions& options) {
  const auto failure = [&](std::string_view why) {
    return Error(ErrorCode::unavailable,
                 fmt::format("the test broker {} did not start: {}", quoted(options.program), why));
  };
  try {
    parts_ = std::make_unique<Parts>(options);
    const auto deadline = std::chrono::steady_clock::now() + test_broker::longest_start;
    while (!parts_->port.is_served()) {
      if (parts_->child.ends_within(std::chrono::milliseconds(2)) ||
          std::chrono::steady_clock::now() > deadline) {
        throw failure(test_broker::first_words_in(parts_->log));
      }
    }
  } catch (const std::system_error& error) {
    throw failure(printable(error.what()));
  }
  address_ = parts_->port.text();
  pid_ = parts_->child.pid();
}

TestBroker::~TestBroker() {
  if (parts_->creator != getpid()) static_cast<void>(parts_.release());
}

}  // namespace baton
