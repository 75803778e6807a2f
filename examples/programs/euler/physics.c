/* Turns the problem into qfunctions, and evaluates its state on the host. */
#include "euler/physics.h"

#include "common/program.h"
#include "common/source.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define DIMENSION 3
#include "common/geometry.h"
#include "euler/gas.h"
#include "euler/states.h"

ELSTAR_EMBED(names_header, "euler/names.h");
ELSTAR_EMBED(gas_header, "euler/gas.h");
ELSTAR_EMBED(states_header, "euler/states.h");
ELSTAR_EMBED(given_header, "euler/given.h");
ELSTAR_EMBED(fluxes_header, "euler/fluxes.h");
ELSTAR_EMBED(law_header, "euler/law_qfunctions.h");
ELSTAR_EMBED(boundary_header, "euler/boundary_qfunctions.h");
ELSTAR_EMBED(outer_header, "euler/outer_qfunction.h");
ELSTAR_EMBED(viscous_header, "euler/viscous_qfunctions.h");
ELSTAR_EMBED(field_header, "euler/field_qfunctions.h");

/* By bisection: the gas has one velocity behind the rarefaction and behind the shock. */
static double find_sod_pressure(gas_law law)
{
    double low = SOD_RIGHT_PRESSURE, high = 1;
    for (int i = 0; i < DBL_MANT_DIG; i++) {
        const double p = (low + high) / 2;
        const double behind_shock = (p - SOD_RIGHT_PRESSURE) / sod_shock_mass_flux(law, p);
        if (sod_rarefaction_velocity(law, p) > behind_shock)
            low = p;
        else
            high = p;
    }
    return low;
}

static setting setting_of(const problem *posed, int dimension)
{
    const elstar_box_options *box = &posed->mesh.box;
    const gas_law law = {posed->gamma, 1 / (posed->gamma - 1)};
    return (setting){.law = law,
                     .dimension = dimension,
                     .period_x = box->periodic[0] ? box->upper[0] - box->lower[0] : 0,
                     .period_y = box->periodic[1] ? box->upper[1] - box->lower[1] : 0,
                     .sod_pressure = posed->state == STATE_SOD ? find_sod_pressure(law) : 0};
}

/* A source that is not `with_state` is that of constant expressions, so all those share kernels. */
static source *begin(const problem *posed, int dimension, bool with_state)
{
    static const char *const primitives[MAX_VARIABLES] = {"given_density", "given_vx", "given_vy",
                                                          "given_vz", "given_pressure"};
    const setting given = setting_of(posed, dimension);
    const state_name state = with_state ? posed->state : STATE_EXPRESSIONS;
    const bool has_expressions = with_state && state == STATE_EXPRESSIONS;
    source *code = source_begin(dimension);
    source_define(code, "STATE", (int)state);
    source_add_number(code, "given_gamma", given.law.gamma);
    source_add_number(code, "given_heat_capacity", given.law.heat_capacity);
    source_add_number(code, "given_period_x", given.period_x);
    source_add_number(code, "given_period_y", given.period_y);
    source_add_number(code, "given_sod_pressure", given.sod_pressure);
    expression *unused = expression_parse("--initial", "1");
    for (int k = 0; k < MAX_VARIABLES; k++)
        source_add_expression(code, primitives[k], has_expressions ? posed->initial[k] : unused);
    expression_destroy(unused);
    source_add_header(code, "euler/names.h", names_header);
    source_add_header(code, "euler/gas.h", gas_header);
    source_add_header(code, "euler/states.h", states_header);
    source_add_header(code, "euler/given.h", given_header);
    return code;
}

static bool uses(const problem *posed, flux_name flux)
{
    return posed->volume_flux == flux || posed->surface_flux == flux;
}

/* Returns the number of values that `prepare` keeps. */
static int define_fluxes(source *code, const problem *posed, int dimension)
{
    const bool beta = uses(posed, FLUX_CHANDRASHEKAR);
    const bool logarithms = beta || uses(posed, FLUX_RANOCHA);
    const bool energy = uses(posed, FLUX_KENNEDY_GRUBER) || posed->volume_flux == FLUX_CENTRAL;
    source_define(code, "VOLUME_FLUX", (int)posed->volume_flux);
    source_define(code, "SURFACE_FLUX", (int)posed->surface_flux);
    source_define(code, "KEEPS_LOGARITHMS", logarithms);
    source_define(code, "KEEPS_BETA", beta);
    source_define(code, "KEEPS_ENERGY", energy);
    return dimension + 2 + 2 * logarithms + beta + energy;
}

