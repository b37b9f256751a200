// The API's paths, and what a request to each may say. docs/openapi.json describes the same.
//
// Whatever is about one room is under /api/rooms/NAME, so that a proxy can route by the name.
#pragma once

#include "server/http/api/handlers.h"

typedef struct {
    const char *method;
    const char *path; // With {room}, {scene}, {id}, {recording} and {offset}, each for one segment.
    api_handler *handler;
    const char *parameters, *keys; // Those that its query and its body may have, between ", ".
    bool reads_files;              // It runs on the worker for recordings.
    bool takes_file;               // So does this, and its body is streamed.
    enum { FOR_INSTRUCTORS, FOR_ANY_ROLE, FOR_INSTRUCTORS_OF_ALL } callers;
} route;

enum { ROUTE_METHODS_BYTES = 64 };

typedef struct {
    const route *found; // NULL if the path or the method is unknown.
    api_path path;
    char methods[ROUTE_METHODS_BYTES]; // Those that the path has, for an Allow header.
} route_match;

// Fills in as much of `match`, which is all zero, as it can.
bool route_find(const char *method, const char *path, route_match *match, plain_fault *fault);
