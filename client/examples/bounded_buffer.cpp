// A bounded buffer that processes share, kept in a file.
// Usage: example_bounded_buffer ADDRESS FILE put ITEM...
//        example_bounded_buffer ADDRESS FILE take COUNT

#include <baton/baton.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace {

constexpr std::size_t capacity = 3;

using Items = std::deque<std::string>;

Items load(const std::string& file) {
  Items items;
  std::ifstream in(file);
  for (std::string item; std::getline(in, item);) items.push_back(item);
  return items;
}

// The rename means that a crash leaves the old items or the new, and never half of each.
void store(const std::string& file, const Items& items) {
  std::ofstream out(file + ".new");
  out.exceptions(std::ios::failbit | std::ios::badbit);
  for (const std::string& item : items) out << item << '\n';
  out.close();
  std::filesystem::rename(file + ".new", file);
}

void put(baton::Client& client, const std::string& file, const std::string& item) {
  baton::Lock lock = client.acquire("buffer");
  Items items;
  while ((items = load(file)).size() >= capacity) lock.wait("not-full");
  lock.notify_all("not-empty");  // First, so that a crash after the store leaves nobody asleep.
  items.push_back(item);
  store(file, items);
  lock.release();
}

std::string take(baton::Client& client, const std::string& file) {
  baton::Lock lock = client.acquire("buffer");
  Items items;
  while ((items = load(file)).empty()) lock.wait("not-empty");
  lock.notify_all("not-full");
  store(file, {items.begin() + 1, items.end()});
  lock.release();
  return items.front();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 4 || (words[2] != "put" && words[2] != "take")) {
    std::cerr << "usage: example_bounded_buffer ADDRESS FILE, and then put ITEM... or take COUNT\n";
    return 64;
  }
  baton::Client client({.brokers = {words[0]}});
  if (words[2] == "put") {
    for (auto item = words.begin() + 3; item != words.end(); ++item) put(client, words[1], *item);
  } else {
    for (int left = std::stoi(words[3]); left > 0; --left) std::cout << take(client, words[1]) << std::endl;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
