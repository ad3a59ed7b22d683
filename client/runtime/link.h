#pragma once

#include <list>
#include <string>

#include "client/runtime/connection.h"
#include "common/net/name_lookup.h"

namespace baton::detail {

// The way to one broker. It tries all the addresses of the broker's name together, and keeps the first that
// gets through.
class Link {
 public:
  Link(const Address& broker, const ConnectionOptions& options, Poller poller,
       std::shared_ptr<Doorbell> looked_up);

  bool send(std::string_view message) {
    return connections_.size() == 1 && connections_.front().send(message);
  }
  void receive(const Channel::Receiver& receiver);
  void finish_lookup();

  // Call it when the broker has been silent for too long.
  void renew();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_down() const;
  [[nodiscard]] KeyTrouble key_trouble() const;

  // What keeps this machine from even trying.
  [[nodiscard]] std::optional<std::string> local_problem() const;

 private:
  void connect();

  std::string name_;
  const ConnectionOptions& options_;
  Poller poller_;
  NameLookup lookup_;
  std::list<Connection> connections_;
  bool is_heard_ = false;  // Since it last connected.
  int renewals_put_off_ = 0;
};

}  // namespace baton::detail
