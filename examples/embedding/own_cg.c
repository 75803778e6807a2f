/* Conjugate gradients on Elstar's public calls. The coefficients stay on the devices, so that an
 * iteration does not wait for the host. */
#include "embedding/own_cg.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const elstar_status status = (call);                                                       \
        if (status != ELSTAR_OK)                                                                   \
            return status;                                                                         \
    } while (0)

/* The host waits whenever it looks at the residual. */
enum { ITERATIONS_BETWEEN_LOOKS = 16 };

typedef struct workspace {
    elstar_vector *r, *p, *q;
    elstar_number *rho, *old_rho, *curvature;
} workspace;

static elstar_status iterate(elstar_map *a, workspace *w, elstar_vector *x)
{
    const elstar_factor one = {.constant = 1};
    TRY(elstar_map_apply(a, w->p, w->q));
    TRY(elstar_vector_dots(1, &w->p, &w->q, &w->curvature));
    TRY(elstar_vector_update((elstar_factor){1, w->rho, w->curvature}, w->p, one, x));
    TRY(elstar_vector_update((elstar_factor){-1, w->rho, w->curvature}, w->q, one, w->r));
    elstar_number *spare = w->old_rho;
    w->old_rho = w->rho;
    w->rho = spare;
    TRY(elstar_vector_dots(1, &w->r, &w->r, &w->rho));
    return elstar_vector_update(one, w->r, (elstar_factor){1, w->rho, w->old_rho}, w->p);
}

static elstar_status solve(elstar_map *a, elstar_vector *b, double tolerance, int most_iterations,
                           workspace *w, elstar_vector *x)
{
    double first = 0;
    TRY(elstar_vector_fill(x, 0));
    TRY(elstar_vector_copy(b, w->r));
    TRY(elstar_vector_copy(b, w->p));
    TRY(elstar_vector_dots(1, &w->r, &w->r, &w->rho));
    TRY(elstar_number_read(w->rho, &first));
    double latest = first;
    for (int i = 1; i <= most_iterations && latest > tolerance * tolerance * first; i++) {
        TRY(iterate(a, w, x));
        if (i % ITERATIONS_BETWEEN_LOOKS == 0)
            TRY(elstar_number_read(w->rho, &latest));
    }
    return ELSTAR_OK;
}

static elstar_status create_workspace(elstar_runtime *runtime, const elstar_map *a, workspace *w)
{
    elstar_layout *layout = NULL;
    TRY(elstar_map_layout(a, &layout));
    TRY(elstar_vector_create(layout, &w->r));
    TRY(elstar_vector_create(layout, &w->p));
    TRY(elstar_vector_create(layout, &w->q));
    TRY(elstar_number_create(runtime, 0, &w->rho));
    TRY(elstar_number_create(runtime, 0, &w->old_rho));
    return elstar_number_create(runtime, 0, &w->curvature);
}

elstar_status own_cg(elstar_runtime *runtime, elstar_map *a, elstar_vector *b, double tolerance,
                     int most_iterations, elstar_vector *x)
{
    workspace w = {0};
    elstar_status status = create_workspace(runtime, a, &w);
    if (status == ELSTAR_OK)
        status = solve(a, b, tolerance, most_iterations, &w, x);
    elstar_number_destroy(w.curvature);
    elstar_number_destroy(w.old_rho);
    elstar_number_destroy(w.rho);
    elstar_vector_destroy(w.q);
    elstar_vector_destroy(w.p);
    elstar_vector_destroy(w.r);
    return status;
}
