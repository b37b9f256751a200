// The server's certificate and key, which can be replaced while it runs.
//
// Every handshake, on any thread, asks for the current pair, so a reload touches no connection.
#pragma once

#include <openssl/types.h>

#include "base/failure.h"

typedef struct tls tls;

// Reads two PEM files; the first has the certificate and then its chain. The paths must outlive the
// result. Returns NULL and fills `error` when it cannot.
tls *tls_create(const char *certificate_path, const char *key_path, failure *error);
void tls_free(tls *tls); // NULL is allowed.

// Reads both files again. If that fails, the old pair stays in use.
bool tls_reload(tls *tls, failure *error);

// When the current certificate expires, in seconds since 1970.
double tls_expiry(tls *tls);

// Sets a context's versions and ciphers, and has it serve the current pair. `tls` must outlive it.
bool tls_configure(tls *tls, SSL_CTX *context);
