#include "bench/pair/pair.h"

#include <baton/client.h>

#include <csignal>

namespace baton::bench {

Pair::Pair(std::string_view mode, Keys keys, Release release) : mode_(mode), release_(release) {
  if (keys == Keys::on) keys_.emplace();
  start(witness_, {"witness"});
  start(0);
  start(1);
  if (!test::eventually([&] { return status_of(0).in_sync || status_of(1).in_sync; })) {
    throw std::runtime_error("the pair did not form\n" + logs());
  }
  primary_ = status_of(0).role == Role::primary ? 0 : 1;
  epoch_ = status_of(primary_).epoch;
}

void Pair::start(std::size_t index) {
  start(members_[index], {"--peer", members_[1 - index].ports.address(), "--arbiter",
                          "witness://" + witness_.ports.address(), "--replication", mode_});
}

void Pair::start(Member& member, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--data", member.data.path()});
  if (keys_) arguments.insert(arguments.end(), {"--config", keys_->config()});
  member.process = start_batond(member.ports, std::move(arguments));
}

ClientOptions Pair::options() const {
  ClientOptions options{.brokers = addresses()};
  if (keys_) keys_->give_to(options);
  return options;
}

std::vector<pid_t> Pair::servers() const {
  return {members_[0].process->pid(), members_[1].process->pid(), witness_.process->pid()};
}

std::vector<std::string> Pair::addresses() const {
  return {members_[0].ports.address(), members_[1].ports.address()};
}

// A Client for each call, since workers are forked from this process and must not inherit its threads.
BrokerStatus Pair::status_of(std::size_t index) const {
  ClientOptions only_it = options();
  only_it.brokers = {members_[index].ports.address()};
  return Client(only_it).status().front();
}

void Pair::stop_standby() {
  const std::size_t before = drops();
  test::Process& standby = *members_[1 - primary_].process;
  standby.signal(SIGTERM);
  standby.wait();
  test::await("the primary to log that it drops the standby", [&] { return drops() > before; });
}

// From the log, since a standby can be back in sync before a poll of its status would notice.
std::size_t Pair::drops() const {
  constexpr std::string_view phrase = "dropping standby";
  const std::string log = first_primary().err();
  std::size_t count = 0;
  for (auto at = log.find(phrase); at != std::string::npos; at = log.find(phrase, at + 1)) ++count;
  return count;
}

std::string Pair::logs() const {
  std::string text;
  for (const Member& member : members_) text += member.ports.address() + " wrote:\n" + member.process->err();
  return text;
}

}  // namespace baton::bench
