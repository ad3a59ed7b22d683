// Turns the library's operations into methods that start a job.
#pragma once

#include "client/python/native/conversions.h"
#include "client/python/native/session.h"
#include "client/src/operations.h"

namespace baton::python {

using detail::Operations;
using Text = std::optional<std::string>;

// A job that uses the Lock shares it. Whoever lets go last releases it.
struct Grant {
  explicit Grant(Lock granted) : lock(std::make_shared<Lock>(std::move(granted))), loss(lock->lost()) {}

  [[nodiscard]] const std::shared_ptr<Lock>& share() const {
    if (!lock) throw Error(ErrorCode::lost, "the lock is not held: it was lost or released");
    return lock;
  }

  std::shared_ptr<Lock> lock;
  std::stop_token loss;  // Asked for at once, since a Lock that sleeps on a condition has none to give.
};

template <class Value>
Result result_of(Value value) {
  return [value = std::move(value)] { return to_python(value); };
}

// What Python is given for the value of an operation. These may run on any thread, without the GIL.
inline Result result_of(detail::Nothing /*nothing*/) { return {}; }
inline Result result_of(Watch watch) { return result_of(std::make_shared<Watch>(std::move(watch))); }
inline Result result_of(Lock lock) { return result_of(std::vector{Grant(std::move(lock))}); }

inline Result result_of(std::vector<Lock> locks) {
  std::vector<Grant> grants;
  grants.reserve(locks.size());
  for (Lock& lock : locks) grants.emplace_back(std::move(lock));
  return result_of(std::move(grants));
}

inline Result result_of(std::optional<std::vector<HolderInfo>> holders) {
  return holders ? result_of(std::move(*holders)) : Result();
}

inline Result result_of(std::vector<LockInfo> locks) {
  return result_of<std::vector<LockInfo>>(detail::sorted_by_name(std::move(locks)));
}
inline Result result_of(detail::Recollections all) { return result_of(detail::merged(std::move(all))); }

// Finishes the job with the operation's value, as `convert` makes it. `owner` is kept until then.
template <class Value, class Convert>
void submit(Job& job, detail::Operation<Value> operation, std::shared_ptr<void> owner,
            const Convert& convert) {
  job.submit<Value>(std::move(operation),
                    [finish = job.finisher(), owner = std::move(owner), convert](auto ending) mutable {
                      owner.reset();  // Python may count on that once it hears that the job is over.
                      if (const Error* error = ending.error())
                        return finish([error = *error]() -> py::object { throw Error(error); });
                      Result result = convert(ending.take());
                      finish(std::move(result));
                    });
}

template <class Value>
void submit(Job& job, detail::Operation<Value> operation, std::shared_ptr<void> owner = nullptr) {
  submit(job, std::move(operation), std::move(owner),
         [](Value value) { return result_of(std::move(value)); });
}

// Each makes a method that starts a job out of an operation.
template <class... Argument, class Start>
auto client_job(Start start) {
  return [start](Session& session, Job& job, const Argument&... arguments) {
    submit(job, start(session.client(), arguments...));
  };
}

template <class... Argument, class Start>
auto lock_job(Start start) {
  return [start](const Grant& grant, Job& job, const Argument&... arguments) {
    submit(job, start(*grant.share(), arguments...), grant.share());
  };
}

// In oversight.cpp.
void bind_oversight(py::class_<Session>& session);

}  // namespace baton::python
