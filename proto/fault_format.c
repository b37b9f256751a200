// Apart from fault.c, which is also in the WebAssembly module and so has no printf.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "proto/fault.h"

bool fault_set(plain_fault *fault, error_code code, const char *format, ...) {
    fault->code = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    fault->message[utf8_valid_length(fault->message, strlen(fault->message))] = '\0';
    return false;
}
