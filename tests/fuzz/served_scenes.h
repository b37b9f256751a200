// The scenes that the targets for the server's own files read them against.
#pragma once

#include "server/storage/scene_catalog.h"

// The workshop, and then the pump room. They are loaded once, and never freed.
const catalog *served_scenes(void);
