#pragma once

#include <sys/types.h>

#include <functional>
#include <list>
#include <string>

#include "common/base/time.h"

namespace baton::bench {

// Functions running in forked children, which never outlive this object or this process. Every wait
// throws if one of them fails, or on an interrupt.
class Workers {
 public:
  pid_t add(const std::function<void()>& work) { return workers_.emplace_back(work).pid(); }

  void let_run(Duration span);
  void await(const std::string& what, const std::function<bool()>& condition);
  void await_finish();

 private:
  class Worker {
   public:
    explicit Worker(const std::function<void()>& work);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker();

    [[nodiscard]] pid_t pid() const { return pid_; }
    bool finished();  // Throws if it has failed.

   private:
    pid_t pid_;
    bool finished_ = false;
    int status_ = 0;
  };

  bool all_finished();

  std::list<Worker> workers_;
};

}  // namespace baton::bench
