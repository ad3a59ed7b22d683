#include "client/cli/arguments.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <stdexcept>
#include <utility>

#include "client/cli/client_options.h"
#include "client/cli/commands.h"
#include "client/cli/help.h"
#include "client/cli/job_options.h"
#include "client/cli/lock_options.h"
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
  app_.set_version_flag("--version", "baton " BATON_VERSION, "Print the version");
  add_client_options(app_, client_flags_);
  add_flag(app_, "--json", arguments_.json, "Print results as JSON");
  const AddSubcommand add = std::bind_front(&Parser::add_subcommand, this);
  run_ = &add_lock_commands(add, arguments_, client_flags_, nonblock_);
  run_->preparse_callback([this](std::size_t) {
    if (app_.remaining_size() > 0) throw CLI::ExtrasError(app_.remaining());  // Names follow "run".
  });
  add_operator_commands(add, arguments_);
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
