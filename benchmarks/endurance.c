/* Prints the memory that the process holds during many applications, and many rounds of creating
 * and destroying everything. */
#include <malloc.h>

#include "common/flags.h"
#include "common/memory.h"
#include "common/program.h"
#include "cube.h"

const char program_name[] = "endurance";

static const char *const help[] = {
    "Usage: endurance [--applications N] [--rounds N] [--graph fused|staged] [--restart]\n"
    "Prints the memory in use during 100000 applications, and during 1000 rounds of\n"
    "creating and destroying a runtime with its objects. With --restart, StarPU too\n"
    "starts and stops in each round.\n",
    NULL};

enum { REPORTS = 5 };

static void report(const cube *made, const char *what, int done, int count)
{
    if (done != 1 && (int64_t)done * REPORTS / count == (int64_t)(done - 1) * REPORTS / count)
        return;
    /* Taken first, so that tasks which pile up would show. */
    const struct mallinfo2 heap = mallinfo2();
    printf("%7d %-12s  heap %7zu KiB  resident %7lld KiB\n", done, what,
           (heap.uordblks + heap.hblkhd) >> 10, (long long)memory_mark_now().resident >> 10);
    if (cube_error(made) > 1e-12)
        fail("the product is wrong");
}

int main(int argc, char **argv)
{
    int applications = 100000, rounds = 1000;
    bool restart = false;
    cube options = {.side = 4, .points = 3, .batch_count = 3};
    for (flags line = flags_begin(argc, argv, help); flags_next(&line);)
        if (flag_is(&line, "--applications"))
            applications = flag_integer(&line, 0, 1 << 30);
        else if (flag_is(&line, "--rounds"))
            rounds = flag_integer(&line, 0, 1 << 30);
        else if (flag_is(&line, "--graph"))
            options.graph = flag_choice(&line, (const char *const[]){"fused", "staged", NULL})
                                ? ELSTAR_GRAPH_STAGED
                                : ELSTAR_GRAPH_FUSED;
        else if (flag_is(&line, "--restart"))
            restart = true;
        else
            flag_unknown(&line);

    cube first = cube_create(options);
    for (int done = 1; done <= applications; done++) {
        check(elstar_operator_apply(first.op, first.ones, first.product));
        report(&first, "applications", done, applications);
    }
    if (restart)
        cube_destroy(&first);
    for (int done = 1; done <= rounds; done++) {
        cube made = cube_create(options);
        check(elstar_operator_apply(made.op, made.ones, made.product));
        report(&made, "rounds", done, rounds);
        cube_destroy(&made);
    }
    if (!restart)
        cube_destroy(&first);
    return finish_output();
}
