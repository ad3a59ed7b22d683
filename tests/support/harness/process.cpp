#include "tests/support/harness/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <stdexcept>
#include <utility>

namespace baton::test {
namespace {

// A file in memory: unlike a pipe it never fills, so nobody has to drain it.
Fd capture_file() {
  Fd file(memfd_create("output", MFD_CLOEXEC));
  if (!file || fcntl(file.get(), F_SETFL, O_APPEND) != 0) throw_errno("memfd_create");
  return file;
}

std::string content_of(const Fd& file) {
  std::string content;
  std::array<char, 16384> buffer{};
  for (;;) {
    const ssize_t size = pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(content.size()));
    if (size <= 0) return content;
    content.append(buffer.data(), static_cast<std::size_t>(size));
  }
}

std::vector<std::string> environment_with(const Environment& added) {
  std::vector<std::string> entries;
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string entry = *inherited;
    if (entry.starts_with("BATON_") || added.contains(entry.substr(0, entry.find('=')))) continue;
    entries.push_back(entry);
  }
  for (const auto& [name, value] : added) entries.emplace_back(name).append("=").append(value);
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, so it must not allocate.
void detach_from(pid_t parent) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(127);
  for (int number = 1; number < SIGRTMIN; ++number) (void)std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

// The child stays a zombie until ~Process, so its id cannot pass to a stranger whom we would then signal.
siginfo_t peek(pid_t pid, int events) {
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(pid), &info, events | WNOHANG | WNOWAIT) != 0) throw_errno("waitid");
  return info;
}

}  // namespace

Process::Process(std::vector<std::string> argv, const ProcessOptions& options)
    : name_(argv.at(0)), out_(capture_file()), err_(capture_file()) {
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) != 0) throw_errno("pipe");
  input_reader_ = Fd(pipe_ends[0]);
  input_ = Fd(pipe_ends[1]);
  write_input(options.input);
  if (!options.keep_input_open) close_input();

  std::vector<std::string> environment = environment_with(options.env);
  const std::vector<char*> arguments = pointers_to(argv);
  const std::vector<char*> variables = pointers_to(environment);
  const pid_t parent = getpid();
  pid_ = fork();
  if (pid_ < 0) throw_errno("fork");
  if (pid_ > 0) return;

  detach_from(parent);
  dup2(input_reader_.get(), STDIN_FILENO);
  dup2(out_.get(), STDOUT_FILENO);
  dup2(err_.get(), STDERR_FILENO);
  if (options.directory.empty() || chdir(options.directory.c_str()) == 0) {
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);  // ctest leaves descriptors open.
    execvpe(arguments[0], arguments.data(), variables.data());
  }
  _exit(127);
}

Process::~Process() {
  kill(pid_, SIGKILL);
  kill(-pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

std::optional<int> Process::exit_code() const {
  const siginfo_t info = peek(pid_, WEXITED);
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

int Process::wait(std::chrono::milliseconds limit) {
  std::optional<int> code;
  (void)eventually([&] { return (code = exit_code()).has_value(); }, limit);
  if (!code) throw std::runtime_error(name_ + " is still running. It wrote:\n" + out() + err());
  return *code;
}

void Process::signal(int number) {
  if (kill(pid_, number) != 0) throw_errno("signal " + name_);
}

void Process::pause() {
  signal(SIGSTOP);
  await(name_ + " to stop", [&] { return peek(pid_, WSTOPPED | WEXITED).si_pid != 0; });
}

void Process::resume() { signal(SIGCONT); }

// A needless SIGCONT can cancel the stop that LeakSanitizer waits for at exit, and then it waits for ever.
int Process::end_with(int number) {
  const bool is_paused = peek(pid_, WSTOPPED | WEXITED).si_code == CLD_STOPPED;
  signal(number);
  if (is_paused) resume();
  return wait();
}

void Process::write_input(std::string_view text) {
  if (text.empty()) return;
  if (write(input_.get(), text.data(), text.size()) != std::ssize(text)) throw_errno("write to " + name_);
}

std::string Process::out() const { return content_of(out_); }

std::string Process::err() const { return content_of(err_); }

Outcome run(std::vector<std::string> argv, const ProcessOptions& options) {
  Process process(std::move(argv), options);
  const int code = process.wait();
  return {code, process.out(), process.err()};
}

}  // namespace baton::test
