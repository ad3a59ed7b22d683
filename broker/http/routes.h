#pragma once

#include "broker/http/gate.h"
#include "broker/http/history_exchange.h"
#include "broker/http/view_exchange.h"
#include "common/http/http_server.h"

namespace baton::broker::http {

HttpServer::Responder make_responder(Site site, ViewExchange& views, HistoryExchange& history);

}  // namespace baton::broker::http
