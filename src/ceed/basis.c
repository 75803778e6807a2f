/* Bases. Both libraries lay out their matrices alike. */
#include "basis.h"

/* A basis that only projects has no quadrature, and no operator asks for its weights. */
static const double no_weights[ELSTAR_MAX_POINTS];

static int create_tensor(const struct plugin *plugin, CeedBasis original, bool at_points,
                         elstar_basis **basis)
{
    elstar_basis_options options = {.size = sizeof options};
    TRY(CeedBasisGetDimension(original, &options.dimension));
    TRY(CeedBasisGetNumNodes1D(original, &options.nodes));
    TRY(CeedBasisGetNumQuadraturePoints1D(original, &options.points));
    TRY(CeedBasisGetInterp1D(original, &options.values));
    TRY(CeedBasisGetGrad1D(original, &options.derivatives));
    TRY(CeedBasisGetQWeights(original, &options.weights));
    if (!options.weights)
        options.weights = no_weights;
    if (at_points)
        TRY(CeedBasisGetQRef(original, &options.abscissae));
    return result_of(elstar_basis_create(plugin->runtime, &options, basis));
}

static int create_dense(const struct plugin *plugin, CeedBasis original, elstar_basis **basis)
{
    elstar_dense_basis_options options = {.size = sizeof options};
    CeedFESpace space = CEED_FE_SPACE_H1;
    TRY(CeedBasisGetFESpace(original, &space));
    TRY(CeedBasisGetDimension(original, &options.dimension));
    TRY(CeedBasisGetNumNodes(original, &options.nodes));
    TRY(CeedBasisGetNumQuadraturePoints(original, &options.points));
    TRY(CeedBasisGetNumQuadratureComponents(original, CEED_EVAL_INTERP, &options.value_size));
    TRY(CeedBasisGetInterp(original, &options.values));
    TRY(CeedBasisGetQWeights(original, &options.weights));
    TRY(space == CEED_FE_SPACE_HDIV    ? CeedBasisGetDiv(original, &options.divergences)
        : space == CEED_FE_SPACE_HCURL ? CeedBasisGetCurl(original, &options.curls)
                                       : CeedBasisGetGrad(original, &options.gradients));
    return result_of(elstar_basis_create_dense(plugin->runtime, &options, basis));
}

int basis_create(const struct plugin *plugin, CeedBasis original, bool at_points,
                 elstar_basis **basis)
{
    bool is_tensor = false;
    CeedInt dimension = 0;
    TRY(CeedBasisIsTensor(original, &is_tensor));
    TRY(CeedBasisGetDimension(original, &dimension));
    if (!is_tensor)
        return create_dense(plugin, original, basis);
    const int result = create_tensor(plugin, original, at_points, basis);
    /* On a line, one that is too large for a tensor basis loses nothing by being dense. */
    return result == DECLINED && dimension == 1 && !at_points
               ? create_dense(plugin, original, basis)
               : result;
}

elstar_mode basis_mode(CeedEvalMode mode)
{
    switch (mode) {
    case CEED_EVAL_INTERP:
        return ELSTAR_VALUE;
    case CEED_EVAL_GRAD:
        return ELSTAR_GRADIENT;
    case CEED_EVAL_DIV:
        return ELSTAR_DIVERGENCE;
    case CEED_EVAL_CURL:
        return ELSTAR_CURL;
    case CEED_EVAL_WEIGHT:
        return ELSTAR_WEIGHT;
    default:
        return ELSTAR_NONE;
    }
}
