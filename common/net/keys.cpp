#include "common/net/keys.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sodium.h>
#include <sys/stat.h>

#include <stdexcept>
#include <system_error>

#include "common/base/text.h"
#include "common/system/posix.h"

namespace baton {
namespace {

constexpr std::string_view public_mark = "baton-public-";
constexpr std::string_view secret_mark = "baton-secret-";

std::string marked(std::string_view mark, const PublicKey& bytes) {
  return fmt::format("{}{:02x}", mark, fmt::join(bytes, ""));
}

std::string read_key_file(const std::filesystem::path& path, bool is_secret) {
  const std::string name = quoted(path.native());
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const FileDescriptor file = fd < 0 ? FileDescriptor() : FileDescriptor(fd, {});
  std::string text(1024, '\0');
  struct stat status {};
  const ssize_t size = fd >= 0 && fstat(fd, &status) == 0 ? read(fd, text.data(), text.size()) : -1;
  if (size < 0) {
    throw std::invalid_argument(
        fmt::format("cannot read the key file {}: {}. baton keygen makes one", name, errno_text(errno)));
  }
  text.resize(size);
  if (is_secret && (status.st_mode & S_IRWXO) != 0 && text.find(secret_mark) != std::string::npos)
    throw std::invalid_argument(fmt::format("{} is open to every user: chmod 600 it", name));
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

PublicKey read_key(std::string_view text_or_file, const std::filesystem::path& folder, bool is_secret) {
  const std::string_view mark = is_secret ? secret_mark : public_mark;
  const std::string_view given = trim(text_or_file);
  // A long run of hex digits may be a mistyped secret, which must not be echoed as a file's name.
  const std::string lowered = lower_case(given);
  const bool is_text = given.size() >= 64 && lowered.find('/') == std::string::npos &&
                       (lowered.find("baton-") != std::string::npos ||
                        lowered.find_first_not_of("0123456789abcdef") == std::string::npos);
  const std::string text = is_text ? lowered : lower_case(trim(read_key_file(folder / given, is_secret)));
  const std::string source = is_text ? "the text given" : quoted(given);
  if (text.starts_with(is_secret ? public_mark : secret_mark)) {
    throw std::invalid_argument(source + (is_secret
                                              ? " is a public key: give the .key file that goes with it"
                                              : " is a secret key: give the .pub file that goes with it"));
  }
  PublicKey key{};
  if (text.size() != mark.size() + 2 * key.size() || !text.starts_with(mark) ||
      sodium_hex2bin(key.data(), key.size(), &text[mark.size()], 2 * key.size(), nullptr, nullptr, nullptr) !=
          0) {
    throw std::invalid_argument(
        fmt::format("{} is not a key: expected {} and 64 hex digits, as baton keygen writes", source, mark));
  }
  return key;
}

void write_new_file(const std::filesystem::path& path, mode_t mode, const std::string& text) {
  const int fd = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (fd < 0) {
    throw std::invalid_argument(
        fmt::format("cannot create {}: {}. Choose another name", quoted(path.native()), errno_text(errno)));
  }
  const FileDescriptor file(fd, {});
  if (write(fd, text.data(), text.size()) == std::ssize(text) && fsync(fd) == 0) return;
  const int cause = errno;
  std::filesystem::remove(path);
  throw std::system_error(cause, std::generic_category(), "cannot write " + quoted(path.native()));
}

}  // namespace

std::string text_of(const PublicKey& key) { return marked(public_mark, key); }

PublicKey read_public_key(std::string_view text_or_file, const std::filesystem::path& folder) {
  return read_key(text_or_file, folder, false);
}

KeyPair read_key_pair(std::string_view text_or_file, const std::filesystem::path& folder) {
  KeyPair pair{.secret_key = read_key(text_or_file, folder, true)};
  crypto_scalarmult_base(pair.public_key.data(), pair.secret_key.data());
  return pair;
}

PublicKey write_new_key_files(const std::filesystem::path& stem) {
  KeyPair pair;
  if (sodium_init() < 0) throw std::runtime_error("libsodium cannot start");
  crypto_box_keypair(pair.public_key.data(), pair.secret_key.data());
  const std::string secret_file = stem.native() + ".key";
  write_new_file(secret_file, 0600, marked(secret_mark, pair.secret_key) + "\n");
  try {
    write_new_file(stem.native() + ".pub", 0644, text_of(pair.public_key) + "\n");
  } catch (const std::exception&) {
    std::filesystem::remove(secret_file);
    throw;
  }
  return pair.public_key;
}

}  // namespace baton
