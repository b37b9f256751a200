// Tells a client that said goodbye from a link that was lost, where libwebsockets does not.
#pragma once

#include <openssl/types.h>
#include <stdbool.h>

// Whether the client had sent a close frame on this WebSocket, which libwebsockets is closing
// without having reported one. It may read the socket to its end. `encrypted` may be NULL.
bool ws_close_was_sent(int descriptor, SSL *encrypted);
