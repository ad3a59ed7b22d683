// What comes over HTTP, and the options that other languages give the C API.
#include "broker/gateway/bodies.h"
#include "broker/http/gate.h"
#include "broker/http/queries.h"
#include "broker/http/text_filter.h"
#include "client/src/arguments.h"
#include "client/src/job_arguments.h"
#include "common/base/text.h"
#include "common/wire/codec.h"
#include "tests/fuzz/driver.h"

namespace baton::fuzz {
namespace {

using NamedTexts = std::vector<std::pair<std::string_view, std::string_view>>;

NamedTexts request_parameters;

// Each line is NAME=VALUE.
NamedTexts named_texts_in(std::string_view text) {
  NamedTexts all;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::size_t sign = std::min(line.find('='), line.size());
    all.emplace_back(line.substr(0, sign), line.substr(std::min(sign + 1, line.size())));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return all;
}

// A refusal must have the one type that its caller catches, and be safe to print.
template <class Refusal>
bool passes(const auto& parse) {
  try {
    parse();
    return true;
  } catch (const Refusal& error) {
    BATON_INVARIANT(is_one_plain_line(error.what()));
    return false;
  }
}

// A frame that the broker could not read would end the session that all other callers share.
void require_readable(wire::Request request) {
  const std::string frame = encode(wire::Requests{.items = {std::move(request)}});
  BATON_INVARIANT(encode(decode_client_frame(frame)) == frame);
}

bool accepts_body(std::string_view text) {
  return passes<Error>([text] {
    gateway::Body body(text);
    const client::ClaimSpec spec = gateway::spec_in(body);
    BATON_INVARIANT(spec.detached && spec.terms.ttl > Duration{} && spec.terms.job->once_key.empty());
    require_readable(wire::Acquire{1, spec.terms});
  });
}

template <class Use>
bool accepts_options(std::string_view text, const Use& use) {
  detail::NamedOptions given;
  for (const auto& [name, value] : named_texts_in(text)) given.add(name, value);
  return passes<Error>([&] {
    use(given);
    given.require_all_taken();
  });
}

bool accepts_acquire_options(std::string_view text) {
  return accepts_options(text, [](detail::NamedOptions& given) {
    const wire::Terms terms = detail::spec_for("a", detail::acquire_options_in(given)).terms;
    BATON_INVARIANT(!problem_with_terms(terms));
    require_readable(wire::Acquire{1, terms});
  });
}

bool accepts_definition(std::string_view text) {
  return accepts_options(text, [](detail::NamedOptions& given) {
    const wire::Definition definition = detail::checked_definition(detail::definition_in(given));
    BATON_INVARIANT(definition.items.empty() || definition.items.size() == definition.limit);
    require_readable(wire::Define{"a", 1, definition});
  });
}

bool accepts_client_options(std::string_view text) {
  return accepts_options(text, detail::client_options_in);
}

bool accepts_rate(std::string_view text) {
  return passes<Error>([text] {
    const Rate rate = Rate::parse(text);
    const Rate again = Rate::parse(std::to_string(rate.count) + "/" + format_span(rate.per.get()));
    BATON_INVARIANT(rate.count != 0 && again.count == rate.count && again.per.get() == rate.per.get());
  });
}

bool accepts_page_query(std::string_view text) {
  request_parameters = named_texts_in(text);
  const HttpRequest request(nullptr, "GET", "/", {});
  return passes<std::invalid_argument>([&request] {
    using namespace broker::http;
    const LockQuery query = query_for_one_lock(request);
    BATON_INVARIANT(query.name && !problem_with_name(*query.name));
    BATON_INVARIANT(TextFilter(escaped(*query.name)).match(*query.name) == Match::exact ||
                    trim(*query.name).empty());
    TextFilter(query_for_all_locks(request).filter).match(*query.name);
    BATON_INVARIANT(query_for_history(request).until >= Duration{});
  });
}

// No name but these two may pass, since a web page can point its own at this machine.
bool accepts_host(std::string_view header) {
  if (!broker::http::is_known_host(header, {"locks"})) return false;
  const std::string host = lower_case(header.substr(0, header.find('\0')));
  BATON_INVARIANT(host.starts_with("locks") || host.starts_with("localhost") || host.starts_with('[') ||
                  host.find_first_not_of("0123456789.:") == std::string::npos);
  return true;
}

bool accepts_password(std::string_view header) {
  BATON_INVARIANT(!broker::http::has_password(header, std::string(5000, 'x')));
  return broker::http::has_password(header, "secret");
}

}  // namespace

std::vector<Subject> subjects() {
  return {
      {"gateway's body",
       accepts_body,
       {R"({"name":"a"})",
        R"({"name":"a","label":"l","ttl":1.5,"timeout":"1m","limit":3,"permits":2,"value":null})",
        R"({"name":"\u00e9","shared":true,"priority":-3,"rate":"5/s","min_hold":"2s","poll":"1s"})",
        R"({"name":"a","preempt":true,"supersede":false,"mode":"exclusive","value":"v"})"}},
      {"options of an acquire",
       accepts_acquire_options,
       {"", "once=k\nonce_per=1d\nremember=7d", "limit=3\npermits=2\npriority=1\nrate=1/1m",
        "mode=shared\nowner=o\npoll=1s\njitter=0.5\nttl=1s\nmin_hold=1s\ntimeout=0\nvalue=v",
        "preempt=true\nsupersede=false\nshared=false"}},
      {"definition", accepts_definition, {"limit=2\nrate=1/s\nmax_waiters=0", "items=a\nitems=b"}},
      {"options of a client",
       accepts_client_options,
       {"brokers=a,b\nsession_timeout=5s\nconnect_timeout=1\nlabel=l\nkey=k\nbroker_keys=p",
        "majority=a\nrelease_on_disconnect=true"}},
      {"rate", accepts_rate, {"10/1s", " 5 / h", "1/1m30s"}},
      {"dashboard's query",
       accepts_page_query,
       {"name=a\\x00\nfilter=b\nholders=1_2_3_-4\nwaiters=\nsleepers=\nlocks=0_0_0_0\nuntil=5\ncursor=7"}},
      {"host", accepts_host, {"locks.:80", "LocalHost", "[::1]:7414", "10.0.0.1"}},
      {"password", accepts_password, {"Basic dTpzZWNyZXQ="}}};
}

}  // namespace baton::fuzz

// It stands in for libmicrohttpd.
std::string_view baton::HttpRequest::parameter(std::string_view name) const {  // NOLINT(*-to-static)
  for (const auto& [given, value] : fuzz::request_parameters) {
    if (given == name) return value;
  }
  return {};
}
