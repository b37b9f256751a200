// Tells whoever waits for a scene how far the work has got.
//
// The listener belongs to the thread, so a reader deep in an import reports with no handle to pass
// down, and loads on other threads are unaffected. With no listener, a report does nothing.
#pragma once

#include <stddef.h>

// `percent` is from 0 to 100.
typedef void progress_listener(const char *stage, unsigned percent, void *context);

// Sets the calling thread's listener, or removes it for NULL.
void progress_listen(progress_listener *listen, void *context);

// Says that `done` of `total` units of a stage are finished. `stage` is a string literal of a few
// lower-case words, such as "reading". A stage may start again, for the next file. Only a change of
// stage or of whole percent is passed on, so this is cheap enough to call for every line or node.
void progress_report(const char *stage, size_t done, size_t total);
