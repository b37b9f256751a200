// `holdfast serve`: loads the scenes, opens the store, and runs the threads until a signal.
#pragma once

#include "server/options.h"

// Returns the exit status.
int serve_run(const serve_options *options);
