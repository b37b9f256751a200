// Unlike gcc's UBSan, clang's objects to NULL + 0, which is where a loop over an empty array ends.
// Every compiler gives NULL for it. This lets that one case pass, and any other overflow still
// aborts.
#include <stdint.h>

void __ubsan_handle_pointer_overflow_abort(void *place, uintptr_t base, uintptr_t result);

void __wrap___ubsan_handle_pointer_overflow(void *place, uintptr_t base, uintptr_t result) {
    if (base != 0 || result != 0)
        __ubsan_handle_pointer_overflow_abort(place, base, result);
}
