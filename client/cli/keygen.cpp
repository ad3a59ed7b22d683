#include "client/cli/commands.h"
#include "client/cli/json.h"
#include "client/cli/output.h"
#include "common/base/text.h"
#include "common/net/keys.h"

namespace baton::cli {

int keygen(const Arguments& arguments) {
  std::string stem(trim(arguments.name));
  if (stem.ends_with(".key") || stem.ends_with(".pub")) stem.resize(stem.size() - 4);
  if (stem.empty() || stem.ends_with('/')) stem += "baton";
  const std::string key = text_of(write_new_key_files(stem));
  tell("wrote " + quoted(stem + ".key") + ", to keep secret, and " + quoted(stem + ".pub") + ", to hand out");
  print(arguments.json ? keygen_json(stem, key) : key + '\n');
  return exit_code::ok;
}

}  // namespace baton::cli
