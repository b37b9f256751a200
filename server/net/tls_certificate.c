#include "server/net/tls_certificate.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "server/runtime/memory.h"

struct tls {
    const char *certificate_path, *key_path;
    pthread_mutex_t lock;
    SSL_CTX *holder; // Has the pair and the chain. No connection uses it.
};

// OpenSSL would otherwise ask on the terminal.
// NOLINTNEXTLINE(readability-non-const-parameter)
static int give_no_passphrase(char *out, int size, int writing, void *context) {
    (void)out, (void)size, (void)writing, (void)context;
    return -1;
}

static bool is_readable(const char *what, const char *path, failure *error) {
    return faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) == 0 ||
           failure_set(error, "cannot read the TLS %s %s: %s", what, path, strerror(errno));
}

static bool read_pair(const tls *tls, SSL_CTX *holder, failure *error) {
    const char *certificate = tls->certificate_path;
    const char *key = tls->key_path;
    if (!is_readable("certificate", certificate, error) || !is_readable("key", key, error))
        return false;
    SSL_CTX_set_default_passwd_cb(holder, give_no_passphrase);
    // The key comes first, so that one which does not match is told from one which does not parse.
    if (SSL_CTX_use_PrivateKey_file(holder, key, SSL_FILETYPE_PEM) != 1)
        return failure_set(error, "%s is not a private key in PEM with no passphrase", key);
    if (SSL_CTX_use_certificate_chain_file(holder, certificate) != 1) {
        const char *reason = ERR_reason_error_string(ERR_peek_error());
        return failure_set(error, "%s is not a usable certificate in PEM: %s", certificate,
                           reason ? reason : "it cannot be read");
    }
    return SSL_CTX_check_private_key(holder) == 1 ||
           failure_set(error, "the key %s does not belong to the certificate %s", key, certificate);
}

bool tls_reload(tls *tls, failure *error) {
    SSL_CTX *spare = SSL_CTX_new(TLS_server_method());
    memory_require(spare);
    bool loaded = read_pair(tls, spare, error);
    ERR_clear_error();
    if (loaded) {
        pthread_mutex_lock(&tls->lock);
        SSL_CTX *old = tls->holder;
        tls->holder = spare;
        spare = old;
        pthread_mutex_unlock(&tls->lock);
    }
    SSL_CTX_free(spare);
    return loaded;
}

tls *tls_create(const char *certificate_path, const char *key_path, failure *error) {
    tls *tls = memory_zeroed(1, sizeof *tls);
    *tls = (struct tls){certificate_path, key_path, PTHREAD_MUTEX_INITIALIZER, NULL};
    if (tls_reload(tls, error))
        return tls;
    tls_free(tls);
    return NULL;
}

void tls_free(tls *tls) {
    if (tls)
        SSL_CTX_free(tls->holder);
    free(tls);
}

double tls_expiry(tls *tls) {
    struct tm when = {0};
    pthread_mutex_lock(&tls->lock);
    ASN1_TIME_to_tm(X509_get0_notAfter(SSL_CTX_get0_certificate(tls->holder)), &when);
    pthread_mutex_unlock(&tls->lock);
    return (double)timegm(&when);
}

static int present(SSL *connection, void *context) {
    tls *tls = context;
    STACK_OF(X509) *chain = NULL;
    pthread_mutex_lock(&tls->lock);
    SSL_CTX_get0_chain_certs(tls->holder, &chain);
    int done = SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(tls->holder),
                                    SSL_CTX_get0_privatekey(tls->holder), chain, 1);
    pthread_mutex_unlock(&tls->lock);
    return done;
}

bool tls_configure(tls *tls, SSL_CTX *context) {
    SSL_CTX_set_cert_cb(context, present, tls);
    // Sessions are not resumed: each thread has its own context, and connections last for long.
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
    return SSL_CTX_set_num_tickets(context, 0) &&
           SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) &&
           SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
}
