/* The law of elstar-euler, apart from its headers, whose names clash with those of the tests. */
#include "cuda/euler_law.h"

#include "euler/physics.h"
#include "support/test.h"

/* For the messages of the code that the programs share. */
const char program_name[] = "compile";

const elstar_law *euler_law(elstar_runtime *runtime, int dimension)
{
    const problem posed = {.gamma = 1.4,
                           .state = STATE_MANUFACTURED,
                           .has_other_kind = true,
                           .other_kind = BOUNDARY_OUTFLOW,
                           .volume_flux = FLUX_RANOCHA,
                           .surface_flux = FLUX_HLL,
                           .shock_capturing = true};
    elstar_law *law = NEW(elstar_law, 1);
    *law = physics_create_law(
        &posed, runtime, &(elstar_mesh_info){.dimension = dimension, .boundary_side_count = 1});
    DEFER(physics_destroy_law, law);
    return law;
}
