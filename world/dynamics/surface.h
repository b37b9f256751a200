// How an object meets others.
#pragma once

typedef struct {
    float friction, bounce;
} surface;