static void add_viscosity_and_sources(source *code, const problem *posed)
{
    source_define(code, "SOURCE",
                  (int)(problem_is_manufactured(posed) ? posed->state : STATE_NONE));
    source_define(code, "HAS_GRAVITY", posed->gravity.axes > 0);
    source_define(code, "HAS_VISCOSITY", posed->viscosity != NULL);
    if (posed->gravity.axes > 0)
        source_add_table(code, "given_gravity", posed->gravity.axes, posed->gravity.values);
    if (!posed->viscosity)
        return;
    source_define(code, "ENTROPY_GRADIENTS", posed->entropy_gradients);
    source_add_expression(code, "given_viscosity", posed->viscosity);
    source_add_number(code, "given_conduction",
                      posed->gamma / ((posed->gamma - 1) * posed->prandtl));
}

/* A row for each group, after that of the sides in none: its kind, and then its values that are
 * constant. The table is the context's last part, so that its length changes no kernel. */
static void add_boundary_table(source *code, const problem *posed, int width)
{
    const double origin[EXPRESSION_VARIABLES] = {0};
    const int count = (posed->group_count + 1) * width;
    double *table = allocate(count, sizeof *table);
    for (int i = 0; i < count; i++) {
        const boundary *side = problem_boundary(posed, i / width - 1);
        const expression *value = i % width > 0 ? side->values[i % width - 1] : NULL;
        table[i] = i % width == 0                           ? side->kind
                   : value && expression_is_constant(value) ? expression_evaluate(value, origin)
                                                            : 0;
    }
    source_define(code, "BOUNDARY_ROW", width);
    source_add_table(code, "given_boundary", count, table);
    free(table);
}

/* VARYING_VALUES(X) has X(group, number) for each function given_value_GROUP_NUMBER(). */
static void add_varying_values(source *code, const problem *posed)
{
    char *all = format_text("#define VARYING_VALUES(X)");
    for (int group = 0; group <= posed->group_count; group++)
        for (int number = 0; number < GIVEN_VALUES; number++) {
            const expression *value = problem_boundary(posed, group - 1)->values[number];
            if (!value || expression_is_constant(value))
                continue;
            char *name = format_text("given_value_%d_%d", group, number);
            char *longer = format_text("%s X(%d, %d)", all, group, number);
            source_add_expression(code, name, value);
            free(name);
            free(all);
            all = longer;
        }
    char *line = format_text("%s\n", all);
    source_add_header(code, "--boundary", line);
    free(line);
    free(all);
}

/* Only the costly kinds are left out where no side has them, so that most runs share kernels. */
static void add_boundaries(source *code, const problem *posed)
{
    int kinds = (1 << BOUNDARY_PRESSURE) - 1;
    for (boundary_kind kind = BOUNDARY_PRESSURE; kind <= BOUNDARY_FAR_FIELD; kind++)
        kinds |= problem_has_kind(posed, kind) << kind;
    const bool has_values = posed->viscosity || kinds >= 1 << BOUNDARY_PRESSURE;
    source_define(code, "KINDS", kinds);
    add_varying_values(code, posed);
    add_boundary_table(code, posed, has_values ? 1 + GIVEN_VALUES : 1);
}

/* Walls at rest with constant values need no check, and let nothing in. */
static bool needs_outer_state(const problem *posed)
{
    for (int i = -1; i < posed->group_count; i++) {
        const boundary *side = problem_boundary(posed, i);
        if (side->kind >= BOUNDARY_STATE || side->axes > 0 || boundary_variables(side))
            return true;
    }
    return false;
}

/* The sine of the angle by which a wall's velocity may leave the wall. A formula that follows a
 * curved wall misses the flat sides of a coarse mesh by much more than rounding. */
static double wall_slant(const problem *posed)
{
    for (int i = -1; posed->mesh.path && i < posed->group_count; i++)
        for (int axis = 0; axis < problem_boundary(posed, i)->axes; axis++) {
            const boundary *side = problem_boundary(posed, i);
            if (side->kind < BOUNDARY_STATE &&
                (expression_variables(side->values[GIVEN_VELOCITY + axis]) & USES_PLACE))
                return 0.5;
        }
    return 1e-3;
}

static void add_viscous_functions(elstar_law *law, source *code, elstar_runtime *runtime,
                                  int dimension)
{
    law->gradient_count = dimension + 1;
    law->gradient_variables = source_qfunction(code, runtime, "gradient_variables");
    law->viscous_flux = source_qfunction(code, runtime, "viscous_flux");
    law->diffusivity = source_qfunction(code, runtime, "diffusivity");
    if (!law->boundary_flux)
        return;
    law->boundary_values = source_qfunction(code, runtime, "boundary_values");
    law->viscous_boundary_flux = source_qfunction(code, runtime, "viscous_boundary_flux");
}

