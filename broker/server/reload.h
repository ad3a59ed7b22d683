#pragma once

#include "broker/server/keyring.h"

namespace baton::broker {

// For SIGHUP: takes the keys and the log level from the config file, and logs how that went, and each change
// that it could not apply. A bad file changes nothing.
Keyring::Losses reload_config(const Settings& settings, Keyring& keyring);

}  // namespace baton::broker
