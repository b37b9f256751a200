#include "server/auth/secret.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "server/runtime/memory.h"

static bool read_key(const char *path, secret *key, failure *error) {
    FILE *file = fopen(path, "rbe");
    key->size = file ? fread(key->bytes, 1, sizeof key->bytes, file) : 0;
    bool more = file && fgetc(file) != EOF;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    // The path is left out, in case it is the secret itself that was given.
    if (cause)
        return failure_set(error, "cannot read the secret's file: %s", strerror(cause));
    if (more)
        return failure_set(error, "%s: a secret is at most %d bytes", path, SECRET_MOST_BYTES);
    while (key->size && (key->bytes[key->size - 1] == '\n' || key->bytes[key->size - 1] == '\r'))
        key->size--;
    return key->size || failure_set(error, "%s: the secret is empty", path);
}

static bool copy_key(const char *text, secret *key, failure *error) {
    if (strlen(text) > sizeof key->bytes)
        return failure_set(error, "HOLDFAST_SECRET is over %d bytes", SECRET_MOST_BYTES);
    key->size = strlen(text);
    memcpy(key->bytes, text, key->size);
    return true;
}

bool secret_load(const char *path, const char *text, secret *key, failure *error) {
    key->size = 0;
    if (!path && !text)
        return true;
    if (!(path ? read_key(path, key, error) : copy_key(text, key, error)))
        return false;
    return key->size >= SECRET_LEAST_BYTES ||
           failure_set(error,
                       "%s: a secret needs at least %d bytes, and this has %zu, so one token could "
                       "give it away; `openssl rand -hex 32` makes a good one",
                       path ? path : "HOLDFAST_SECRET", SECRET_LEAST_BYTES, key->size);
}

static bool is_at(const char *path, const struct stat *file) {
    struct stat other;
    return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
           other.st_ino == file->st_ino;
}

bool key_files_include(key_files keys, const struct stat *file) {
    return is_at(keys.secret, file) || is_at(keys.tls_key, file);
}

secret_digest secret_sign(const secret *key, const char *text, size_t length) {
    secret_digest digest;
    memory_require(HMAC(EVP_sha256(), key->bytes, (int)key->size, (const uint8_t *)text, length,
                        digest.bytes, NULL));
    return digest;
}

secret_digest secret_derive(const secret *key, const char *purpose, const char *name) {
    char *subject = memory_format("%s: %s", purpose, name);
    secret_digest digest = secret_sign(key, subject, strlen(subject));
    free(subject);
    return digest;
}

secret_digest secret_fingerprint(const char *text) {
    secret_digest digest;
    memory_require(SHA256((const uint8_t *)text, strlen(text), digest.bytes));
    return digest;
}

bool secret_equal(const void *a, const void *b, size_t size) {
    return CRYPTO_memcmp(a, b, size) == 0;
}

void secret_to_hex(secret_digest digest, char *out, size_t digits) {
    for (size_t i = 0; i < digits; i++)
        out[i] = "0123456789abcdef"[digest.bytes[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
    out[digits] = '\0';
}

void secret_random(char *out, size_t digits) {
    secret_digest random;
    int status = uv_random(NULL, NULL, random.bytes, sizeof random.bytes, 0, NULL);
    if (status != 0) { // A guessable secret would let anyone take a user over.
        fprintf(stderr, "holdfast: the system gives no random numbers: %s\n", uv_strerror(status));
        _Exit(EXIT_FAILURE);
    }
    secret_to_hex(random, out, digits);
}
