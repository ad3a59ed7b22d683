// Baton as a user has it: the public library with default settings, and the batond beside this program.
#include "bench/peers/baton.h"

#include <baton/baton.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <future>

#include "bench/peers/baton_keys.h"
#include "bench/peers/server.h"
#include "common/base/text.h"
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
  BatonConnection(std::shared_ptr<Client> client, Release release)
      : client_(std::move(client)), release_(release) {
    client_->connect();
  }

  void acquire(const std::string& name) override { lock_.emplace(client_->acquire(name)); }

  void release() override {
    if (release_ == Release::confirmed) lock_->release();
    lock_.reset();
  }

  void pipeline(const std::vector<std::string>& names, const OnGrant& on_grant) override {
    Pipeline(*client_, names, on_grant).run();
  }

  [[nodiscard]] std::unique_ptr<Connection> share() const override {
    return std::make_unique<BatonConnection>(client_, release_);
  }

 private:
  std::shared_ptr<Client> client_;
  Release release_;
  std::optional<Lock> lock_;
};

std::unique_ptr<test::Process> run_batond(const std::string& address, std::vector<std::string> arguments,
                                          const std::function<bool()>& listens) {
  const std::string batond = program_beside_this("batond");
  arguments.insert(arguments.begin(), batond);
  arguments.insert(arguments.end(), {"--listen", address});
  auto process = std::make_unique<test::Process>(std::move(arguments));
  await_ready(*process, listens, "cannot run " + batond + ": keep it beside baton-bench");
  return process;
}

class BatonService : public Service {
 public:
  BatonService(std::vector<std::string> brokers, Release release)
      : options_{.brokers = std::move(brokers)}, release_(release) {
    if (const char* key = secure_getenv("BATON_KEY")) options_.key = key;
    if (const char* keys = secure_getenv("BATON_BROKER_KEY")) options_.broker_keys = split_list(keys);
    Client(options_).connect();
  }

  explicit BatonService(const BatonVariant& variant) : release_(variant.release) {
    std::vector<std::string> arguments = {"--data", folder_ / "data"};
    if (variant.transport == Transport::curve) {
      keys_.emplace().give_to(options_);
      arguments.insert(arguments.end(), {"--config", keys_->config()});
    }
    if (variant.transport == Transport::ipc) {
      const std::string socket = folder_ / "socket";
      options_.brokers = {"ipc://" + socket};
      broker_ = run_batond(options_.brokers[0], arguments, [&] { return std::filesystem::exists(socket); });
    } else {
      options_.brokers = {ports_.address()};
      broker_ = start_batond(ports_, arguments);
    }
  }

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return connect_to_baton(options_, release_);
  }

  [[nodiscard]] std::vector<pid_t> servers() const override {
    return broker_ ? std::vector{broker_->pid()} : std::vector<pid_t>();
  }

  [[nodiscard]] std::vector<std::string> command(const std::string& name) const override {
    return {
        program_beside_this("baton"), "--broker", comma_list(options_.brokers), "run", name, "--", "true"};
  }

  [[nodiscard]] std::vector<std::string> python_arguments() const override {
    return python_arguments_for(options_);
  }

 private:
  ClientOptions options_;
  Release release_;
  std::optional<BatonKeys> keys_;
  test::TempDir folder_;
  test::PortBlock ports_;
  std::unique_ptr<test::Process> broker_;
};

}  // namespace

std::unique_ptr<test::Process> start_batond(const test::PortBlock& ports,
                                            std::vector<std::string> arguments) {
  const auto listens = [&] { return static_cast<bool>(test::connect_to(ports.port())); };
  return run_batond(ports.address(), std::move(arguments), listens);
}

std::unique_ptr<Connection> connect_to_baton(const ClientOptions& options, Release release) {
  return std::make_unique<BatonConnection>(std::make_shared<Client>(options), release);
}

std::string comma_list(const std::vector<std::string>& items) {
  return fmt::format("{}", fmt::join(items, ","));
}

std::vector<std::string> python_arguments_for(const ClientOptions& options) {
  return {"baton", comma_list(options.brokers), options.key, comma_list(options.broker_keys)};
}

std::unique_ptr<Service> start_baton(const BatonVariant& variant) {
  return std::make_unique<BatonService>(variant);
}

std::unique_ptr<Service> use_baton_at(const std::vector<std::string>& brokers, Release release) {
  return std::make_unique<BatonService>(brokers, release);
}

}  // namespace baton::bench
