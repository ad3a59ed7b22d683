// PostgreSQL's session advisory locks, whose keys are numbers: the client hashes the name.
#include <endian.h>
#include <libpq-fe.h>
#include <pwd.h>

#include <csignal>

#include "bench/interrupt.h"
#include "bench/peers/peers.h"
#include "bench/peers/server.h"
#include "common/base/text.h"
#include "tests/support/harness/files.h"
#include "tests/support/harness/ports.h"

namespace baton::bench {
namespace {

class PostgresConnection : public Connection {
 public:
  explicit PostgresConnection(const std::string& settings) : link_(PQconnectdb(settings.c_str()), PQfinish) {
    if (PQstatus(link_.get()) != CONNECTION_OK) throw std::runtime_error(PQerrorMessage(link_.get()));
    checked(PQprepare(link_.get(), "lock", "SELECT pg_advisory_lock($1::bigint)", 0, nullptr));
    checked(PQprepare(link_.get(), "unlock", "SELECT pg_advisory_unlock($1::bigint)", 0, nullptr));
  }

  void acquire(const std::string& name) override {
    key_ = htobe64(std::hash<std::string>()(name));
    execute("lock");
  }

  void release() override {
    if (*PQgetvalue(execute("unlock").get(), 0, 0) != 1) {
      throw std::runtime_error("a lock was lost before its release");
    }
  }

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  Result checked(PGresult* returned) {
    Result result(returned, PQclear);
    const ExecStatusType status = PQresultStatus(returned);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return result;
    throw std::runtime_error(PQerrorMessage(link_.get()));
  }

  Result execute(const char* statement) {
    const char* value = reinterpret_cast<const char*>(&key_);
    const int size = sizeof key_;
    const int binary = 1;
    return checked(PQexecPrepared(link_.get(), statement, 1, &value, &size, &binary, binary));
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> link_;
  std::uint64_t key_ = 0;
};

class PostgresService : public Service {
 public:
  PostgresService() {
    const std::string programs(trim(test::run({"pg_config", "--bindir"}).out));
    if (programs.empty() || !std::filesystem::exists(programs + "/postgres")) throw Missing(not_installed);
    if (geteuid() == 0) give_up_root();

    test::Process initdb(unprivileged({programs + "/initdb", "--pgdata", data_.path(), "--username=bench",
                                       "--auth=trust", "--no-sync", "--no-locale"}));
    if (initdb.wait(std::chrono::minutes(2)) != 0)
      throw std::runtime_error("initdb failed:\n" + initdb.err());
    throw_if_interrupted();

    server_.emplace(unprivileged({programs + "/postgres", "-D", data_.path(), "-h", "127.0.0.1", "-p",
                                  std::to_string(ports_.port()), "-k", ""}));
    const auto accepts = [&] { return PQping(settings().c_str()) == PQPING_OK; };
    await_ready(server_->process, accepts, not_installed);
  }

  [[nodiscard]] std::unique_ptr<Connection> connect() const override {
    return std::make_unique<PostgresConnection>(settings());
  }

  [[nodiscard]] std::vector<pid_t> servers() const override { return {server_->process.pid()}; }

 private:
  static constexpr const char* not_installed =
      "no server where `pg_config --bindir` points: install it (Debian: postgresql)";

  // Killed outright, it would leave its shared memory behind.
  struct Server {
    explicit Server(std::vector<std::string> argv) : process(std::move(argv)) {}
    ~Server() {
      kill(process.pid(), SIGQUIT);
      (void)test::eventually([&] { return !process.running(); });
    }
    test::Process process;
  };

  // PostgreSQL refuses to run as root.
  void give_up_root() {
    const passwd* user = getpwnam("nobody");
    if (user == nullptr) throw std::runtime_error("it cannot run as root, and there is no user 'nobody'");
    if (chown(data_.path().c_str(), user->pw_uid, user->pw_gid) != 0) test::throw_errno("chown");
    launcher_ = {"setpriv", "--reuid=" + std::to_string(user->pw_uid),
                 "--regid=" + std::to_string(user->pw_gid), "--clear-groups", "--pdeathsig=keep"};
  }

  [[nodiscard]] std::vector<std::string> unprivileged(std::vector<std::string> argv) const {
    argv.insert(argv.begin(), launcher_.begin(), launcher_.end());
    return argv;
  }

  [[nodiscard]] std::string settings() const {
    return "hostaddr=127.0.0.1 user=bench dbname=postgres sslmode=disable gssencmode=disable port=" +
           std::to_string(ports_.port());
  }

  test::TempDir data_;
  test::PortBlock ports_;
  std::vector<std::string> launcher_;
  std::optional<Server> server_;
};

}  // namespace

std::unique_ptr<Service> start_postgres() { return std::make_unique<PostgresService>(); }

}  // namespace baton::bench
