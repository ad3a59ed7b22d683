// ZooKeeper's lock recipe: create an ephemeral sequential node, and while it is not the lowest, wait for
// the one before it to go.
#define THREADED  // The header then declares the blocking calls.
#include <fmt/core.h>
#include <zookeeper/zookeeper.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "bench/peers/peers.h"
#include "bench/peers/server.h"
#include "tests/support/harness/files.h"
#include "tests/support/harness/ports.h"

namespace baton::bench {
namespace {

class ZooKeeperConnection : public Connection {
 public:
  explicit ZooKeeperConnection(const std::string& address) {
    constexpr int session_timeout_ms = 30'000;
    zoo_set_debug_level(ZOO_LOG_LEVEL_ERROR);
    handle_.reset(zookeeper_init(address.c_str(), nullptr, session_timeout_ms, nullptr, nullptr, 0));
    if (!handle_) test::throw_errno("zookeeper_init");
    test::await("a session", [&] { return zoo_state(handle_.get()) == ZOO_CONNECTED_STATE; });
  }

  void acquire(const std::string& name) override {
    const std::string folder = "/" + name;
    enqueue(folder);
    for (std::string ahead = predecessor(folder); !ahead.empty(); ahead = predecessor(folder)) {
      await_change(folder + "/" + ahead);
    }
  }

  void release() override { require(zoo_delete(handle_.get(), node_.data(), -1)); }

 private:
  static void require(int code) {
    if (code != ZOK) throw std::runtime_error(zerror(code));
  }

  int create(const std::string& path, int mode) {
    return zoo_create(handle_.get(), path.c_str(), nullptr, -1, &ZOO_OPEN_ACL_UNSAFE, mode, node_.data(),
                      static_cast<int>(node_.size()));
  }

  // The folder is made once and kept, which spares each cycle two writes.
  void enqueue(const std::string& folder) {
    int code = create(folder + "/lock-", ZOO_EPHEMERAL_SEQUENTIAL);
    if (code == ZNONODE) {
      if (const int made = create(folder, ZOO_PERSISTENT); made != ZNODEEXISTS) require(made);
      code = create(folder + "/lock-", ZOO_EPHEMERAL_SEQUENTIAL);
    }
    require(code);
  }

  // Empty if our node is the lowest.
  std::string predecessor(const std::string& folder) {
    const std::string_view ours = node_.data() + folder.size() + 1;
    String_vector children{};
    require(zoo_get_children(handle_.get(), folder.c_str(), 0, &children));
    std::string ahead;
    for (int index = 0; index < children.count; ++index) {
      const std::string_view child = children.data[index];
      if (child < ours && child > ahead) ahead = child;
    }
    deallocate_String_vector(&children);
    return ahead;
  }

  // A read, since `exists` would leave a watch behind on a node that has already gone.
  void await_change(const std::string& path) {
    const watcher_fn wake = [](zhandle_t*, int, int, const char*, void* context) {
      auto& changes = *static_cast<std::atomic<int>*>(context);
      ++changes;
      changes.notify_one();
    };
    const int seen = changes_;
    char unused = 0;
    int size = 0;
    const int code = zoo_wget(handle_.get(), path.c_str(), wake, &changes_, &unused, &size, nullptr);
    if (code == ZNONODE) return;
    require(code);
    changes_.wait(seen);
  }

  std::array<char, 128> node_{};
  std::atomic<int> changes_ = 0;
  std::unique_ptr<zhandle_t, decltype(&zookeeper_close)> handle_{nullptr, zookeeper_close};
};

class ZooKeeperService : public Service {
 public:
  ZooKeeperService() {
    const std::string jar = "/usr/share/java/zookeeper.jar";
    if (!std::filesystem::exists(jar))
      throw Missing("no " + jar + ": install it (Debian: libzookeeper-java)");
    test::write_file(data_ / "zoo.cfg", fmt::format("dataDir={}\nclientPortAddress=127.0.0.1\nclientPort={}\n"
                                                    "maxClientCnxns=0\nadmin.enableServer=false\n",
                                                    data_.path().string(), ports_.port()));
    // Without the first option, a killed JVM leaves a file in /tmp.
    server_.emplace(std::vector<std::string>{"java", "-XX:-UsePerfData", "-cp", jar,
                                             "org.apache.zookeeper.server.ZooKeeperServerMain",
                                             data_ / "zoo.cfg"});
    await_ready(
        *server_, [&] { return is_serving(); }, "no java in PATH: install it (Debian: default-jre-headless)");
  }

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return std::make_unique<ZooKeeperConnection>(ports_.address());
  }

  [[nodiscard]] std::vector<pid_t> servers() const override { return {server_->pid()}; }

 private:
  // It listens some time before it takes sessions.
  [[nodiscard]] bool is_serving() const {
    const test::Fd socket = test::connect_to(ports_.port());
    const timeval limit{.tv_sec = 1};
    if (!socket || setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) != 0) return false;
    std::array<char, 64> reply{};
    return write(socket.get(), "srvr", 4) == 4 && read(socket.get(), reply.data(), reply.size() - 1) > 0 &&
           std::string_view(reply.data()).starts_with("Zookeeper version");
  }

  test::TempDir data_;
  test::PortBlock ports_;
  std::optional<test::Process> server_;
};

}  // namespace

std::unique_ptr<Service> start_zookeeper() { return std::make_unique<ZooKeeperService>(); }

}  // namespace baton::bench
