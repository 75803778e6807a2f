/* Conjugate gradients: from their options to a Krylov solve. */
#include "solver/cg.h"

#include "solver/cg_run.h"

static elstar_status check_choices(const elstar_cg_options *given)
{
    REQUIRE(!!given->op + !!given->apply + !!given->map == 1,
            "conjugate gradients: give one of op, apply and map");
    REQUIRE(given->jacobi + !!given->inverse_diagonal + !!given->precondition +
                    !!given->preconditioner <=
                1,
            "conjugate gradients: give at most one preconditioner");
    REQUIRE(!given->jacobi || !given->apply,
            "conjugate gradients: jacobi needs op; with a callback, give inverse_diagonal");
    return ELSTAR_OK;
}

static elstar_status find_map(const elstar_cg_options *given, const elstar_vector *x,
                              elstar_map **map)
{
    if (given->op)
        return elstar_map_from_operator(given->op, map);
    if (given->apply)
        return map_from_callback(&(elstar_callback_options){.layout = vector_counted_layout(x),
                                                            .apply = given->apply,
                                                            .data = given->data},
                                 "conjugate gradients: the caller's operator", map);
    *map = object_retain(given->map);
    return ELSTAR_OK;
}

/* It is NULL if there is none, or for `jacobi`. */
static elstar_status find_preconditioner(const elstar_cg_options *given, const elstar_map *map,
                                         elstar_map **preconditioner)
{
    if (given->inverse_diagonal)
        return elstar_map_from_diagonal(given->inverse_diagonal, preconditioner);
    if (given->precondition)
        return map_from_callback(
            &(elstar_callback_options){
                .layout = map->layout, .apply = given->precondition, .data = given->data},
            "conjugate gradients: the caller's preconditioner", preconditioner);
    *preconditioner = object_retain(given->preconditioner);
    return ELSTAR_OK;
}

static elstar_status prepare(struct cg_run *run, const elstar_cg_options *given, elstar_vector *b,
                             elstar_vector *x)
{
    struct krylov *k = &run->krylov;
    SCOPED_OBJECT elstar_map *map = NULL, *preconditioner = NULL;
    TRY(check_choices(given));
    TRY(find_map(given, x, &map));
    TRY(find_preconditioner(given, map, &preconditioner));
    k->given = (elstar_krylov_options){.map = map,
                                       .preconditioner = preconditioner,
                                       .jacobi = given->jacobi,
                                       .tolerance = given->tolerance,
                                       .max_iterations = given->max_iterations,
                                       .monitor = given->monitor,
                                       .data = given->data};
    TRY(krylov_prepare(k, b, x));
    run->cg.has_tolerance = k->given.tolerance > 0;
    TRY(cg_create(&run->cg, k->map, k->preconditioner, k->x, 2));
    k->r = run->cg.r;
    k->spare[0] = run->cg.p;
    k->spare[1] = run->cg.q;
    return ELSTAR_OK;
}

static void run_clear(struct cg_run *run)
{
    cg_clear(&run->cg);
    krylov_clear(&run->krylov);
}

elstar_status cg_solve(const elstar_cg_options *given, const struct patience *patience,
                       elstar_vector *b, elstar_vector *x, elstar_cg_result *result,
                       bool *abandoned)
{
    struct cg_run run __attribute__((cleanup(run_clear))) = {
        .krylov = {.method = &cg_method, .patience = patience}};
    elstar_krylov_result found;
    *abandoned = false;
    TRY(prepare(&run, given, b, x));
    const elstar_status status = krylov_solve(&run.krylov, x, &found);
    *result = (elstar_cg_result){sizeof *result, found.iterations, found.residual};
    *abandoned = run.krylov.abandoned;
    return status;
}

elstar_status elstar_cg_solve(const elstar_cg_options *options, elstar_vector *b, elstar_vector *x,
                              elstar_cg_result *result)
{
    REQUIRE_GIVEN(options);
    REQUIRE_GIVEN(b);
    REQUIRE_GIVEN(x);
    elstar_cg_options given;
    elstar_cg_result ours = {0};
    bool abandoned = false;
    TRY(OPTIONS_READ(given, options));
    const elstar_status status = cg_solve(&given, NULL, b, x, &ours, &abandoned);
    if (result && ours.size > 0)
        TRY(INFO_WRITE(ours, result));
    return status;
}
