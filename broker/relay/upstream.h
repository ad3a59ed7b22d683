#pragma once

#include "client/core/link_user.h"
#include "client/core/locator.h"

namespace baton::relay {

using client::Link;

// A relay's dealings with the members of its group. It finds the primary as a client would, sends it
// bundles, and keeps what comes back.
class Upstream final : public client::LinkUser {
 public:
  Upstream(client::Config config, Time now) : context_{std::move(config), now} {}

  void advance(Time now) override { context_.now = now; }
  client::Output& output() override { return context_.output; }
  void receive(Link link, wire::BrokerFrame frame) override;
  void greeted(Link link) override;
  void send_failed(Link link) override { locator_.note_down(link); }
  void link_down(Link link) override { locator_.note_down(link); }
  void note_problem(Link link, std::string problem) override;
  void garbled(Link link, const Error& error) override;

  // Drops the bundle if there is no primary to take it.
  void send(wire::Bundle bundle);

  // A client is looking for the primary, so the one that is known may have been deposed.
  void check_soon() { must_check_ = true; }

  // Only a relay whose clients want a session may tell a standby that it is stranded.
  void flush(bool is_wanted);
  [[nodiscard]] Time deadline() const;

  std::vector<wire::Parcel> take_deliveries() { return std::exchange(deliveries_, {}); }

  // Whether there has been a new epoch or a new connection, of which every session must hear.
  bool take_change() { return std::exchange(has_changed_, false); }

  // Why clients should look elsewhere, if they should.
  [[nodiscard]] std::optional<std::string> outage() const;

  // Unless it is, a search gets no answer, as it would get none from the broker itself.
  [[nodiscard]] bool is_answering() const { return locator_.is_answering() && settled_at() <= context_.now; }
  [[nodiscard]] Time settled_at() const;
  [[nodiscard]] std::optional<Error> conflict() const;

  // The primary's last.
  [[nodiscard]] const wire::Report& report() const { return report_; }

  // What the primary has still to read. A new window opens each time that it shows some progress.
  [[nodiscard]] std::size_t unread_bytes() const { return bytes_sent_ - bytes_read_; }
  [[nodiscard]] std::uint64_t window() const { return window_; }

 private:
  void take(Link link, wire::Report report);
  [[nodiscard]] Time check_at() const;

  client::Context context_;
  client::Locator locator_{context_};
  wire::Report report_;
  std::vector<wire::Parcel> deliveries_;
  bool has_changed_ = false;
  bool is_greeted_ = false;  // By the primary, which may mean that the connection is new.
  bool must_check_ = false;
  Time changed_at_;

  // The primary reads in order, so its answer to a Status shows that it has read all that came before.
  std::map<wire::Id, std::size_t> sent_before_status_;
  std::size_t bytes_sent_ = 0;
  std::size_t bytes_read_ = 0;
  std::size_t bytes_asked_about_ = 0;
  std::uint64_t window_ = 0;
};

}  // namespace baton::relay