elstar_law physics_create_law(const problem *posed, elstar_runtime *runtime,
                              const elstar_mesh_info *mesh)
{
    static const char *const positive_names[] = {"density", "pressure"};
    static const int momentum = 1;
    source *code = begin(posed, mesh->dimension, problem_has_state_boundary(posed));
    elstar_law law = {.size = sizeof law,
                      .variables = mesh->dimension + 2,
                      .prepared = define_fluxes(code, posed, mesh->dimension),
                      .positive_count = COUNT(positive_names),
                      .positive_names = positive_names,
                      .vector_count = 1,
                      .vectors = &momentum};
    add_viscosity_and_sources(code, posed);
    if (needs_outer_state(posed))
        source_add_number(code, "given_wall_slant", wall_slant(posed));
    add_boundaries(code, posed);
    source_add_header(code, "euler/fluxes.h", fluxes_header);
    source_add_header(code, "euler/law_qfunctions.h", law_header);
    source_add_header(code, "euler/boundary_qfunctions.h", boundary_header);
    if (needs_outer_state(posed))
        source_add_header(code, "euler/outer_qfunction.h", outer_header);
    if (posed->viscosity)
        source_add_header(code, "euler/viscous_qfunctions.h", viscous_header);

    law.prepare = source_qfunction(code, runtime, "prepare");
    law.volume_flux = source_qfunction(code, runtime, "volume_flux");
    law.surface_flux = source_qfunction(code, runtime, "surface_flux");
    law.wave_speed = source_qfunction(code, runtime, "wave_speed");
    law.positive = source_qfunction(code, runtime, "positive");
    if (mesh->boundary_side_count > 0 || posed->group_count > 0)
        law.boundary_flux = source_qfunction(code, runtime, "boundary_flux");
    if (needs_outer_state(posed))
        law.outer_state = source_qfunction(code, runtime, "outer_state");
    if (problem_is_manufactured(posed) || posed->gravity.axes > 0)
        law.source = source_qfunction(code, runtime, "source");
    if (posed->shock_capturing)
        law.sensor = source_qfunction(code, runtime, "sensor");
    if (posed->viscosity)
        add_viscous_functions(&law, code, runtime, mesh->dimension);
    source_destroy(code);
    return law;
}

void physics_destroy_law(elstar_law *law)
{
    elstar_qfunction_destroy(law->prepare);
    elstar_qfunction_destroy(law->volume_flux);
    elstar_qfunction_destroy(law->surface_flux);
    elstar_qfunction_destroy(law->wave_speed);
    elstar_qfunction_destroy(law->positive);
    elstar_qfunction_destroy(law->boundary_flux);
    elstar_qfunction_destroy(law->source);
    elstar_qfunction_destroy(law->sensor);
    elstar_qfunction_destroy(law->viscous_flux);
    elstar_qfunction_destroy(law->gradient_variables);
    elstar_qfunction_destroy(law->boundary_values);
    elstar_qfunction_destroy(law->viscous_boundary_flux);
    elstar_qfunction_destroy(law->diffusivity);
    elstar_qfunction_destroy(law->outer_state);
}

static elstar_qfunction *field_qfunction(source *code, elstar_runtime *runtime, const char *name)
{
    source_add_header(code, "euler/field_qfunctions.h", field_header);
    elstar_qfunction *qfunction = source_qfunction(code, runtime, name);
    source_destroy(code);
    return qfunction;
}

field_qfunctions physics_create_fields(const problem *posed, elstar_runtime *runtime, int dimension)
{
    return (field_qfunctions){
        .initial_state = field_qfunction(begin(posed, dimension, true), runtime, "initial_state"),
        .primitives = field_qfunction(begin(posed, dimension, false), runtime, "primitives"),
        .integrands = field_qfunction(begin(posed, dimension, false), runtime, "integrands"),
        .entropy_rate = field_qfunction(begin(posed, dimension, false), runtime, "entropy_rate")};
}

void physics_destroy_fields(field_qfunctions *fields)
{
    elstar_qfunction_destroy(fields->initial_state);
    elstar_qfunction_destroy(fields->primitives);
    elstar_qfunction_destroy(fields->integrands);
    elstar_qfunction_destroy(fields->entropy_rate);
}

static conserved evaluate_expressions(const problem *posed, gas_law law, point at)
{
    const double variables[EXPRESSION_VARIABLES] = {at.x, at.y, at.z, at.t};
    double q[MAX_VARIABLES];
    for (int k = 0; k < MAX_VARIABLES; k++)
        q[k] = expression_evaluate(posed->initial[k], variables);
    return from_primitive(law, q[0], q[1], q[2], q[3], q[4]);
}

void physics_evaluate_state(const problem *posed, int dimension, double time, int count,
                            const double *x, double *u)
{
    const setting given = setting_of(posed, dimension);
    for (int i = 0; i < count; i++) {
        const point at = {x[i], x[i + count], dimension == 3 ? x[i + 2 * count] : 0, time};
        const conserved state = posed->state == STATE_EXPRESSIONS
                                    ? evaluate_expressions(posed, given.law, at)
                                    : named_state((int)posed->state, given, at);
        u[i] = state.mass;
        for (int axis = 0; axis < dimension && axis < DIMENSION; axis++)
            u[i + count * (1 + axis)] = state.momentum[axis];
        u[i + count * (1 + dimension)] = state.energy;
    }
}
