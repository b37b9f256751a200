// The outside files that these tests read, from the folder named by $HOLDFAST_TEST_DATA.
#pragma once

#include <limits.h>

const char *data_folder(void);

void data_path(char path[PATH_MAX], const char *folder, const char *name);
