// The signing key, what is derived from it, and random secrets.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/failure.h"

enum {
    SECRET_MOST_BYTES = 4096,
    SECRET_LEAST_BYTES = 32, // RFC 7518, section 3.2.
    SECRET_DIGEST_BYTES = 32,
};

// With no bytes, the server has no secret.
typedef struct {
    uint8_t bytes[SECRET_MOST_BYTES];
    size_t size;
} secret;

// Takes the key from the file at `path` if that is not NULL, or else from `text`, which may be NULL
// too. Line ends at the end of the file are no part of it. A key that is too short is refused.
bool secret_load(const char *path, const char *text, secret *key, failure *error);

// The paths of the files that must never be served. Either may be NULL.
typedef struct {
    const char *secret, *tls_key;
} key_files;

// Whether a file is one of them, under whatever name.
bool key_files_include(key_files keys, const struct stat *file);

typedef struct {
    uint8_t bytes[SECRET_DIGEST_BYTES];
} secret_digest;

// HMAC with SHA-256.
secret_digest secret_sign(const secret *key, const char *text, size_t length);

// The same on every server that has the key, and unguessable without it. `purpose` has a space in
// it, so that no result can be the signature of a token.
secret_digest secret_derive(const secret *key, const char *purpose, const char *name);

// What to keep of a random secret in order to recognise it, and nothing more.
secret_digest secret_fingerprint(const char *text);

// Takes as long wherever they differ.
bool secret_equal(const void *a, const void *b, size_t size);

// Each writes so many hexadecimal digits, at most two for each byte of a digest, and a NUL.
void secret_to_hex(secret_digest digest, char *out, size_t digits);
void secret_random(char *out, size_t digits);
