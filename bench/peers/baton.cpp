// Baton as a user has it: the public library with default settings, and the batond beside this program.
#include <baton/baton.h>

#include <filesystem>
#include <future>

#include "bench/peers/peers.h"
#include "bench/peers/server.h"
#include "tests/support/harness/files.h"
#include "tests/support/harness/ports.h"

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
  explicit BatonConnection(const std::string& address) : client_({.brokers = {address}}) {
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
  explicit BatonService(const std::string& batond)
      : broker_({batond, "--listen", ports_.address(), "--data", data_.path()}) {
    await_listening(broker_, ports_.port(), "cannot run " + batond + ": keep it beside baton-bench");
  }

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return std::make_unique<BatonConnection>(ports_.address());
  }

 private:
  test::TempDir data_;
  test::PortBlock ports_;
  test::Process broker_;
};

}  // namespace

std::unique_ptr<Service> start_baton() {
  return std::make_unique<BatonService>(
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("batond"));
}

}  // namespace baton::bench
