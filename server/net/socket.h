// What HTTP and WebSockets both need of a libwebsockets socket.
#pragma once

#include <libwebsockets.h>

// Outside its own callbacks, libwebsockets does not look at a new time-out until it is woken.
static inline void socket_close_in(struct lws *socket, int seconds) {
    lws_set_timeout(socket, PENDING_TIMEOUT_USER_OK, seconds);
    lws_cancel_service(lws_get_context(socket));
}

// At the next turn of the loop, with whatever is unsent.
static inline void socket_abort(struct lws *socket) {
    socket_close_in(socket, LWS_TO_KILL_ASYNC);
}
