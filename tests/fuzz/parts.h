// One input as several messages or files. A separator lies between them, and not a length before
// each, so that a mutation which adds or drops bytes leaves the other parts whole.
#pragma once

#include <stdbool.h>

#include "base/byte_span.h"

#define PARTS_SEPARATOR "\n=== "

// Takes the next part off `rest`. Returns false when there is none left.
bool parts_next(byte_span *rest, byte_span *part);

// A copy in an allocation of exactly its size, so that ASan sees a read past its end.
byte_span parts_isolate(byte_span part);
