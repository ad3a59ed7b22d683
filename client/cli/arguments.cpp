#include "client/cli/arguments.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <utility>

#include "client/cli/client_flags.h"
#include "client/cli/commands.h"
#include "client/cli/help.h"
#include "client/cli/job_options.h"
#include "client/cli/operator_options.h"
#include "client/cli/option_kinds.h"
#include "client/cli/output.h"
#include "common/base/text.h"
#include "common/base/time.h"
#include "common/system/help_layout.h"

namespace baton::cli {
namespace {

using Words = std::vector<std::string>;

bool is_option(const std::string& word) { return word.starts_with('-'); }

class Parser {
 public:
  Parser();
  std::optional<Arguments> parse(Words words);

 private:
  CLI::App& add_subcommand(const char* name, int (*action)(const Arguments&), const char* description,
                           const char* details);
  template <class Field, class Read>
  void add_client_option(const char* flag, const char* type, const char* variable, const char* description,
                         Field ClientOptions::*field, Read read);
  void add_global_options();
  void add_wait_options(CLI::App& app);
  void add_lock_options(CLI::App& app);
  void add_run();
  void add_flock();
  void add_detached_commands();
  void add_job_commands();

  void take_own_words(Words& words);
  void trim_keywords(Words& words) const;
  void take_operands(CLI::App& subcommand, Words& tail) const;
  void take_more_names();
  void take_command(Words tail);
  void check_choice_of_brokers() const;
  [[nodiscard]] std::string explain(const CLI::ParseError& error) const;

