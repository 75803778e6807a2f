/* The operators of elstar-bench, apart from its headers, whose names clash with those of the tests.
 */
#include "cuda/bench_case.h"

#include <stdlib.h>

#include "bench/form.h"

void bench_case_visit(elstar_runtime *runtime, char *const *arguments,
                      void (*visit)(elstar_operator *op))
{
    options chosen;
    int count = 0;
    while (arguments[count])
        count++;
    options_from_flags(count, arguments, &chosen);
    bench_case *cases = options_cases(&chosen, false, &count);
    elstar_mesh *mesh = workload_box(cases);
    workload work = workload_create(cases, &chosen.run, runtime, mesh);
    form_rival rival = form_rival_create(&work);
    visit(work.op);
    visit(rival.work.op);
    form_rival_destroy(&rival);
    workload_destroy(&work);
    elstar_mesh_destroy(mesh);
    free(cases);
}
