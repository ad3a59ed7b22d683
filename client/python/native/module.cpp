// baton_client._native: the C++ client, call for call.
#include <baton/baton.h>
#include <baton/testing.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "client/python/native/submitting.h"

namespace baton::python {
namespace {

using Texts = std::vector<std::string>;
using Parent = std::optional<std::pair<std::string, std::uint64_t>>;

using JobTerms = std::tuple<std::optional<std::uint32_t>, int, Text, bool, bool, Text, Seconds, Seconds>;

std::optional<Rate> rate_of(const Text& text) {
  return text ? std::optional(Rate::parse(*text)) : std::nullopt;
}

void add_job_terms(JobTerms terms, AcquireOptions& options) {
  auto& [permits, priority, rate, supersede, preempt, once, once_per, remember] = terms;
  options.permits = permits;
  options.priority = priority;
  options.rate = rate_of(rate);
  options.supersede = supersede;
  options.preempt = preempt;
  options.once = std::move(once);
  options.once_per = span_of(once_per);
  options.remember = span_of(remember);
}

// A tuple costs far less to make than an object of a bound class.
using Terms = std::tuple<bool, std::optional<std::uint32_t>, Seconds, Seconds, double, Seconds, Seconds,
                         std::string, std::string, bool, std::optional<JobTerms>>;

AcquireOptions options_for(const Job& job, Terms terms) {
  auto& [shared, limit, timeout, poll, jitter, ttl, min_hold, value, owner, reentrant, job_terms] = terms;
  AcquireOptions options{.mode = shared ? Mode::shared : Mode::exclusive,
                         .limit = limit,
                         .timeout = span_of(timeout),
                         .poll = span_of(poll),
                         .jitter = jitter,
                         .ttl = span_of(ttl),
                         .min_hold = span_of(min_hold),
                         .value = std::move(value),
                         .owner = std::move(owner),
                         .reentrant = reentrant};
  options.cancel = job.cancellation();
  if (job_terms) add_job_terms(std::move(*job_terms), options);
  return options;
}

void acquire(Session& session, Job& job, const std::string& name, Terms terms) {
  submit(job, Operations::acquire(session.client(), name, options_for(job, std::move(terms)),
                                  /*by_thread=*/false));
}

void acquire_all(Session& session, Job& job, const Texts& names, Terms terms) {
  submit(job, Operations::acquire_all(session.client(), names, options_for(job, std::move(terms))));
}

// A detached hold has no destructor to release it, so this gives it back unless Python takes its handle.
class UntakenHold {
 public:
  UntakenHold(std::shared_ptr<detail::Engine> engine, DetachedPermits hold)
      : engine_(std::move(engine)), hold_(std::move(hold)) {}
  UntakenHold(const UntakenHold&) = delete;
  UntakenHold& operator=(const UntakenHold&) = delete;
  ~UntakenHold() {
    if (engine_) detail::give_back(*engine_, hold_.hold);
  }

  const DetachedPermits& take() {
    engine_.reset();
    return hold_;
  }

