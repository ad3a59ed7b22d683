// What a set of seeds must bring about, or its passing says little. All are seen from outside the cores.
#pragma once

#include <array>
#include <cstdint>

namespace baton::sim {

#define BATON_RARE_PATHS(PATH)                                           \
  PATH(grant, "grants")                                                  \
  PATH(order_checked, "pairs of waits whose order was checked")          \
  PATH(order_checked_across_epochs, "such pairs across a new epoch")     \
  PATH(hold_survived, "holds listed in a new epoch")                     \
  PATH(wait_ranked, "waits listed by rank")                              \
  PATH(wait_aged, "waits listed by age")                                 \
  PATH(late_grant, "grants that came after their TTL")                   \
  PATH(crossed_grant, "grants that crossed a timeout or cancel")         \
  PATH(hold_lost, "holds lost")                                          \
  PATH(lease_ran_out, "sessions that expired with holds")                \
  PATH(stale_epoch, "frames refused for their epoch")                    \
  PATH(recovery, "recoveries")                                           \
  PATH(takeover, "takeovers from a silent or dead primary")              \
  PATH(two_primaries, "primaries that found they had been deposed")      \
  PATH(handover, "handovers")                                            \
  PATH(disk_handover, "handovers for a failing disk")                    \
  PATH(forced_takeover, "forced takeovers")                              \
  PATH(unarbitrated_takeover, "takeovers with no arbiter")               \
  PATH(split, "pairs with no arbiter that split, which ends the run")    \
  PATH(folder_displaced, "starts on a moved or copied folder")           \
  PATH(moved_takeover, "takeovers by a moved folder")                    \
  PATH(operator_slip, "operators' slips played out")                     \
  PATH(arbiter_changed, "changes of arbiter")                            \
  PATH(lost_arbiter_replaced, "lost arbiters replaced")                  \
  PATH(went_alone, "groups that went back to one broker")                \
  PATH(group_formed, "lone brokers that proposed a group")               \
  PATH(leaderless_change, "changes proposed with no primary")            \
  PATH(change_called_off, "pledges released from a failed change")       \
  PATH(pledge_kept, "takeovers held back by a pledge")                   \
  PATH(flag_overruled, "members that ran with an outdated flag")         \
  PATH(standby_dropped, "standbys dropped")                              \
  PATH(changes_missed, "requests for missed changes")                    \
  PATH(snapshot_restarted, "snapshots started over")                     \
  PATH(snapshot_in_pieces, "further pieces of a snapshot")               \
  PATH(stranger, "wiped members met")                                    \
  PATH(late_swap, "swaps that landed after their timeout")               \
  PATH(unanswered_swap, "swaps that landed and lost their reply")        \
  PATH(relay_restart, "restarts of a relay")                             \
  PATH(closed_client, "closed clients that a relay reported")            \
  PATH(writes_lost, "crashes that lost writes")                          \
  PATH(disk_refusal, "refusals for a full disk")                         \
  PATH(ceiling_passed, "tokens raised past the ceiling")                 \
  PATH(deadlock, "deadlocks broken")                                     \
  PATH(eviction, "evictions")                                            \
  PATH(reentry, "re-entries")                                            \
  PATH(upgrade, "upgrades")                                              \
  PATH(notified, "sleeps that ended before their timeout")               \
  PATH(detached_renewal, "renewals of a detached hold")                  \
  PATH(minimum_kept, "releases within a minimum hold")                   \
  PATH(check_refused, "checks that said no")                             \
  PATH(slots_compared, "pairs of live holds whose slots were compared")  \
  PATH(redefinition, "pools redefined")                                  \
  PATH(queue_full, "waits that found the queue full")                    \
  PATH(priority_checked, "pairs of waits whose priorities were checked") \
  PATH(rate_reached, "grants that waited for their rate")                \
  PATH(superseded, "waits superseded")                                   \
  PATH(superseded_listed, "superseded waits listed in a new epoch")      \
  PATH(preempted, "holds preempted")                                     \
  PATH(already_done, "jobs that were already done")                      \
  PATH(adoption, "adoptions")                                            \
  PATH(detachment, "holds detached again")                               \
  PATH(revoked, "holds revoked")                                         \
  PATH(grace_kept, "grace periods longer than a lease")                  \
  PATH(wait_revoked, "waits revoked")                                    \
  PATH(paused_wait, "grants that waited for a pause")                    \
  PATH(repeated_acquire, "acquires repeated for the same hold")          \
  PATH(repeat_taken_over, "waits repeated by another client")            \
  PATH(forced_revocation, "detached holds freed by force")               \
  PATH(defined_rate, "grants under a rate from a definition")            \
  PATH(sleep_ended_early, "sleeps that were cancelled or released")      \
  PATH(two_waits, "deadlocks of an owner with two waits")                \
  PATH(hold_listed, "holds that their holder found in a listing")        \
  PATH(hold_watched, "holds that their holder saw in a watch")           \
  PATH(client_closed, "clients that closed in the middle of their work") \
  PATH(young_vote, "votes of a young broker")                            \
  PATH(counter_raised, "counters raised to a majority's token")

#define BATON_PATH_NAME(name, text) name,
#define BATON_PATH_TEXT(name, text) text,
enum class Path : std::uint8_t { BATON_RARE_PATHS(BATON_PATH_NAME) };
inline constexpr std::array path_texts{BATON_RARE_PATHS(BATON_PATH_TEXT)};
#undef BATON_PATH_TEXT
#undef BATON_PATH_NAME
#undef BATON_RARE_PATHS

using PathCounts = std::array<std::uint64_t, path_texts.size()>;

}  // namespace baton::sim
