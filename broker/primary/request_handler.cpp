#include "broker/primary/request_handler.h"

#include <fmt/core.h>

#include "common/base/overloaded.h"
#include "common/base/secret.h"

namespace baton::broker {

void RequestHandler::receive(Session& session, const Route& route, wire::Requests& frame,
                             const Access& access, GroupTime now) {
  if (frame.items.empty()) return;
  if (frame.items.size() > limits::items_per_frame) {
    return replies_.refuse_session(
        route, session.id(),
        {wire::Code::malformed, fmt::format("a frame may carry {} requests", limits::items_per_frame)});
  }
  session.requests.acknowledge_soon(now);
  std::uint64_t number = frame.first;
  for (wire::Request& request : frame.items) {
    if (!session.requests.is_next(number++)) continue;
    if (sessions_.is_backed_up(session) || handle(session, route, request, access, now) == Handled::not_yet)
      return;
    session.requests.count_applied();
    claims_.settle(now);
  }
}

RequestHandler::Handled RequestHandler::handle(Session& session, const Route& route, wire::Request& request,
                                               const Access& access, GroupTime now) {
  const Requirements needs = requirements_of(request);
  const bool lists_hold = std::holds_alternative<wire::ListHold>(request);
  // The client may still think that it holds the lock, so the hold can neither be dropped nor be let stand.
  // The session never attaches, and so keeps the recovery going until its lease has ended.
  if (lists_hold && access.refusal_of(needs.role, *needs.name)) {
    evictions_.evict_for_key(session, now);
    return Handled::not_yet;
  }
  if (needs.phase != session.phase()) {
    replies_.refuse_session(
        route, session.id(),
        {wire::Code::malformed,
         "each epoch starts with the session's list and then one Attach, and the rest comes after"});
    return Handled::not_yet;
  }
  if (needs.role == Role::admin && route.bars_admin)
    return refuse(session, needs, refusal_of_relayed_admin());
  if (access.has_key()) {
    // A handle works only with the key that made it.
    if (needs.handle != nullptr) *needs.handle = bound_to(access.name, *needs.handle);
    if (auto refusal = check_key(needs, access)) return refuse(session, needs, std::move(*refusal));
  }
  if (!revisions_.has_committed(needs.revision)) {
    // A hold that a client already has must stand, whichever member then falls out of sync.
    if (!lists_hold || needs.revision > wire::latest_revision) return await_revision(session, needs);
    revisions_.raise_to(needs.revision);
  }
  apply(session, request, now);
  return Handled::yes;
}

std::optional<Refusal> RequestHandler::check_key(const Requirements& needs, const Access& access) const {
  if (auto refusal =
          needs.name != nullptr ? access.refusal_of(needs.role, *needs.name) : access.refusal_of(needs.role))
    return refusal;
  for (const std::string& name : needs.more_names) {
    if (auto refusal = access.refusal_of(needs.role, name)) return refusal;
  }
  // The key may have had other prefixes when it got the hold.
  const Claim* detached = needs.handle != nullptr ? claims_.store().find(*needs.handle) : nullptr;
  return detached != nullptr ? access.refusal_of(needs.role, detached->entry->name) : std::nullopt;
}

RequestHandler::Handled RequestHandler::await_revision(Session& session, const Requirements& needs) {
  const Consent consent = revisions_.ask_for(needs.revision);
  if (consent.answer == Consent::refused)
    return refuse(
        session, needs,
        {wire::Code::outdated, "every member must understand this option, and " + consent.obstacle});
  if (auto refusal = journal_.storage_refusal()) return refuse(session, needs, std::move(*refusal));
  if (session.phase() == Phase::listing) session.requests.excuse();
  return Handled::not_yet;
}

RequestHandler::Handled RequestHandler::refuse(Session& session, const Requirements& needs, Refusal refusal) {
  if (needs.denied) {
    sessions_.send(session, Commit::plain, denial(*needs.denied, std::move(refusal)));
  } else if (needs.done) {
    sessions_.send(session, Commit::plain, failure(*needs.done, std::move(refusal)));
  }
  return Handled::yes;
}

void RequestHandler::apply(Session& session, wire::Request& request, GroupTime now) {
  std::visit(Overloaded{[&](wire::Evict& eviction) { evictions_.evict_holders(session, eviction, now); },
                        [&](auto& other) { claims_.apply(session, other, now); }},
             request);
}

}  // namespace baton::broker