  CLI::App app_{"Take turns with other processes, on any host, through a Baton broker.", "baton"};
  CLI::App* run_ = nullptr;
  Arguments arguments_;
  std::vector<ClientFlag> client_flags_;
  bool nonblock_ = false;
};

Parser::Parser() {
  // Subcommands inherit these settings.
  app_.ignore_case()->fallthrough()->require_subcommand(0, 1)->formatter(std::make_shared<HelpFormatter>());
  keep_help_as_written(app_);
  app_.option_defaults()->ignore_case()->take_last();
  app_.set_help_flag("-h,--help", "Print this help");
  add_global_options();
  add_run();
  add_flock();
  add_detached_commands();
  add_job_commands();
  add_operator_commands(std::bind_front(&Parser::add_subcommand, this), arguments_);
  add_text(add_subcommand("keygen", keygen, "Write a new key to STEM.key and STEM.pub", help::keygen), "STEM",
           "", arguments_.name, "The files' name (baton)");
  add_subcommand("relay", relay, "Serve a host's clients over one connection", "");
  add_subcommand("gateway", gateway, "Serve locks over HTTP", "");
  app_.footer(help::baton)->allow_extras();  // See take_more_names().
}

CLI::App& Parser::add_subcommand(const char* name, int (*action)(const Arguments&), const char* description,
                                 const char* details) {
  return *app_.add_subcommand(name, description)
              ->footer(help::global_options + std::string(details))
              ->callback([this, action] { arguments_.action = action; });
}

template <class Field, class Read>
void Parser::add_client_option(const char* flag, const char* type, const char* variable,
                               const char* description, Field ClientOptions::*field, Read read) {
  const std::string text = fmt::format("{}.\nOr set {}", description, variable);
  add_value(app_, flag, type, text.c_str(), [this, variable, field, read](auto& given) {
    client_flags_.push_back(
        {variable, [field, value = read(given)](auto& client) { client.*field = value; }});
  });
}

void Parser::add_global_options() {
  const auto as_given = [](const std::string& text) { return text; };
  app_.set_version_flag("--version", "baton " BATON_VERSION, "Print the version");
  add_client_option("--broker", "ADDR[,ADDR]", "BATON_BROKER",
                    "The broker, or all of a group (127.0.0.1:7411)", &ClientOptions::brokers, split_list);
  add_value(
      app_, "--majority", "GROUP",
      "In place of --broker, once for each independent\nbroker or group. Most of them must grant a lock",
      [this](auto& text) {
        client_flags_.push_back({.apply = [text](auto& client) { client.majority.push_back(text); }});
      })
      ->trigger_on_parse();
  add_client_option("--session-timeout", "D", "BATON_SESSION_TIMEOUT",
                    "How long a silent holder keeps its lock (5s)", &ClientOptions::session_timeout,
                    parse_duration);
  add_client_option("--connect-timeout", "D", "BATON_CONNECT_TIMEOUT",
                    "How long to wait for a broker's answer (5s)", &ClientOptions::connect_timeout,
                    parse_duration);
  add_client_option("--label", "TEXT", "BATON_LABEL", "Your name in 'baton list' (user@host:pid program)",
                    &ClientOptions::label, as_given);
  add_client_option("--key", "FILE", "BATON_KEY", "Your secret key, for brokers that have keys",
                    &ClientOptions::key, as_given);
  add_client_option("--broker-key", "KEY[,KEY]", "BATON_BROKER_KEY", "Their public keys, as files or as text",
                    &ClientOptions::broker_keys, split_list);
  add_flag(app_, "--json", arguments_.json, "Print results as JSON");
}

void Parser::add_wait_options(CLI::App& app) {
  add_value(app, "NAME", "", "The lock", [this](auto& text) { arguments_.names = {text}; });
  add_flag(app, "-n,--nonblock", nonblock_, "Try once");
  add_duration(app, "-w,--timeout", arguments_.acquire.timeout, "Wait at most this long (for ever)");
  // The letter's case matters here, because users of flock(1) write -e for an exclusive lock.
  add_value(
      app, "-E,--conflict-exit-code", "N", "Exit with N, not 75, if the lock is busy",
      [this](auto& text) { arguments_.conflict_exit_code = static_cast<int>(parse_number(text, 0, 255)); })
      ->ignore_case(false);
}

void Parser::add_lock_options(CLI::App& app) {
  AcquireOptions& options = arguments_.acquire;
  add_wait_options(app);
  add_duration(app, "--poll", options.poll, "Retry at this interval, without queueing");
  // As with flock, the last of -s and -x counts.
  const auto set_mode = [&options](Mode mode) { return [&options, mode] { options.mode = mode; }; };
  app.add_flag_callback("-s,--shared", set_mode(Mode::shared), "Admit other shared holders")
      ->trigger_on_parse();
  app.add_flag_callback("-x,--exclusive", set_mode(Mode::exclusive), "Admit no other holder (the default)")
      ->trigger_on_parse();
  add_text(app, "--value", "TEXT", options.value, "Show this to watchers: a leader's address, say");
  add_duration(app, "--min-hold", options.min_hold, "Keep the lock taken at least this long");
  add_job_options(app, options);
}

void Parser::add_run() {
  run_ = &add_subcommand("run", run, "Hold locks while a command runs", help::run);
  run_->preparse_callback([this](std::size_t) {
    if (app_.remaining_size() > 0) throw CLI::ExtrasError(app_.remaining());  // Names follow "run".
  });
  add_lock_options(*run_);
  add_run_options(*run_, arguments_);
  add_duration(*run_, "--ttl", arguments_.acquire.ttl, "Stop the command and lose the lock after this long");
  run_->add_flag_callback(
      "--release-on-disconnect",
      [this] {
        client_flags_.push_back({.apply = [](auto& client) { client.release_on_disconnect = true; }});
      },
      "Free the lock as soon as the connection closes.\nA broken connection can then give two holders");
  add_flag(*run_, "--leave-running", arguments_.leave_running, "Spare processes that outlive the command");
  add_value(*run_, "-c,--command", "TEXT", "Run TEXT with /bin/sh", [this](auto& text) {
    arguments_.command = {"/bin/sh", "-c", text};
    arguments_.command_is_text = true;
  });
}

void Parser::add_flock() {
  add_subcommand("flock", run_flock, "Like run, with the command line of flock(1)", "")
      .formatter_fn([](const CLI::App*, const std::string&, CLI::AppFormatMode) { return help::flock(); });
}

void Parser::add_detached_commands() {
  CLI::App& acquiring =
      add_subcommand("acquire", acquire, "Take a lock that outlives baton; print its handle", help::acquire);
  add_lock_options(acquiring);
  add_duration(acquiring, "--ttl", arguments_.acquire.ttl, "Lose the lock after this long (30s)");

  CLI::App& renewing = add_subcommand("renew", renew, "Restart the TTL of a handle's hold", help::renew);
  add_duration(renewing, "--ttl", arguments_.acquire.ttl, "The new TTL (the last one)");

  CLI::App& releasing = add_subcommand("release", release, "End a handle's hold", help::release);
  for (CLI::App* app : {&renewing, &releasing}) {
    add_value(*app, "HANDLE", "", "What 'baton acquire' printed",
              [this](auto& text) { arguments_.handle = trim(text); });
  }
}

void Parser::add_job_commands() {
  CLI::App& defining =
      add_subcommand("define", define, "Give a name a pool, a rate or a bound; or list them", help::define);
  add_text(defining, "NAME", "", arguments_.name, "The lock, or with no option, a prefix to list");
  add_definition_options(defining, arguments_.definition);

  add_text(add_subcommand("undefine", undefine, "Remove a name's definition", help::undefine), "NAME", "",
           arguments_.name, "The lock");

  CLI::App& throttling = add_subcommand("throttle", throttle, "Wait for a turn under a rate", help::throttle);
  add_wait_options(throttling);
  add_rate_option(throttling, "RATE", arguments_.acquire.rate, "N/D, as in 10/1s (the name's definition)");
  add_priority_option(throttling, arguments_.acquire);
}

// Sets aside the words after `flock`, and all those of `relay` or `gateway`, so that CLI11 does not parse
// them. Crontabs often write /usr/bin/flock.
void Parser::take_own_words(Words& words) {
  auto word = words.begin();
  while (word != words.end() && is_option(*word) && *word != "--") {
    const CLI::Option* option = app_.get_option_no_throw(*word);
    const bool takes_value = option != nullptr && option->get_items_expected_min() > 0;
    word += takes_value && word + 1 != words.end() ? 2 : 1;
  }
  if (word == words.end()) return;
  if (const std::string service = lower_case(trim(*word)); service == "relay" || service == "gateway") {
    words.erase(word);
    arguments_.own_words = std::exchange(words, {service});
    return;
  }
  if (lower_case(trim(*word)) != "flock" && !word->ends_with("/flock")) return;
  *word = "flock";
  arguments_.own_words.assign(word + 1, words.end());
  words.erase(word + 1, words.end());
}

// A script with CRLF line ends leaves a CR on its last word. Names and values keep every byte.
void Parser::trim_keywords(Words& words) const {
  bool seen_subcommand = false;
  for (std::string& word : words) {
    const std::string clean(trim(word));
    const auto has_this_name = [&clean](const CLI::App* app) { return app->check_name(clean); };
    const bool is_subcommand = !seen_subcommand && !app_.get_subcommands(has_this_name).empty();
    const bool is_flag = clean.starts_with('-') && clean.find('=') == std::string::npos;
    if (is_subcommand || is_flag) word = clean;
    seen_subcommand = seen_subcommand || is_subcommand;
  }
}

// Operands may follow "--", so that a name can start with a dash.
void Parser::take_operands(CLI::App& subcommand, Words& tail) const {
  // `run -- NAME -- COMMAND` needs both, or a forgotten name would turn the command into one.
  const bool has_command_mark = &subcommand == run_ && tail.size() > 1 && tail[1] == "--";
  const bool tail_has_operands = &subcommand != run_ || has_command_mark || !arguments_.command.empty();
  for (CLI::Option* operand : subcommand.get_options(&CLI::Option::get_positional)) {
    if (operand->count() > 0) continue;
    if (tail_has_operands && !tail.empty()) {
      operand->add_result(tail.front())->run_callback();
      tail.erase(tail.begin(), tail.begin() + (has_command_mark ? 2 : 1));
    } else if (!is_optional(subcommand, *operand)) {
      throw CLI::RequiredError(operand->get_name());
    }
  }
}

// Further names of `run` are read from the leftover words, because a CLI11 list would split "[a,b]".
void Parser::take_more_names() {
  const Words extras = app_.remaining(true);
  if (extras.empty()) return;
  if (!run_->parsed() || std::ranges::any_of(extras, is_option)) throw CLI::ExtrasError(extras);
  arguments_.names.insert(arguments_.names.end(), extras.begin(), extras.end());
}

// Only the two flags conflict. With --majority, BATON_BROKER is ignored.
void Parser::check_choice_of_brokers() const {
  if (app_.count("--majority") > 0 && app_.count("--broker") > 0) {
    throw CLI::ValidationError("give either --broker or --majority, not both");
  }
}

void Parser::take_command(Words tail) {
  if (tail.empty() == arguments_.command.empty()) {
    throw CLI::ValidationError("give one command: the command goes after --, or with -c");
  }
  if (!tail.empty()) arguments_.command = std::move(tail);
}

std::string Parser::explain(const CLI::ParseError& error) const {
  const std::vector<CLI::App*> chosen = app_.get_subcommands();
  const Words extras = app_.remaining(true);
  std::string cause = escaped(error.what());
  // CLI11's words are "--ttl: 1 required D missing".
  if (cause.ends_with(" missing")) cause = cause.substr(0, cause.find(':')) + " needs a value";
  if (error.get_name() == "ExtrasError" && !extras.empty()) {
    const auto option = std::ranges::find_if(extras, is_option);
    const std::string& word = option != extras.end() ? *option : extras.front();
    const char* kind = is_option(word)  ? "unknown option"
                       : chosen.empty() ? "unknown subcommand"
                                        : "unexpected argument";
    cause = fmt::format("{} {}{}", kind, quoted(word), run_->parsed() ? " (the command goes after --)" : "");
  }
  return fmt::format("{}; see 'baton {}--help'", cause,
                     chosen.empty() ? "" : chosen.front()->get_name() + " ");
}

std::optional<Arguments> Parser::parse(Words words) {
  take_own_words(words);
  // The words after "--" are kept from CLI11, because it would split one like "[a,b]".
  const auto mark = std::find(words.begin(), words.end(), "--");
  Words tail(mark == words.end() ? mark : mark + 1, words.end());
  words.erase(mark, words.end());
  trim_keywords(words);
  try {
    app_.parse(Words(words.rbegin(), words.rend()));
    take_more_names();
    check_choice_of_brokers();
    if (arguments_.action == nullptr) throw CLI::ValidationError("give a subcommand, such as run or list");
    arguments_.adopts ? check_adoption(*run_, arguments_)
                      : take_operands(*app_.get_subcommands().front(), tail);
    if (run_->parsed()) {
      take_command(std::move(tail));
    } else if (!tail.empty()) {
      throw CLI::ValidationError("too many arguments after --");
    }
  } catch (const CLI::CallForHelp&) {
    print(app_.help());
    return std::nullopt;
  } catch (const CLI::CallForVersion& version) {
    print(std::string(version.what()) + "\n");
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(explain(error));
  }
  arguments_.client = options_from(client_flags_);
  const char* variable = std::getenv("BATON_BROKER");
  arguments_.brokers_were_given =
      app_.count("--broker") + app_.count("--majority") > 0 || (variable != nullptr && *variable != '\0');
  if (nonblock_) arguments_.acquire.timeout = Duration::zero();
  return arguments_;
}

}  // namespace

std::optional<Arguments> parse_arguments(std::vector<std::string> words) {
  return Parser().parse(std::move(words));
}

}  // namespace baton::cli
