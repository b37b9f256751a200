// Reads the service's settings as systemd's EnvironmentFile= does, so that a command gets the very
// secret that the service has. A shell would expand it, and run parts of other lines.
#pragma once

#include "base/failure.h"

// Sets the file's HOLDFAST_ variables in this process's environment.
bool env_file_load(const char *path, failure *error);
