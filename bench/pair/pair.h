#pragma once

#include <baton/info.h>

#include <array>

#include "bench/peers/baton.h"
#include "bench/peers/baton_keys.h"

namespace baton::bench {

// Two brokers with default settings, and their witness.
class Pair : public Service {
 public:
  enum class Keys : std::uint8_t { off, on };

  // Returns once one is primary and the other in sync. `mode` is what --replication takes.
  explicit Pair(std::string_view mode, Keys keys = Keys::off, Release release = Release::unconfirmed);

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return connect_to_baton(options(), release_);
  }
  [[nodiscard]] std::vector<std::string> python_arguments() const override {
    return python_arguments_for(options());
  }
  [[nodiscard]] ClientOptions options() const;
  [[nodiscard]] std::vector<pid_t> servers() const override;
  [[nodiscard]] std::vector<std::string> addresses() const;

  // The members are named for the roles that they began with.
  [[nodiscard]] test::Process& first_primary() const { return *members_[primary_].process; }
  [[nodiscard]] BrokerStatus status_of_first_primary() const { return status_of(primary_); }
  [[nodiscard]] BrokerStatus status_of_first_standby() const { return status_of(1 - primary_); }
  [[nodiscard]] std::uint64_t first_epoch() const { return epoch_; }

  // Returns once the primary has dropped it.
  void stop_standby();
  void start_standby() { start(1 - primary_); }

  // How often the first primary has dropped its standby.
  [[nodiscard]] std::size_t drops() const;

  [[nodiscard]] std::string logs() const;

 private:
  struct Member {
    test::TempDir data;
    test::PortBlock ports;
    std::unique_ptr<test::Process> process;
  };

  void start(std::size_t index);
  void start(Member& member, std::vector<std::string> arguments);
  [[nodiscard]] BrokerStatus status_of(std::size_t index) const;

  std::string mode_;
  Release release_;
  std::optional<BatonKeys> keys_;
  Member witness_;
  std::array<Member, 2> members_;
  std::size_t primary_ = 0;
  std::uint64_t epoch_ = 0;
};

}  // namespace baton::bench
