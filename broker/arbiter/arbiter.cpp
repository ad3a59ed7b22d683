#include "broker/arbiter/arbiter.h"

#include <fmt/core.h>

#include "broker/arbiter/witness_messages.h"
#include "common/base/text.h"

namespace baton::broker {

void ArbiterSettings::parse(std::string_view given) {
  const auto refuse = [given](std::string_view why) {
    throw std::invalid_argument(
        fmt::format("{} {}. Give witness://host:port[/NAME], etcd://host:port[,host:port]/NAME or none",
                    quoted(given), why));
  };
  given = trim(given);
  if (lower_case(given) == "none") {
    kind = Arbitration::none;
    text = "none";
    return;
  }
  const auto mark = given.find("://");
  const std::string scheme = mark == std::string_view::npos ? "" : lower_case(given.substr(0, mark));
  if (scheme != "witness" && scheme != "etcd" && scheme != "etcds") refuse("is not an arbiter");
  kind = scheme == "witness" ? Arbitration::witness : Arbitration::etcd;
  tls = scheme == "etcds";

  const std::string_view rest = given.substr(mark + 3);
  if (rest.find("://") != std::string_view::npos) refuse("needs a plain host:port");
  const auto slash = std::min(rest.find('/'), rest.size());
  const std::string_view name = trim(rest.substr(std::min(slash + 1, rest.size())));
  if (name.empty() && kind == Arbitration::etcd) refuse("needs a name for the group, after a slash");
  if (name.size() > witness::group_name_bytes) refuse("has too long a name for the group");
  if (!name.empty()) group = name;

  constexpr std::uint16_t etcd_port = 2379;
  endpoints.clear();
  for (const std::string& endpoint : split_list(rest.substr(0, slash))) {
    endpoints.push_back(Address::parse(endpoint, kind == Arbitration::etcd ? etcd_port : default_port));
  }
  if (endpoints.empty()) refuse("has no address");
  if (endpoints.size() > 1 && kind == Arbitration::witness)
    refuse("has several witnesses, and a group has one");

  text = scheme + "://";
  for (const Address& endpoint : endpoints)
    text += endpoint.text() + (&endpoint == &endpoints.back() ? "/" : ",");
  text += group;
}

ArbiterSettings ArbiterSettings::for_another(std::string_view given) const {
  ArbiterSettings other{
      .ca = ca, .certificate = certificate, .key = key, .user = user, .password_file = password_file};
  other.parse(given);
  other.tls = other.tls || !ca.empty() || !certificate.empty();
  return other;
}

std::unique_ptr<Arbiter> make_arbiter(const ArbiterSettings& settings, CurrentCredentials credentials) {
  if (settings.kind == Arbitration::none) return nullptr;
  return settings.kind == Arbitration::witness ? make_witness_client(settings, std::move(credentials))
                                               : make_etcd_client(settings);
}

}  // namespace baton::broker
