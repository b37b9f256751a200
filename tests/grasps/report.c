#include "tests/grasps/grasps.h"

static void print_row(FILE *out, const char *name, const score *sum) {
    fprintf(out, "%-37s %7u %6u %6.1f %7.1f %5u %4u %7.0f %6u %5u %8u %5.1f %7.1f\n", name,
            sum->reaches, sum->closed, grasps_percent(sum->held, sum->closed),
            grasps_percent(sum->wrapped, sum->held), sum->dropped, sum->late, 1000 * sum->slowest,
            sum->passes, sum->snatched, sum->squeezes,
            grasps_percent(sum->squeezes_held, sum->squeezes),
            grasps_percent(sum->squeezes_wrapped, sum->squeezes_held));
}

void grasps_print(FILE *out, const scores *found) {
    const score *all = &found->total;
    fprintf(out,
            "%-37s reaches closed  held%% on it %% drops late most ms passes taken squeezes "
            "held%% on it %%\n",
            "");
    for (int i = 0; i < found->row_count; i++)
        print_row(out, found->rows[i].name, &found->rows[i].sum);
    print_row(out, "all", all);
    fprintf(out, "\n%u reaches did not close around the object, and %u of them held it anyway.\n",
            all->reaches - all->closed, all->strays);
    fprintf(out, "%u carries, and %u more by controller, of which %u dropped.\n", all->held,
            all->squeezes_held, all->squeezes_dropped);
    fprintf(out, "%u of the passes touched something.\n", all->touched);
    fprintf(out, "At worst: a jump of %.2f mm, a link %.2f mm in, a bone off by %.2f%%.\n",
            1000 * all->jump, 1000 * all->depth, 100 * all->stretch);
}
