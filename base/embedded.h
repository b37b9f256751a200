// Files compiled into the program, so that it runs anywhere with no data folder.
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; // Relative, with forward slashes. NULL ends a table.
    const unsigned char *bytes;
    size_t size;
} embedded_file;

// The generated workshop: EMBEDDED_WORKSHOP_MANIFEST and the meshes that it names.
#define EMBEDDED_WORKSHOP_MANIFEST "workshop.json"
extern const embedded_file embedded_workshop[];

// The generated pump room, likewise.
#define EMBEDDED_PUMP_ROOM_MANIFEST "pump-room.json"
extern const embedded_file embedded_pump_room[];

// The web client: index.html and what it loads. Linked into the server alone.
extern const embedded_file embedded_web[], embedded_web_gzipped[];

// One file: the converter of other formats, for Node.js. Linked into the server alone.
extern const embedded_file embedded_converter[];

// One file: the codec and the solver as WebAssembly. Linked into the server alone.
extern const embedded_file embedded_solver[], embedded_solver_gzipped[];
