/* A build without a sparse direct solver. */
#include "sparse/factor.h"

bool factor_is_built(void)
{
    return false;
}

elstar_status factor_require(void)
{
    return FAIL(ELSTAR_ERROR_ARGUMENT,
                "this build has no sparse direct solver; install CHOLMOD and UMFPACK, which are in "
                "the package libsuitesparse-dev, and build Elstar again");
}

elstar_status factor_estimate(const struct sparse *pattern, struct factor_cost *cost)
{
    (void)pattern;
    (void)cost;
    return factor_require();
}

elstar_status factor_create(const struct sparse *matrix, double noise, struct factor **factor)
{
    (void)matrix;
    (void)noise;
    (void)factor;
    return factor_require();
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
elstar_status factor_solve(struct factor *factor, double *values)
{
    (void)factor;
    (void)values;
    return factor_require();
}

int64_t factor_bytes(const struct factor *factor)
{
    (void)factor;
    return 0;
}

elstar_status lu_create(const struct sparse *matrix, double epsilon, double most_flops,
                        struct lu **lu)
{
    (void)matrix;
    (void)epsilon;
    (void)most_flops;
    (void)lu;
    return factor_require();
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
elstar_status lu_solve(struct lu *lu, double *values)
{
    (void)lu;
    (void)values;
    return factor_require();
}
