#pragma once

#include "common/base/time.h"

namespace baton {

// The timeout for poll(2): rounded up, and -1 for `never`.
int poll_timeout(Time deadline, Time now);

}  // namespace baton
