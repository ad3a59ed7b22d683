// Baton's whole client API. Start with baton::Client in client.h.
#pragma once

#include <baton/client.h>
#include <baton/error.h>
#include <baton/info.h>
#include <baton/lock.h>
#include <baton/options.h>
#include <baton/oversight.h>
#include <baton/status.h>
#include <baton/watch.h>
