// Makes the folders for what the server stores. Users' names are in it, so they are for the owner
// alone.
#pragma once

#include <stdbool.h>

// Makes each folder before the last slash of `path`, which it changes and puts back. Returns false
// and sets errno when it cannot.
bool folders_make(char *path);
