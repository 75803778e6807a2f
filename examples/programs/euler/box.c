/* The extent and the sides of a box, where the command line leaves them open. */
#include "euler/box.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const side_names[BOX_SIDES] = {"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};

/* What a state brings with it. */
typedef struct default_box {
    double lower, upper;
    /* The lengths after which it repeats. 0 stands for any, and INFINITY for none. */
    double periods[3];
    boundary_kind ends; /* of an axis that cannot be periodic */
} default_box;

static default_box default_box_of(const problem *posed)
{
    switch (posed->state) {
    case STATE_BLAST: /* warped, it is the case in Trixi.jl's tests */
        return (default_box){.lower = posed->warp ? 0 : -2, .upper = posed->warp ? 3 : 2};
    case STATE_MANUFACTURED:
        return (default_box){0, 2, {2, 2, 2}, BOUNDARY_STATE};
    case STATE_VISCOUS_MANUFACTURED:
        return (default_box){-1, 1, {2, INFINITY, 2}, BOUNDARY_NO_SLIP};
    case STATE_TAYLOR_GREEN:
        return (default_box){0, 2 * M_PI, {2 * M_PI, 2 * M_PI, 2 * M_PI}, BOUNDARY_STATE};
    case STATE_DENSITY_WAVE:
        return (default_box){-1, 1, {1, 1, 0}, BOUNDARY_STATE};
    case STATE_VORTEX:
        return (default_box){.lower = -10, .upper = 10};
    case STATE_SOD:
        return (default_box){0, 1, {INFINITY, 0, 0}, BOUNDARY_OUTFLOW};
    case STATE_SEDOV:
        return (default_box){.lower = -1.5, .upper = 1.5};
    default:
        return (default_box){.upper = posed->warp ? 3 : 1};
    }
}

/* The tolerance lets 6.28 stand for 2π. */
static bool holds_whole_periods(double length, double period)
{
    return period == 0 || fabs(remainder(length, period)) <= 1e-3 * length;
}

static bool is_side(const char *group, int side)
{
    char *end = NULL;
    return strcmp(group, side_names[side]) == 0 || (strtol(group, &end, 10) == side + 1 && !*end);
}

static bool side_is_named(const problem *posed, int side)
{
    for (int i = 0; i < posed->group_count; i++)
        if (is_side(posed->groups[i], side))
            return true;
    return false;
}

static void name_side(problem *posed, int side, boundary_kind kind)
{
    if (side_is_named(posed, side))
        return;
    posed->groups[posed->group_count] = format_text("%s", side_names[side]);
    posed->group_sides[posed->group_count++] = (boundary){.kind = kind};
}

static void settle_sides(problem *posed, const default_box *usual, int axis)
{
    elstar_box_options *box = &posed->mesh.box;
    const char letter = "xyz"[axis];
    const bool lower = side_is_named(posed, 2 * axis), upper = side_is_named(posed, 2 * axis + 1);
    if (box->periodic[axis] && (lower || upper))
        fail_usage("--boundary names a side that --periodic %c joins to another", letter);
    if (box->periodic[axis] || posed->has_other_kind)
        return;
    if (!holds_whole_periods(box->upper[axis] - box->lower[axis], usual->periods[axis])) {
        name_side(posed, 2 * axis, usual->ends);
        name_side(posed, 2 * axis + 1, usual->ends);
    } else if (lower != upper) {
        fail_usage("--boundary names only one of %cmin and %cmax; name both, or neither for a "
                   "periodic axis",
                   letter, letter);
    } else {
        box->periodic[axis] = !lower;
    }
}

void box_settle(problem *posed)
{
    elstar_box_options *box = &posed->mesh.box;
    const default_box usual = default_box_of(posed);
    if (posed->warp && posed->mesh.path)
        fail_usage("--warp goes with --box, not with --mesh");
    for (int axis = 0; axis < box->dimension; axis++) {
        if (posed->mesh.domain_count == 0) {
            box->lower[axis] = usual.lower;
            box->upper[axis] = usual.upper;
        }
        settle_sides(posed, &usual, axis);
    }
}
