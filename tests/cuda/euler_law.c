/* The law of elstar-euler, apart from its headers, whose names clash with those of the tests. */
#include "cuda/euler_law.h"

#include "euler/physics.h"
#include "support/test.h"

/* For the messages of the code that the programs share. */
const char program_name[] = "compile";

const elstar_law *euler_law(elstar_runtime *runtime, int dimension, bool is_viscous)
{
    problem posed = {.gamma = 1.4,
                     .viscosity =
                         is_viscous ? expression_parse_in("--viscosity", "T^0.7", 'T') : NULL,
                     .prandtl = 0.72,
                     .gravity.axes = is_viscous ? dimension : 0,
                     .state = is_viscous ? STATE_VISCOUS_MANUFACTURED : STATE_MANUFACTURED,
                     .has_other_kind = true,
                     .volume_flux = FLUX_RANOCHA,
                     .surface_flux = is_viscous ? FLUX_HLLC : FLUX_HLL,
                     .shock_capturing = true};
    char *group = NULL;
    posed.other_sides = boundary_parse(is_viscous ? "total:2+x;1" : "outflow", &group);
    elstar_law *law = NEW(elstar_law, 1);
    *law = physics_create_law(
        &posed, runtime, &(elstar_mesh_info){.dimension = dimension, .boundary_side_count = 1});
    boundary_destroy(&posed.other_sides);
    expression_destroy(posed.viscosity);
    DEFER(physics_destroy_law, law);
    return law;
}
