// One input as several messages or files. A mark lies between them, and not a length before each,
// so that a mutation which adds or drops bytes leaves the other parts whole.
#pragma once

#include "scene/import/file.h"

#define PARTS_MARK "\n=== "

// Takes the next part off `rest`. Returns false when there is none left.
bool parts_next(blob *rest, blob *part);

// A copy in an allocation of exactly its size, so that ASan sees a read past its end.
blob parts_isolate(blob part);
