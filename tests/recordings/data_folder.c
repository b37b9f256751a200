#include "tests/recordings/data_folder.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

const char *outside_folder(void) {
    const char *data = getenv("HOLDFAST_TEST_DATA");
    ck_assert_msg(data, "HOLDFAST_TEST_DATA is not set");
    return data;
}

void outside_path(char path[PATH_MAX], const char *folder, const char *name) {
    snprintf(path, PATH_MAX, "%s/%s/%s", outside_folder(), folder, name);
}
