// Baton as a user has it: the public library with default settings, and the batond beside this program.
#include "bench/peers/baton.h"

#include <baton/baton.h>

#include <filesystem>
#include <future>

#include "bench/peers/server.h"
#include "tests/support/harness/files.h"

namespace baton::bench {
namespace {

// Each name's callback asks for that name again. The library runs callbacks one at a time.
class Pipeline {
 public:
  Pipeline(Client& client, const std::vector<std::string>& names, const Connection::OnGrant& on_grant)
      : client_(client), names_(names), on_grant_(on_grant), in_flight_(names.size()) {}

  void run() {
    std::future<void> drained = drained_.get_future();
    for (std::size_t index = 0; index < names_.size(); ++index) ask(index);
    drained.get();
    if (error_) throw Error(*error_);
  }

 private:
  void ask(std::size_t index) {
    client_.acquire_async(names_[index], {}, [this, index](AcquireResult result) {
      if (use(index, std::move(result))) {
        ask(index);
      } else if (--in_flight_ == 0) {
        // Moved out first, since run() may return and destroy this object before set_value() does.
        std::promise<void>(std::move(drained_)).set_value();
      }
    });
  }

  bool use(std::size_t index, AcquireResult result) {
    if (!result) error_ = *result.error();
    if (error_) return false;
    const Lock lock = result.take();
    return on_grant_(index);
  }

  Client& client_;
  const std::vector<std::string>& names_;
  const Connection::OnGrant& on_grant_;
  std::size_t in_flight_;
  std::optional<Error> error_;
  std::promise<void> drained_;
};

class BatonConnection : public Connection {
 public:
  explicit BatonConnection(const std::vector<std::string>& brokers) : client_({.brokers = brokers}) {
    client_.connect();
  }

  void acquire(const std::string& name) override { lock_.emplace(client_.acquire(name)); }
  void release() override { lock_.reset(); }

  void pipeline(const std::vector<std::string>& names, const OnGrant& on_grant) override {
    Pipeline(client_, names, on_grant).run();
  }

 private:
  Client client_;
  std::optional<Lock> lock_;
};

class BatonService : public Service {
 public:
  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return connect_to_baton({ports_.address()});
  }

 private:
  test::TempDir data_;
  test::PortBlock ports_;
  std::unique_ptr<test::Process> broker_ = start_batond(ports_, {"--data", data_.path()});
};

}  // namespace

std::unique_ptr<test::Process> start_batond(const test::PortBlock& ports,
                                            std::vector<std::string> arguments) {
  const std::string batond = std::filesystem::read_symlink("/proc/self/exe").replace_filename("batond");
  arguments.insert(arguments.begin(), batond);
  arguments.insert(arguments.end(), {"--listen", ports.address()});
  auto process = std::make_unique<test::Process>(std::move(arguments));
  await_listening(*process, ports.port(), "cannot run " + batond + ": keep it beside baton-bench");
  return process;
}

std::unique_ptr<Connection> connect_to_baton(const std::vector<std::string>& brokers) {
  return std::make_unique<BatonConnection>(brokers);
}

std::unique_ptr<Service> start_baton() { return std::make_unique<BatonService>(); }

}  // namespace baton::bench
