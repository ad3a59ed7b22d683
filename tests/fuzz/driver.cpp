// libFuzzer's entry points. With --seeds=FOLDER, a target first writes its seeds there, and at the end says
// how often it reached each goal.
#include "tests/fuzz/driver.h"

#include <algorithm>
#include <fstream>

namespace baton::fuzz {
namespace {

struct Tally {
  const char* name;
  unsigned long count = 0;
};

std::vector<Tally>& tallies() {
  static std::vector<Tally> all;
  return all;
}

std::vector<Subject> all_subjects;
std::vector<Goal> acceptances;

void write_seeds(const std::string& folder) {
  for (std::size_t index = 0, number = 0; index < all_subjects.size(); ++index) {
    for (const std::string& seed : all_subjects[index].seeds) {
      std::ofstream file(folder + "/seed-" + std::to_string(number++), std::ios::binary);
      BATON_INVARIANT(file << static_cast<char>(index) << seed << std::flush);
    }
  }
}

void report_goals() {
  for (const auto& [name, count] : tallies()) std::fprintf(stderr, "reached: %10lu  %s\n", count, name);
  if (std::ranges::count(tallies(), 0, &Tally::count) == 0) return;
  std::fputs("a goal was never reached: mend the seeds\n", stderr);
  std::_Exit(1);
}

}  // namespace

Goal::Goal(const char* name) : index_(tallies().size()) { tallies().push_back({name}); }

void Goal::reach() const { ++tallies()[index_].count; }

bool is_one_plain_line(std::string_view text) {
  unsigned char before = 0;
  for (const unsigned char byte : text) {
    if (byte < 0x20 || byte == 0x7f || (before == 0xc2 && byte < 0xa0)) return false;
    before = byte;
  }
  return true;
}

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  all_subjects = subjects();
  for (const Subject& subject : all_subjects) acceptances.emplace_back(subject.name);
  constexpr std::string_view flag = "--seeds=";
  for (const std::string& word : std::vector<std::string>(*words, *words + *count)) {
    if (!word.starts_with(flag)) continue;
    write_seeds(word.substr(flag.size()));
    std::atexit(report_goals);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::size_t index = data[0] % all_subjects.size();
  const Subject& subject = all_subjects[index];
  const std::string_view input(reinterpret_cast<const char*>(data) + 1, size - 1);
  if (subject.accepts(input)) {
    acceptances[index].reach();
  } else {
    BATON_INVARIANT(std::ranges::count(subject.seeds, input) == 0);
  }
  return 0;
}

}  // namespace baton::fuzz
