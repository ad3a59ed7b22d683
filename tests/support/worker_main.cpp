// A client in a process of its own, for tests to kill, pause or measure.
//
//   baton_test_worker BROKERS SESSION_TIMEOUT_MS RELEASE_ON_DISCONNECT
//
// BROKERS is a group's addresses separated by commas, or a majority's groups separated by spaces.
// It answers each line of stdin with one line of stdout, which is "error: ..." if the call threw.
//
//   acquire NAME [TTL_MS]    the token
//   permit NAME LIMIT        the token
//   held                     yes or no
//   release                  released
//   write FILE TEXT          written or refused, by a FencedFile, whether or not it still holds
//   count NAME FILE TIMES    counted, having added 1 to FILE under the lock that many times
//   churn PREFIX NAMES       the number of grants, having used that many names once each

#include <baton/baton.h>

#include <atomic>
#include <iostream>
#include <latch>
#include <memory>
#include <sstream>

#include "tests/support/fenced_file.h"

namespace baton::test {
namespace {

using std::chrono::milliseconds;

std::vector<std::string> parts_of(const std::string& list, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(list);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

ClientOptions options_for(const std::vector<std::string>& args) {
  ClientOptions options{.session_timeout = milliseconds(std::stoi(args.at(2))),
                        .release_on_disconnect = args.at(3) == "1",
                        .key = ClientOptions::from_env().key,
                        .broker_keys = ClientOptions::from_env().broker_keys};
  if (const auto groups = parts_of(args.at(1), ' '); groups.size() > 1) {
    options.majority = groups;
  } else {
    options.brokers = parts_of(args.at(1), ',');
  }
  return options;
}

std::string count(Client& client, const std::string& name, const std::string& file, int times) {
  for (int done = 0; done < times; ++done) {
    const Lock lock = client.acquire(name);
    write_file(file, std::to_string(std::stoi(read_file(file)) + 1));
  }
  return "counted";
}

std::string churn(Client& client, const std::string& prefix, int names) {
  constexpr int in_flight = 1000;
  std::atomic<int> grants = 0;
  for (int first = 0; first < names; first += in_flight) {
    const auto batch = std::make_shared<std::latch>(in_flight);
    for (int index = first; index < first + in_flight; ++index) {
      client.acquire_async(prefix + std::to_string(index), {}, [&grants, batch](const AcquireResult& result) {
        if (result) ++grants;
        batch->count_down();
      });
    }
    batch->wait();
  }
  return std::to_string(grants);
}

std::string obey(const std::string& line, Client& client, Lock& lock) {
  std::string verb;
  std::string first;
  std::string second;
  int third = 0;
  std::istringstream(line) >> verb >> first >> second >> third;
  if (verb == "acquire") {
    AcquireOptions options;
    if (!second.empty()) options.ttl = milliseconds(std::stoi(second));
    lock = client.acquire(first, options);
    return std::to_string(lock.token());
  }
  if (verb == "permit") {
    lock = client.acquire(first, {.limit = std::stoul(second)});
    return std::to_string(lock.token());
  }
  if (verb == "release") {
    lock.release();
    return "released";
  }
  if (verb == "held") return lock.held() ? "yes" : "no";
  if (verb == "write") return FencedFile(first).write(second, lock.token()) ? "written" : "refused";
  if (verb == "count") return count(client, first, second, third);
  if (verb == "churn") return churn(client, first, std::stoi(second));
  throw std::invalid_argument("unknown command: " + line);
}

}  // namespace
}  // namespace baton::test

int main(int argc, char** argv) {
  baton::Client client(baton::test::options_for({argv, argv + argc}));
  baton::Lock lock;
  for (std::string line; std::getline(std::cin, line);) {
    try {
      std::cout << baton::test::obey(line, client, lock) << std::endl;
    } catch (const baton::Error& error) {
      std::cout << "error: " << error.what() << std::endl;
    }
  }
}
