#include "server/http/api/access.h"

#include <string.h>

#include "server/auth/trust.h"

bool access_check_source(http_caller caller, plain_fault *fault) {
    // A server that is full is when its operator most needs the API.
    if (caller.pass->refusal && caller.pass->refusal != ERROR_SERVER_FULL) {
        fault->code = caller.pass->refusal;
        connection_limits_explain(&caller.server->door, caller.pass, fault->message,
                                  sizeof fault->message);
        return false;
    }
    if (http_lacks_tls(caller))
        return fault_set(fault, ERROR_INVALID, "this port speaks TLS: use https");
    const serve_options *options = caller.server->options;
    return trust_check_reach(caller.socket, options, fault) &&
           trust_check_origin(caller.socket, options, fault);
}

bool access_check_token(http_caller caller, const char *room, api_caller *bearer,
                        plain_fault *fault) {
    const secret *key = &caller.server->options->key;
    if (!key->size)
        return true;
    token_claims claims;
    if (!trust_check_token(caller.socket, key, *room ? room : NULL, &claims, fault))
        return false;
    if (claims.role != ROLE_INSTRUCTOR)
        return fault_set(fault, ERROR_FORBIDDEN,
                         "the API needs an instructor's token, and this one's role is %s",
                         token_role_name(&claims));
    memcpy(bearer->subject, claims.subject, sizeof bearer->subject);
    if (strcmp(claims.room, TOKEN_ANY_ROOM) != 0)
        memcpy(bearer->only_room, claims.room, sizeof bearer->only_room);
    return true;
}
