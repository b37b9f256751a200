#include "tests/support/suite.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

// Only there to end a test that hangs; no test depends on how fast it runs.
#define TIMEOUT_SECONDS 300

static Suite *suite;

void suite_register(const char *name, const TTest *const *tests) {
    if (!suite)
        suite = suite_create(program_invocation_short_name);
    TCase *group = tcase_create(name);
    tcase_set_timeout(group, TIMEOUT_SECONDS);
    for (; *tests; tests++)
        tcase_add_test(group, *tests);
    suite_add_tcase(suite, group);
}

int main(void) {
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
