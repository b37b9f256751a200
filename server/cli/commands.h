// The commands of `holdfast` besides `serve`.
//
// Each takes the arguments after its name, and returns the exit status: 0, EXIT_USAGE for bad usage
// or bad input, or 1 for a failure while running. With any but 0, `error` has the cause.
#pragma once

#include "base/flags.h"

// Loads and bakes a scene, and reports on it to standard output.
int inspect_command(int count, char **arguments, failure *error);
void inspect_print_help(FILE *out);

// The child process that bakes an upload; see storage/uploads/baker.h.
int bake_command(int count, char **arguments, failure *error);

// These two print what lets someone into a room.
int token_command(int count, char **arguments, failure *error);
int invite_command(int count, char **arguments, failure *error);
void token_print_help(FILE *out);

// Copies the rooms, event logs and uploads of one server into a cluster's Redis. The store stays as
// it is. A room or an upload that the cluster already has is left alone, so an import that was cut
// short can be run again.
int import_command(int count, char **arguments, failure *error);
