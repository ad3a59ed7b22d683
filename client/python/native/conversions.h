// Between the client's types and the tuples that Python gets. All text is bytes, and all times are seconds.
#pragma once

#include <baton/baton.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "client/python/native/log.h"
#include "client/src/names.h"
#include "common/wire/jobs.h"

namespace baton::python {

namespace py = pybind11;
using Seconds = std::optional<double>;

inline TimeSpan span_of(double seconds) { return std::chrono::duration<double>(seconds); }
inline std::optional<TimeSpan> span_of(Seconds seconds) {
  return seconds ? std::optional(span_of(*seconds)) : std::nullopt;
}
inline double seconds_in(std::chrono::duration<double> time) { return time.count(); }

inline Seconds seconds_or_none(const std::optional<std::chrono::milliseconds>& time) {
  return time ? Seconds(seconds_in(*time)) : std::nullopt;
}

template <class Value>
py::object to_python(const Value& value) {
  return py::cast(value);
}
template <class Item>
py::object to_python(const std::vector<Item>& items);

inline py::object to_python(const std::string& text) { return py::bytes(text); }

inline py::object to_python(const Log::Line& line) {
  return py::make_tuple(line.first == LogLevel::warning, py::bytes(line.second));
}

inline py::object to_python(const DetachedPermits& taken) {
  return py::make_tuple(taken.hold.handle, taken.hold.token, to_python(taken.slots));
}

inline py::object to_python(const std::optional<Rate>& rate) {
  return rate ? py::cast(wire::format_rate({rate->count, rate->per.get()})) : py::none();
}

inline py::object to_python(const Definition& definition) {
  return py::make_tuple(definition.limit, to_python(definition.items), to_python(definition.rate),
                        definition.max_waiters);
}

inline py::object to_python(const DefinitionInfo& defined) {
  return py::make_tuple(py::bytes(defined.name), to_python(defined.definition));
}

inline py::object to_python(const JobInfo& job) {
  return py::make_tuple(job.permits, job.priority, to_python(job.rate), job.supersede, job.preempt,
                        job.once ? to_python(*job.once) : py::none(), job.throttle, job.adopted);
}

inline py::object to_python(const Trouble& trouble) {
  return py::make_tuple(trouble.revoked, trouble.evicted, trouble.disconnected,
                        seconds_or_none(trouble.silent), seconds_in(trouble.passes_on));
}

inline py::object to_python(const PauseInfo& pause) {
  return py::make_tuple(py::bytes(pause.prefix), py::bytes(pause.reason), py::bytes(pause.label),
                        py::bytes(pause.key), seconds_in(pause.age));
}

inline py::object to_python(const ClaimFate& fate) {
  return py::make_tuple(name_of(fate.kind), py::bytes(fate.label), fate.token, seconds_in(fate.within));
}

inline py::object to_python(WallTime time) { return py::cast(seconds_in(time.time_since_epoch())); }

inline py::object to_python(const PastHold& hold) {
  return py::make_tuple(to_python(hold.granted_at), py::bytes(hold.name), py::bytes(hold.label),
                        py::bytes(hold.key), hold.mode == Mode::shared, hold.token,
                        seconds_or_none(hold.waited), seconds_in(hold.held), name_of(hold.ended),
                        to_python(hold.slots));
}

inline py::object to_python(const PastAction& action) {
  return py::make_tuple(to_python(action.at), action.action, py::bytes(action.name), py::bytes(action.label),
                        py::bytes(action.key), action.detail);
}

inline py::object to_python(const HistoryGap& gap) {
  return py::make_tuple(to_python(gap.from), to_python(gap.until), py::bytes(gap.broker), gap.why);
}

inline py::object to_python(const Intervention& done) {
  return py::make_tuple(done.matched, done.affected, to_python(done.fates));
}

inline py::object to_python(const History& past) {
  return py::make_tuple(to_python(past.holds), to_python(past.actions), to_python(past.gaps), past.notes);
}

inline py::object to_python(const HolderInfo& holder) {
  return py::make_tuple(py::bytes(holder.label), holder.session, holder.token, seconds_in(holder.held),
                        seconds_or_none(holder.ttl_left), holder.mode == Mode::shared, holder.limit,
                        py::bytes(holder.value), to_python(holder.slots), holder.preempted,
                        to_python(holder.job), holder.trouble ? to_python(*holder.trouble) : py::none());
}

inline py::object to_python(const WaiterInfo& waiter) {
  return py::make_tuple(py::bytes(waiter.label), waiter.session, seconds_in(waiter.waited), waiter.connected,
                        waiter.mode == Mode::shared, waiter.limit, to_python(waiter.cycle),
                        to_python(waiter.job));
}

inline py::object to_python(const LockInfo& lock) {
  return py::make_tuple(py::bytes(lock.name), to_python(lock.holders), to_python(lock.waiters),
                        lock.definition ? to_python(*lock.definition) : py::none(),
                        seconds_or_none(lock.next_turn), lock.pause ? to_python(*lock.pause) : py::none());
}

inline py::object to_python(const BrokerStatus& broker) {
  const bool is_primary = broker.role == Role::primary;
  const char* role = broker.role == Role::unreachable ? "unreachable" : is_primary ? "primary" : "standby";
  return py::make_tuple(py::bytes(broker.address), role, broker.epoch, broker.in_sync, broker.version,
                        broker.sessions, broker.holds, broker.waits, broker.notes);
}

template <class Item>
py::object to_python(const std::vector<Item>& items) {
  py::list list;
  for (const Item& item : items) list.append(to_python(item));
  return list;
}

}  // namespace baton::python
