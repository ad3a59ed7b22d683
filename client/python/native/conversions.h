// Between the client's types and the tuples that Python gets. All text is bytes, and all times are seconds.
#pragma once

#include <baton/baton.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "client/python/native/log.h"
#include "common/wire/jobs.h"

namespace baton::python {

namespace py = pybind11;
using Seconds = std::optional<double>;

inline TimeSpan span_of(double seconds) { return std::chrono::duration<double>(seconds); }
inline std::optional<TimeSpan> span_of(Seconds seconds) {
  return seconds ? std::optional(span_of(*seconds)) : std::nullopt;
}
inline double seconds_in(std::chrono::duration<double> time) { return time.count(); }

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

inline py::object to_python(const HolderInfo& holder) {
  return py::make_tuple(py::bytes(holder.label), holder.session, holder.token, seconds_in(holder.held),
                        holder.ttl_left ? Seconds(seconds_in(*holder.ttl_left)) : std::nullopt,
                        holder.mode == Mode::shared, holder.limit, py::bytes(holder.value),
                        to_python(holder.slots), holder.preempted, to_python(holder.job));
}

inline py::object to_python(const WaiterInfo& waiter) {
  return py::make_tuple(py::bytes(waiter.label), waiter.session, seconds_in(waiter.waited), waiter.connected,
                        waiter.mode == Mode::shared, waiter.limit, to_python(waiter.cycle),
                        to_python(waiter.job));
}

inline py::object to_python(const LockInfo& lock) {
  return py::make_tuple(py::bytes(lock.name), to_python(lock.holders), to_python(lock.waiters),
                        lock.definition ? to_python(*lock.definition) : py::none(),
                        lock.next_turn ? Seconds(seconds_in(*lock.next_turn)) : std::nullopt);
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