 private:
  std::shared_ptr<detail::Engine> engine_;
  DetachedPermits hold_;
};

Result untaken(const std::shared_ptr<detail::Engine>& engine, DetachedPermits hold) {
  return [untaken = std::make_shared<UntakenHold>(engine, std::move(hold))] {
    return to_python(untaken->take());
  };
}

void acquire_detached(Session& session, Job& job, const std::string& name, Terms terms) {
  submit(job, Operations::acquire_detached(session.client(), name, options_for(job, std::move(terms))),
         nullptr, [engine = Operations::engine_of(session.client())](DetachedPermits hold) {
           return untaken(engine, std::move(hold));
         });
}

void detach(Session& session, Job& job, const Grant& grant, double ttl) {
  submit(
      job, Operations::detach(*grant.share(), span_of(ttl)), grant.share(),
      [engine = Operations::engine_of(session.client()), slots = grant.share()->slots()](DetachedHold hold) {
        return untaken(engine, {std::move(hold), slots});
      });
}

void throttle(Session& session, Job& job, const std::string& name, Terms terms) {
  submit(job, Operations::throttle(session.client(), name, options_for(job, std::move(terms))));
}

using DefinitionTerms = std::tuple<std::optional<std::uint32_t>, Texts, Text, std::optional<std::uint32_t>>;

void define(Session& session, Job& job, const std::string& name,
            const std::optional<DefinitionTerms>& terms) {
  std::optional<Definition> definition;
  if (terms) {
    const auto& [limit, items, rate, max_waiters] = *terms;
    definition = {limit, items, rate_of(rate), max_waiters};
  }
  submit(job, Operations::define(session.client(), name, definition));
}

// Releases several locks, one after another. Its result says which of them had been lost.
struct Releasing {
  std::vector<std::shared_ptr<Lock>> locks;
  std::function<void(Result)> finish;
  std::vector<std::size_t> lost;
};

// `job` is null once it is a completion that goes on, since that may have no GIL.
void release_from(const std::shared_ptr<Releasing>& all, std::size_t index, Job* job = nullptr) {
  while (index < all->locks.size() && !all->locks[index]) ++index;
  if (index == all->locks.size()) {
    all->locks.clear();
    return all->finish(result_of(all->lost));
  }
  const auto go_on = [all, index](const detail::Result<detail::Nothing>& ending) {
    const Error* error = ending.error();
    if (error != nullptr && error->code() == ErrorCode::lost) all->lost.push_back(index);
    // With no broker, the rest go without waiting for one.
    const bool is_outage = error != nullptr && error->code() == ErrorCode::unavailable;
    release_from(all, is_outage ? all->locks.size() : index + 1);
  };
  detail::Operation<detail::Nothing> operation = Operations::release(*all->locks[index]);
  job != nullptr ? job->submit<detail::Nothing>(std::move(operation), go_on)
                 : std::move(operation).submit(go_on);
}

void release(Job& job, const std::vector<Grant*>& grants) {
  const auto all = std::make_shared<Releasing>(Releasing{.finish = job.finisher()});
  for (Grant* grant : grants) all->locks.push_back(std::move(grant->lock));
  release_from(all, 0, &job);
}

void bind_jobs(py::module_& module) {
  py::class_<Mailbox, std::shared_ptr<Mailbox>>(module, "Mailbox")
      .def(py::init([] { return std::make_shared<Mailbox>(Mailbox::Kind::batching); }))
      .def("fileno", &Mailbox::fd)
      .def("take", &Mailbox::take);
  py::class_<Job>(module, "Job")
      .def(py::init([](std::shared_ptr<Mailbox> mailbox, std::uint64_t number) {
        return std::make_unique<Job>(mailbox ? std::move(mailbox) : Mailbox::for_one_job(), number);
      }))
      .def("descriptor_to_await", [](const Job& job) { return job.done() ? -1 : job.mailbox().fd(); })
      .def("look",
           [](const Job& job) {
             job.mailbox().take();
             return job.done();
           })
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
      .def("name", [](const Grant& grant) { return to_python(grant.share()->name()); })
      .def("slots", [](const Grant& grant) { return to_python(grant.lock ? grant.lock->slots() : Texts{}); })
      .def("preempted", [](const Grant& grant) { return grant.lock && grant.lock->preempted(); })
      .def("revoked", [](const Grant& grant) { return grant.lock && grant.lock->revoked(); })
      .def("grace", [](const Grant& grant) { return grant.lock ? seconds_in(grant.lock->grace()) : 0; })
      .def("mark_done", lock_job(Operations::mark_done))
      .def("wait_lost", [](const Grant& grant, Job& job) { job.finish_on(grant.loss); })
      .def("drop", [](Grant& grant) { grant.lock.reset(); })
      .def("renew",
           lock_job<Seconds>([](Lock& lock, Seconds ttl) { return Operations::renew(lock, span_of(ttl)); }))
      .def("downgrade", lock_job(Operations::downgrade))
      .def("try_upgrade", lock_job(Operations::try_upgrade))
      .def("wait",
           [](const Grant& grant, Job& job, const std::string& condition, Seconds timeout) {
             submit(job, Operations::wait(*grant.share(), condition, {span_of(timeout), job.cancellation()}),
                    grant.share());
           })
      .def("notify", [](const Grant& grant, const std::string& condition, bool all) {
        all ? grant.share()->notify_all(condition) : grant.share()->notify_one(condition);
      });
  module.def("release", release);
}

void bind_session(py::module_& module) {
  py::class_<Watch, std::shared_ptr<Watch>>(module, "Watch")
      .def("next", [](const std::shared_ptr<Watch>& watch, Job& job, Seconds timeout) {
        submit(job, Operations::next(*watch, {span_of(timeout), job.cancellation()}), watch);
      });
  py::class_<Session> session(module, "Session");
  session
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
      .def("connect", client_job(Operations::connect))
      .def("acquire", acquire)
      .def("acquire_all", acquire_all)
      .def("acquire_detached", acquire_detached)
      .def("renew_detached",
           client_job<std::string, Seconds>([](Client& client, const std::string& handle, Seconds ttl) {
             return Operations::renew_detached(client, handle, span_of(ttl));
           }))
      .def("release_detached", client_job<std::string>(Operations::release_detached))
      .def("adopt", client_job<std::string>(Operations::adopt))
      .def("detach", detach)
      .def("throttle", throttle)
      .def("define", define)
      .def("definitions", client_job<std::string>(Operations::definitions))
      .def("watch", client_job<std::string>(Operations::watch))
      .def("check", client_job<std::string, std::uint64_t>(Operations::check));
  bind_oversight(session);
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
    job.run([options = TestBrokerOptions{std::move(program), std::move(arguments)}] {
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
