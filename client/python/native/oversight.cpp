// The methods of a session that are for operators.
#include "client/python/native/submitting.h"

namespace baton::python {
namespace {

auto start_revoke(Client& client, const std::string& name, std::optional<std::uint64_t> token,
                  const Text& holder, const Text& waiter, double grace, bool force) {
  return Operations::revoke(client, name, {token, holder, waiter, span_of(grace), force});
}

auto start_history(Client& client, const std::string& prefix, Seconds since, Seconds until, std::size_t last,
                   bool exact) {
  return Operations::history(client, prefix, {span_of(since), span_of(until), last, exact});
}

}  // namespace

void bind_oversight(py::class_<Session>& session) {
  session.def("list", client_job<std::string>(Operations::list))
      .def("inspect", client_job<std::string>(Operations::inspect))
      .def("history", client_job<std::string, Seconds, Seconds, std::size_t, bool>(start_history))
      .def("evict", client_job<std::string>(Operations::evict))
      .def("revoke",
           client_job<std::string, std::optional<std::uint64_t>, Text, Text, double, bool>(start_revoke))
      .def("pause", client_job<std::string, std::string>(Operations::pause))
      .def("resume", client_job<std::string>(Operations::resume))
      .def("pauses", client_job<std::string>(Operations::pauses))
      .def("is_drained", client_job<std::string>(Operations::is_drained))
      .def("status", client_job(Operations::status))
      .def("switchover", client_job(Operations::switchover))
      .def("force_promote", client_job(Operations::force_promote))
      .def("reconfigure", client_job<Text>(Operations::reconfigure));
}

}  // namespace baton::python
