// baton_client._native: the C++ client, call for call. All text is bytes, and all times are seconds.
#include <baton/baton.h>
#include <baton/testing.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <latch>

#include "client/python/native/log.h"
#include "client/python/native/session.h"

namespace baton::python {
namespace {

namespace py = pybind11;
using Seconds = std::optional<double>;
using Texts = std::vector<std::string>;
using Parent = std::optional<std::pair<std::string, std::uint64_t>>;

TimeSpan span_of(double seconds) { return std::chrono::duration<double>(seconds); }
std::optional<TimeSpan> span_of(Seconds seconds) {
  return seconds ? std::optional(span_of(*seconds)) : std::nullopt;
}
double seconds_in(std::chrono::duration<double> time) { return time.count(); }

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
py::object to_python(const Value& value) {
  return py::cast(value);
}
template <class Item>
py::object to_python(const std::vector<Item>& items);

py::object to_python(const std::string& text) { return py::bytes(text); }

py::object to_python(const Log::Line& line) {
  return py::make_tuple(line.first == LogLevel::warning, py::bytes(line.second));
}

py::object to_python(const DetachedHold& hold) { return py::make_tuple(hold.handle, hold.token); }

py::object to_python(const HolderInfo& holder) {
  return py::make_tuple(py::bytes(holder.label), holder.session, holder.token, seconds_in(holder.held),
                        holder.ttl_left ? Seconds(seconds_in(*holder.ttl_left)) : std::nullopt,
                        holder.mode == Mode::shared, holder.limit, py::bytes(holder.value));
}

py::object to_python(const WaiterInfo& waiter) {
  return py::make_tuple(py::bytes(waiter.label), waiter.session, seconds_in(waiter.waited), waiter.connected,
                        waiter.mode == Mode::shared, waiter.limit, to_python(waiter.cycle));
}

py::object to_python(const LockInfo& lock) {
  return py::make_tuple(py::bytes(lock.name), to_python(lock.holders), to_python(lock.waiters));
}

py::object to_python(const BrokerStatus& broker) {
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

template <class Value>
Result result_of(Value value) {
  return [value = std::move(value)] { return to_python(value); };
}

template <class Call>
Result result_of_calling(const Call& call) {
  if constexpr (std::is_void_v<decltype(call())>) {
    call();
    return {};
  } else {
    return result_of(call());
  }
}

// Makes a method that starts a job, out of one of Client's or Lock's that blocks.
template <class... Argument, class Method>
auto client_job(Method method) {
  return [method](Session& session, Job& job, const Argument&... arguments) {
    session.run(job, [=](Client& client, const std::stop_token&) {
      return result_of_calling([&] { return std::invoke(method, client, arguments...); });
    });
  };
}

template <class... Argument, class Method>
auto lock_job(Method method) {
  return [method](const Grant& grant, Job& job, const Argument&... arguments) {
    job.run([=, lock = grant.share()](std::stop_source&) {
      return result_of_calling([&] { return std::invoke(method, *lock, arguments...); });
    });
  };
}

// Unlike the other waits, it takes no thread.
void acquire(Session& session, Job& job, const std::string& name, AcquireOptions options) {
  options.cancel = job.cancellation();
  session.client().acquire_async(name, options, [finish = job.finisher()](AcquireResult result) {
    if (const Error* error = result.error()) {
      return finish([error = *error]() -> py::object { throw Error(error); });
    }
    Result grants = result_of(std::vector{Grant(result.take())});
    finish(std::move(grants));
  });
}

void acquire_all(Session& session, Job& job, const Texts& names, AcquireOptions options) {
  session.run(job, [=](Client& client, const std::stop_token& cancel) mutable {
    options.cancel = cancel;
    std::vector<Grant> grants;
    for (Lock& lock : client.acquire_all(names, options)) grants.emplace_back(std::move(lock));
    return result_of(std::move(grants));
  });
}

void give_back(Client& client, const DetachedHold& hold, const std::stop_token& closing) {
  do {
    try {
      return client.release_detached(hold.handle);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) return;
    }
  } while (!closing.stop_requested());
}

// No destructor releases a detached hold. So the thread stays until the job is cancelled or abandoned, and
// gives the hold back unless Python has taken its handle by then.
void acquire_detached(Session& session, Job& job, const std::string& name, AcquireOptions options) {
  session.run(job, [=, finish = job.finisher(), closing = session.closing()](
                       Client& client, const std::stop_token& cancel) mutable {
    options.cancel = cancel;
    const DetachedHold hold = client.acquire_detached(name, options);
    const auto is_taken = std::make_shared<std::atomic<bool>>(false);
    finish([=] {
      if (is_taken->exchange(true)) throw Error(ErrorCode::cancelled, "the hold was given back");
      return to_python(hold);
    });
    std::latch over(1);
    const std::stop_callback on_cancel(cancel, [&] { over.count_down(); });
    over.wait();
    if (!is_taken->exchange(true)) give_back(client, hold, closing);
    return Result();
  });
}

// Its result says which of them had been lost.
void release(Job& job, const std::vector<Grant*>& grants) {
  std::vector<std::shared_ptr<Lock>> locks(grants.size());
  for (std::size_t index = 0; index < grants.size(); ++index) locks[index] = std::move(grants[index]->lock);
  job.run([locks = std::move(locks)](std::stop_source&) {
    std::vector<std::size_t> lost;
    for (std::size_t index = 0; index < locks.size(); ++index) {
      try {
        if (locks[index]) locks[index]->release();
      } catch (const Error& error) {
        if (error.code() == ErrorCode::lost) lost.push_back(index);
        if (error.code() == ErrorCode::unavailable) break;  // The rest go without waiting for it.
      }
    }
    return result_of(std::move(lost));
  });
}

void bind_jobs(py::module_& module) {
  py::class_<Mailbox, std::shared_ptr<Mailbox>>(module, "Mailbox")
      .def(py::init())
      .def("fileno", &Mailbox::fd)
      .def("take", &Mailbox::take);
  py::class_<Job>(module, "Job")
      .def(py::init<std::shared_ptr<Mailbox>, std::uint64_t>())
      .def("cancel", &Job::cancel)
      .def("abandon", &Job::abandon)
      .def("done", &Job::done)
      .def("take", [](Job& job) {
        const Result result = job.take();
        return result ? result() : py::none();
      });
}

void bind_grant(py::module_& module) {
  py::class_<Grant>(module, "Grant")
      .def("token", [](const Grant& grant) { return grant.lock ? grant.lock->token() : 0; })
      .def("remaining",
           [](const Grant& grant) { return grant.lock ? seconds_in(grant.lock->remaining()) : 0; })
      .def("lost",
           [](const Grant& grant) {
             return grant.loss.stop_requested() || (grant.lock && grant.lock->lost().stop_requested());
           })
      .def("wait_lost", [](const Grant& grant, Job& job) { job.finish_on(grant.loss); })
      .def("drop", [](Grant& grant) { grant.lock.reset(); })
      .def("renew", lock_job<Seconds>([](Lock& lock, Seconds ttl) { lock.renew(span_of(ttl)); }))
      .def("downgrade", lock_job(&Lock::downgrade))
      .def("try_upgrade", lock_job(&Lock::try_upgrade))
      .def("wait",
           [](const Grant& grant, Job& job, const std::string& condition, Seconds timeout) {
             job.run([=, lock = grant.share()](std::stop_source& cancel) {
               return result_of(lock->wait(condition, {span_of(timeout), cancel.get_token()}));
             });
           })
      .def("notify", [](const Grant& grant, const std::string& condition, bool all) {
        all ? grant.share()->notify_all(condition) : grant.share()->notify_one(condition);
      });
  module.def("release", release);
}

void bind_session(py::module_& module) {
  py::class_<AcquireOptions>(module, "Terms")
      .def(py::init([](bool shared, std::optional<std::uint32_t> limit, Seconds timeout, Seconds poll,
                       double jitter, Seconds ttl, Seconds min_hold, std::string value, std::string owner,
                       bool reentrant) {
        return AcquireOptions{.mode = shared ? Mode::shared : Mode::exclusive,
                              .limit = limit,
                              .timeout = span_of(timeout),
                              .poll = span_of(poll),
                              .jitter = jitter,
                              .ttl = span_of(ttl),
                              .min_hold = span_of(min_hold),
                              .value = std::move(value),
                              .owner = std::move(owner),
                              .reentrant = reentrant};
      }));
  py::class_<Watch, std::shared_ptr<Watch>>(module, "Watch")
      .def("next", [](const std::shared_ptr<Watch>& watch, Job& job, Seconds timeout) {
        job.run([=](std::stop_source& cancel) {
          auto holders = watch->next({span_of(timeout), cancel.get_token()});
          return holders ? result_of(std::move(*holders)) : Result();
        });
      });
  py::class_<Session>(module, "Session")
      .def(py::init([](Texts brokers, Texts majority, double session_timeout, double connect_timeout,
                       std::string label, bool release_on_disconnect, std::string key, Texts broker_keys,
                       const Parent& parent) {
        return std::make_unique<Session>(ClientOptions{
            .brokers = std::move(brokers),
            .majority = std::move(majority),
            .session_timeout = span_of(session_timeout),
            .connect_timeout = span_of(connect_timeout),
            .label = std::move(label),
            .release_on_disconnect = release_on_disconnect,
            .key = std::move(key),
            .broker_keys = std::move(broker_keys),
            .parent = parent ? std::optional(ParentHold{parent->first, parent->second}) : std::nullopt,
            .log = Log::write,
            .warn_if_env_differs = false});
      }))
      .def("close", &Session::close)
      .def("connect", client_job(&Client::connect))
      .def("acquire", acquire)
      .def("acquire_all", acquire_all)
      .def("acquire_detached", acquire_detached)
      .def("renew_detached",
           client_job<std::string, Seconds>([](Client& client, const std::string& handle, Seconds ttl) {
             client.renew_detached(handle, span_of(ttl));
           }))
      .def("release_detached", client_job<std::string>(&Client::release_detached))
      .def("watch", client_job<std::string>([](Client& client, const std::string& name) {
             return std::make_shared<Watch>(client.watch(name));
           }))
      .def("check", client_job<std::string, std::uint64_t>(&Client::check))
      .def("list", client_job<std::string>(&Client::list))
      .def("inspect", client_job<std::string>(&Client::inspect))
      .def("status", client_job(&Client::status))
      .def("evict", client_job<std::string>(&Client::evict))
      .def("switchover", client_job(&Client::switchover))
      .def("force_promote", client_job(&Client::force_promote));
}

void bind_options(py::module_& module) {
  module.def("parse_duration",
             [](const std::string& text) { return seconds_in(TimeSpan::parse(text).get()); });
  module.def("options_from_env", [] {
    const ClientOptions options = ClientOptions::from_env();
    py::object parent = py::none();
    if (options.parent) parent = py::make_tuple(to_python(options.parent->name), options.parent->token);
    return py::dict(py::arg("brokers") = to_python(options.brokers),
                    py::arg("session_timeout") = seconds_in(options.session_timeout.get()),
                    py::arg("connect_timeout") = seconds_in(options.connect_timeout.get()),
                    py::arg("label") = to_python(options.label), py::arg("key") = to_python(options.key),
                    py::arg("broker_keys") = to_python(options.broker_keys), py::arg("parent") = parent);
  });
}

void bind_log(py::module_& module) {
  module.def("log_descriptor", [] { return Log::of_this_process().fd(); });
  module.def("take_log", [] { return to_python(Log::of_this_process().take()); });
  // A client warns on its log's thread, which a short program could outrun. Destroying one waits for that.
  module.def("warn_if_env_differs", [] { const Client client({.log = Log::write}); });
}

void bind_test_broker(py::module_& module) {
  py::class_<TestBroker, std::shared_ptr<TestBroker>>(module, "TestBroker")
      .def("address", &TestBroker::address)
      .def("pid", &TestBroker::pid);
  module.def("start_test_broker", [](Job& job, std::string program, Texts arguments) {
    job.run([options = TestBrokerOptions{std::move(program), std::move(arguments)}](std::stop_source&) {
      return result_of(std::make_shared<TestBroker>(options));
    });
  });
}

// The package fills it with a class for each ErrorCode.
PyObject* error_classes = nullptr;

void set_error(ErrorCode code, const std::string& message) {
  PyErr_SetString(PyDict_GetItem(error_classes, py::int_(static_cast<int>(code)).ptr()), message.c_str());
}

void translate(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const Error& error) {
    // Python sees a call that was cancelled only if closing its client did that.
    const bool is_closed = error.code() == ErrorCode::cancelled || error.code() == ErrorCode::closed;
    is_closed ? set_error(ErrorCode::closed, "the client is closed, or is a parent process's")
              : set_error(error.code(), error.what());
  } catch (const std::system_error& error) {
    set_error(ErrorCode::limit_exceeded,
              error.what() + std::string(". Raise the limit on open files or threads"));
  }
}

}  // namespace

PYBIND11_MODULE(_native, module) {
  module.attr("version") = BATON_VERSION;
  error_classes = py::dict().release().ptr();
  module.attr("error_classes") = py::handle(error_classes);
  py::register_local_exception_translator(translate);
  Py_AtExit(Session::close_all);
  bind_jobs(module);
  bind_grant(module);
  bind_session(module);
  bind_options(module);
  bind_log(module);
  bind_test_broker(module);
}

}  // namespace baton::python
