// `baton flock` beside the flock(1) of util-linux: the same lines mean the same.
#include <algorithm>
#include <regex>
#include <sstream>

#include "tests/process/cli.h"

namespace baton::test {
namespace {

using Catch::Contains;

struct BesideFlock : Cli {
  // All that a caller can see of a line, run in a new folder: the exit code, the output and the files.
  [[nodiscard]] std::string effects(const std::string& flock, const std::string& line) const {
    const Outcome outcome = shell(
        "rm -rf work; mkdir work work/dir; cd work; touch plain; ln -s target link; "
        "umask 027; export SHELL=/bin/bash; F=\"" +
        flock + "\"; " + line + "; echo exit $?; stat -c '%n %F %a' *");
    // flock(1) buffers what --verbose says until it exits, so the order of lines is not compared.
    std::istringstream text(std::regex_replace(outcome.out, std::regex(R"(took \d+\.\d{6} )"), "took T "));
    Words lines;
    for (std::string each; std::getline(text, each);) lines.push_back(each + '\n');
    std::ranges::sort(lines);
    std::string all = "stderr: " + std::regex_replace(outcome.err, std::regex("'baton flock"), "'flock");
    for (const std::string& each : lines) all += each;
    return all;
  }

  void compare(const Words& lines) const {
    for (const std::string& line : lines) {
      CAPTURE(line);
      CHECK(effects("$baton flock", line) == effects("flock", line));
    }
  }
};

TEST_CASE_METHOD(BesideFlock, "baton flock runs a command as flock does") {
  REQUIRE_THAT(effects("flock", "$F f echo ran"), Contains("ran\n") && Contains("f regular empty file 640"));
  compare({
      "$F f echo ran",
      "$F f printf '<%s>' -n --wait '' -- '[a,b]' --broker x -c --help",
      "$F f sh -c 'echo $0; exit 42' x",
      "$F f sh -c 'kill -KILL $$'",
      "echo in | $F f cat",
      "$F f -c 'echo $0 $#'",
      "$F f --command 'exit 3'",
      "SHELL= $F f -c 'echo $0'",
      "env -u SHELL $F f -c 'echo $0'",
      "$F dir true",
      "$F dir/ true",
      "$F link true",
      "$F 9 echo a file",
      "$F -- -n echo a file",
      "$F f ls /proc/self/fd",
      "$F f readlink /proc/self/fd/3",
      "$F -o f ls /proc/self/fd",
      "$F --close f ls /proc/self/fd 7<plain",
      "$F -F f sh -c 'exit 5'",
      "(trap '' HUP; $F f grep -E 'Sig(Blk|Ign)' /proc/self/status)",
      "env --ignore-signal=CHLD $F f sh -c 'exit 42'",
      "$F --verbose f echo ran",
      "$F --verb -u f -c true",
      "$F -xnw5 -E010 f true",
      "$F --excl --non --time=1e-1 --conf 3 --no-f f true",
      "$F --nonblocking --nb --wait ' .5' --w 0x1 -w 1e12 f true",
      "echo 'echo no interpreter' >s; chmod +x s; $F s ./s",
  });
}

TEST_CASE_METHOD(BesideFlock, "baton flock refuses what flock refuses, in its words") {
  Words lines;
  for (const std::string words : {"",
                                  "-n",
                                  "f",
                                  "-w",
                                  "-z f true",
                                  "--wat f true",
                                  "--no f true",
                                  "--ver f true",
                                  "--shared=1 f true",
                                  "-c true f",
                                  "--command true f",
                                  "f -c",
                                  "f -c a b",
                                  "f --command",
                                  "f --comm x",
                                  "f -- true",
                                  "f -n true",
                                  "-oF f true",
                                  "-w soon f true",
                                  "-w 1s f true",
                                  "-w '' f true",
                                  "-E x f true",
                                  "-E 256 f true",
                                  "-E -1 f true",
                                  "-E 99999999999 f true",
                                  "-w -1 plain true",
                                  "-w nan plain true",
                                  "-w inf plain true",
                                  "'' true",
                                  "missing/f true",
                                  "plain/f true",
                                  "f missing",
                                  "f ./plain",
                                  "f ''",
                                  "-u f missing"}) {
    lines.push_back("$F " + words);
  }
  lines.emplace_back("SHELL=missing $F f -c true");
  compare(lines);
}

TEST_CASE_METHOD(BesideFlock, "baton flock finds a lock busy when flock does") {
  // The outer one holds the lock. It is flock(1) itself, or else the program under test.
  const std::string holder = GENERATE("flock", "$F");
  Words lines;
  for (const std::string words : {"-n", "--nb -E 0", "-w 0 -E 9 --verbose", "-w 0.05", "--wait .05 --verbose",
                                  "-n -w 60 --verbose", "-s -n", "-u"}) {
    lines.push_back(holder + " f $F " + words + " f echo ran");
  }
  for (const std::string words : {"-sn", "-xsn", "-sen", "-sxn", "-uxn"}) {
    lines.push_back(holder + " -s f $F " + words + " f echo ran");
  }
  lines.push_back(holder + " -o dir $F -n ./dir/../dir echo ran");
  lines.push_back(holder + " target $F -n link echo ran");
  compare(lines);
}

TEST_CASE_METHOD(BesideFlock, "baton flock keeps out scripts that still use flock") {
  CHECK_THAT(effects("$baton flock", "$F f flock -n f true"), Contains("exit 1\n"));
  compare({"$F -o f flock -n f true", "$F -s f flock -sn f true", "$F -s f flock -n f true",
           "$F f true; flock -n f true"});
}

}  // namespace
}  // namespace baton::test
