// A scene that is handed from one process to another.
#include <stdlib.h>
#include <string.h>

#include "scene/transfer.h"
#include "server/cli/report.h"
#include "tests/support/suite.h"

static scene *read_from(char *bytes, size_t size) {
    FILE *in = fmemopen(bytes, size, "r");
    scene *scene = transfer_read(in);
    fclose(in);
    return scene;
}

START_TEST(a_copy_outlasts_its_original_and_one_that_is_cut_is_refused) {
    scene *original = scene_load(SCENE_PUMP_ROOM, &(failure){""});
    char *bytes = NULL, *before = report_json(original, NULL);
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    ck_assert(transfer_write(out, original) && fclose(out) == 0);
    scene_free(original);

    scene *copy = read_from(bytes, size);
    char *after = report_json(copy, NULL);
    ck_assert(strcmp(after, before) == 0);
    for (size_t cut = 1; cut < size; cut += 1 + cut / 16)
        ck_assert_ptr_null(read_from(bytes, cut));
    ck_assert_ptr_null(read_from(bytes, size - 1));
    scene_free(copy);
    free(after);
    free(before);
    free(bytes);
}
END_TEST

TEST_CASE(transfer, a_copy_outlasts_its_original_and_one_that_is_cut_is_refused)
