// The C++ agent. agents.py describes its commands.
#include <baton/baton.h>
#include <baton/c.h>

#include <fstream>
#include <iostream>
#include <map>
#include <mutex>
#include <semaphore>
#include <sstream>
#include <thread>

namespace baton::agent {
namespace {

using Fields = std::map<std::string, std::string>;

// What one command has made, and can be cancelled by.
struct Made {
  std::stop_source cancel;
  std::vector<Lock> locks;
  std::optional<Watch> watch;
};

struct JobFailed {};

std::string yes(bool answer) { return answer ? "yes=true" : "yes=false"; }
std::string token_of(const Lock& lock) { return " token=" + std::to_string(lock.token()); }

std::string describe(const Lock& lock) {
  std::string slots;
  for (const std::string& slot : lock.slots()) slots += (slots.empty() ? "" : ",") + slot;
  return "slots=" + slots + token_of(lock);
}

std::optional<TimeSpan> span_in(const Fields& fields, const std::string& key) {
  return fields.contains(key) ? std::optional(TimeSpan::parse(fields.at(key))) : std::nullopt;
}

AcquireOptions options_in(Fields& fields, const Made& made) {
  AcquireOptions options{.mode = fields.contains("shared") ? Mode::shared : Mode::exclusive,
                         .timeout = span_in(fields, "timeout"),
                         .ttl = span_in(fields, "ttl"),
                         .min_hold = span_in(fields, "min_hold"),
                         .value = fields["value"],
                         .owner = fields["owner"],
                         .cancel = made.cancel.get_token(),
                         .supersede = fields.contains("supersede"),
                         .preempt = fields.contains("preempt")};
  options.reentrant = !options.owner.empty();
  if (fields.contains("limit")) options.limit = std::stoul(fields["limit"]);
  if (fields.contains("permits")) options.permits = std::stoul(fields["permits"]);
  if (fields.contains("priority")) options.priority = std::stoi(fields["priority"]);
  if (fields.contains("rate")) options.rate = Rate::parse(fields["rate"]);
  if (fields.contains("key")) options.once = fields["key"];
  return options;
}

std::string await_loss(const Lock& lock) {
  std::binary_semaphore lost(0);
  const std::stop_callback on_loss(lock.lost(), [&lost] { lost.release(); });
  lost.acquire();
  return std::string("cause=") +
         (lock.revoked()     ? "revoked"
          : lock.preempted() ? "preempted"
                             : "lost") +
         " has_grace=" + (lock.grace().count() > 0 ? "true" : "false");
}

std::string use_locks(const std::string& verb, Fields& fields, std::vector<Lock>& locks) {
  Lock& lock = locks.front();
  if (verb == "held") return yes(lock.held());
  if (verb == "await_loss") return await_loss(lock);
  if (verb == "detach") return "handle=" + lock.detach(TimeSpan::parse(fields["ttl"])).handle;
  if (verb == "upgrade" || verb == "wait") {
    const std::string answer =
        yes(verb == "upgrade" ? lock.try_upgrade()
                              : lock.wait(fields["condition"], {span_in(fields, "timeout")}));
    return answer + token_of(lock);
  }
  if (verb == "renew") lock.renew(span_in(fields, "ttl"));
  if (verb == "downgrade") lock.downgrade();
  if (verb == "notify") lock.notify_one(fields["condition"]);
  for (Lock& one : locks) {
    if (verb == "release") one.release();
  }
  return {};
}

std::string take(Client& client, const std::string& verb, Fields& fields, Made& made) {
  const std::string& name = fields["name"];
  if (verb == "adopt") {
    made.locks.push_back(client.adopt(fields["handle"]));
  } else if (verb == "try") {
    std::optional<Lock> lock = client.try_acquire(name, options_in(fields, made));
    if (!lock) throw Error(ErrorCode::busy, name);
    made.locks.push_back(std::move(*lock));
  } else {
    std::vector<std::string> names;
    std::istringstream list(name);
    for (std::string one; std::getline(list, one, ',');) names.push_back(one);
    made.locks = client.acquire_all(names, options_in(fields, made));
  }
  return describe(made.locks.front());
}

std::string use_client(Client& client, const std::string& verb, Fields& fields, Made& made) {
  const std::string& name = fields["name"];
  if (verb == "acquire" || verb == "try" || verb == "adopt") return take(client, verb, fields, made);
  if (verb == "check") return yes(client.check(name, std::stoull(fields["token"])));
  if (verb == "acquire_detached")
    return "handle=" + client.acquire_detached(name, options_in(fields, made)).handle;
  if (verb == "once") {
    return yes(client.once(name, options_in(fields, made), [&fields](Lock&) {
      if (fields.contains("fail")) throw JobFailed{};
    }));
  }
  if (verb == "renew_detached") client.renew_detached(fields["handle"], span_in(fields, "ttl"));
  if (verb == "release_detached") client.release_detached(fields["handle"]);
  if (verb == "define") client.define(name, {.rate = Rate::parse(fields["rate"])});
  if (verb == "throttle") client.throttle(name);
  if (verb == "watch") made.watch = client.watch(name);
  if (verb == "add") {
    int count = 0;
    std::ifstream(fields["file"]) >> count;
    std::ofstream(fields["file"]) << count + 1;
  }
  return {};
}

std::string obey(Client& client, const std::string& verb, Fields& fields, Made& made, Made& subject) try {
  if (verb == "cancel") subject.cancel.request_stop();
  if (subject.watch && verb == "next") {
    const std::vector<HolderInfo> holders = subject.watch->next().value_or(std::vector<HolderInfo>{});
    return "ok values=" + (holders.empty() ? "" : holders.front().value);
  }
  return "ok " + (fields.contains("lock") ? use_locks(verb, fields, subject.locks)
                                          : use_client(client, verb, fields, made));
} catch (const Error& error) {
  return std::string("error ") + baton_code_name(static_cast<int>(error.code()));
} catch (const JobFailed&) {
  return "error job_failed";
}

void serve() {
  Client client(ClientOptions::from_env());
  client.connect();
  std::map<std::string, Made> made;
  std::mutex output;
  std::vector<std::jthread> threads;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream words(line);
    std::string id;
    std::string verb;
    words >> id >> verb;
    Fields fields;
    std::string subject = id;
    for (std::string key, value; std::getline(words >> std::ws, key, '=') && words >> value;) {
      fields[key] = value;
      if (key == "lock" || key == "call" || key == "watch") subject = value;
    }
    threads.emplace_back([&, id, verb, fields, &own = made[id], &other = made[subject]]() mutable {
      const std::string answer = obey(client, verb, fields, own, other);
      const std::scoped_lock lock(output);
      std::cout << id << " " << answer << "\n" << std::flush;
    });
  }
  for (auto& [id, one] : made) one.cancel.request_stop();
}

}  // namespace
}  // namespace baton::agent

int main() {
  std::cin.tie(nullptr);
  baton::agent::serve();
  return 0;
}
