#include "proto/fault.h"

// With no printf, which the WebAssembly module does without.
bool fault_note(plain_fault *fault, error_code code, const char *key, const char *cause) {
    if (fault->code != ERROR_NONE)
        return false;
    const char *const parts[] = {"`", key, "` ", cause};
    size_t used = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        for (const char *at = parts[i]; *at && used + 1 < sizeof fault->message; at++)
            fault->message[used++] = *at;
    fault->message[used] = '\0';
    fault->code = code;
    return false;
}
