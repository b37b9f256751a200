// `holdfast serve`: loads the scenes, starts the threads, and stops them at SIGTERM or SIGINT.
#pragma once

#include "server/options.h"

// Returns the exit status.
int serve_run(const serve_options *options);
