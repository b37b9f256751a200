// `holdfast inspect`: loads and bakes a scene, and reports on it.
#pragma once

#include <stdio.h>

// Takes the arguments after the command's name, and reports to standard output. Returns the exit
// status: 0, 2 for bad usage or a scene that cannot be loaded, or 1 when the report or the map
// cannot be written. The cause goes to standard error.
int inspect_command(int count, char **arguments);

void inspect_print_help(FILE *out);
