#include "broker/primary/requirements.h"

#include "common/base/overloaded.h"

namespace baton::broker {
namespace {

Requirements for_claim(wire::Id id, wire::Terms& terms, Phase phase, std::span<const std::string> also = {}) {
  return {.role = Role::user,
          .phase = phase,
          .name = &terms.name,
          .more_names = also,
          .handle = terms.handle ? &terms.handle : nullptr,
          .revision = terms.revision,
          .denied = id};
}

// An adoption has no name. Its handle is enough, since that works only with the key that made it.
Requirements for_wait(wire::Id id, wire::Terms& terms, Phase phase, std::span<const std::string> also) {
  Requirements needs = for_claim(id, terms, phase, also);
  if (is_adoption(terms)) needs.name = nullptr;
  return needs;
}

Requirements for_handle(Secret& handle, wire::Id call) {
  return {.role = Role::user, .handle = &handle, .done = call};
}

Requirements for_operator(const std::string& name, wire::Id call) {
  return {.role = Role::admin, .name = &name, .revision = wire::Revision::release_0_2, .done = call};
}

// Even a key that has been demoted may let go of what its session has.
Requirements for_own_claim() { return {.role = Role::none}; }

}  // namespace

Requirements requirements_of(wire::Request& request) {
  using namespace wire;
  return std::visit(
      Overloaded{
          [](Acquire& asked) { return for_wait(asked.id, asked.terms, Phase::attached, asked.also); },
          [](Sleep& asked) { return for_claim(asked.id, asked.terms, Phase::attached); },
          [](ListHold& asked) { return for_claim(asked.id, asked.terms, Phase::listing); },
          [](ListWait& asked) { return for_wait(asked.id, asked.terms, Phase::listing, asked.also); },
          [](Attach&) { return Requirements{.role = Role::none, .phase = Phase::listing}; },
          [](RenewDetached& asked) { return for_handle(asked.handle, asked.call); },
          [](ReleaseDetached& asked) { return for_handle(asked.handle, asked.call); },
          [](wire::Watch& asked) {
            return Requirements{.role = Role::reader, .name = &asked.name, .denied = asked.id};
          },
          [](Nest& asked) { return Requirements{.role = Role::user, .name = &asked.name}; },
          [](Evict& asked) {
            return Requirements{.role = Role::admin, .name = &asked.name, .done = asked.call};
          },
          [](Define& asked) { return for_operator(asked.name, asked.call); },
          [](Revoke& asked) { return for_operator(asked.name, asked.call); },
          [](Pause& asked) { return for_operator(asked.prefix, asked.call); },
          [](Resume& asked) { return for_operator(asked.prefix, asked.call); },
          [](Detach& asked) {
            Requirements needs = for_handle(asked.handle, asked.call);
            needs.revision = Revision::release_0_2;
            return needs;
          },
          [](MarkDone&) { return for_own_claim(); },
          [](Release&) { return for_own_claim(); },
          [](Cancel&) { return for_own_claim(); },
          [](Renew&) { return for_own_claim(); },
          [](Convert&) { return for_own_claim(); },
          [](Raise&) { return for_own_claim(); },
          [](Wake&) { return for_own_claim(); },
          [](Notify&) { return for_own_claim(); },
          [](Unwatch&) { return for_own_claim(); },
      },
      request);
}

std::optional<Role> role_needed_for(const wire::ClientFrame& frame) {
  using namespace wire;
  using Needed = std::optional<Role>;
  return std::visit(Overloaded{
                        // A removed key may still hand back its holds, and hear that it has been evicted.
                        [](const Requests&) -> Needed { return std::nullopt; },
                        [](const Leave&) -> Needed { return std::nullopt; },
                        [](const Bundle&) -> Needed { return std::nullopt; },  // Each parcel is judged alone.
                        [](const Open&) -> Needed { return Role::reader; },
                        [](const Status&) -> Needed { return Role::reader; },
                        [](const Check&) -> Needed { return Role::reader; },
                        [](const List&) -> Needed { return Role::reader; },
                        [](const ListDefinitions&) -> Needed { return Role::reader; },
                        [](const ListPauses&) -> Needed { return Role::reader; },
                        [](const ListHistory&) -> Needed { return Role::reader; },
                        [](const Reconfigure&) -> Needed { return Role::admin; },
                        [](const Switchover&) -> Needed { return Role::admin; },
                        [](const Promote&) -> Needed { return Role::admin; },
                    },
                    frame);
}

}  // namespace baton::broker
