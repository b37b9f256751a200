#include "tests/recordings/data_folder.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

const char *data_folder(void) {
    const char *data = getenv("HOLDFAST_TEST_DATA");
    ck_assert_msg(data, "HOLDFAST_TEST_DATA is not set");
    return data;
}

void data_path(char path[PATH_MAX], const char *folder, const char *name) {
    snprintf(path, PATH_MAX, "%s/%s/%s", data_folder(), folder, name);
}
