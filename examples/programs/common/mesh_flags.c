/* The flags that choose a mesh. */
#include "common/mesh_flags.h"

#include "common/expression.h"
#include "common/program.h"

enum { MAX_DIMENSION = 3 };

const char mesh_flags_help[] =
    "\nMesh:\n"
    "  --mesh FILE                    a Gmsh file\n"
    "  --no-periodic                  ignore that file's $Periodic section\n"
    "  --slits                        its parts that touch without being joined are meant\n"
    "  --box 8x8x8                    a box of 1 to 3 dimensions, with so many cells\n"
    "  --shape NAME                   cut those into triangles, tetrahedra, prisms or\n"
    "                                 pyramids\n"
    "  --domain LO:HI[,LO:HI...]      the box's extent, for all axes or for each (0:1)\n"
    "  --periodic x,y,z               the axes along which the box is periodic\n"
    "  --periodic-pair A,B            join two groups of sides by a translation or a rotation\n"
    "  --refine N                     halve every cell N times\n";

static void take_box(mesh_flags *chosen, const char *text)
{
    list counts;
    parse_list("--box", text, 'x', &counts);
    if (counts.count > MAX_DIMENSION)
        fail_usage("--box has 1 to 3 dimensions, as in 8x8x8, not '%s'", text);
    chosen->box.dimension = counts.count;
    for (int axis = 0; axis < counts.count; axis++)
        chosen->box.cells[axis] = parse_integer("--box", counts.items[axis], 1, INT32_MAX);
}

static void take_domain(mesh_flags *chosen, const char *text)
{
    list intervals;
    parse_list("--domain", text, ',', &intervals);
    chosen->domain_count = intervals.count;
    for (int axis = 0; axis < MAX_DIMENSION; axis++) {
        list ends;
        parse_list("--domain", intervals.items[axis < intervals.count ? axis : 0], ':', &ends);
        if (ends.count != 2)
            fail_usage("--domain needs LO:HI, as in 0:1 or 0:4,0:1, not '%s'", text);
        chosen->box.lower[axis] = parse_real("--domain", ends.items[0]);
        chosen->box.upper[axis] = parse_real("--domain", ends.items[1]);
        if (chosen->box.lower[axis] >= chosen->box.upper[axis])
            fail_usage("--domain needs LO below HI, not '%s'", text);
    }
}

static void take_periodic(mesh_flags *chosen, const char *text)
{
    static const char *const names[] = {"x", "y", "z", NULL};
    list axes;
    parse_list("--periodic", text, ',', &axes);
    for (int i = 0; i < axes.count; i++)
        chosen->box.periodic[parse_choice("--periodic", axes.items[i], names)] = true;
}

static void parse_pair(const char *text, list *groups)
{
    parse_list("--periodic-pair", text, ',', groups);
    if (groups->count != 2 || !*groups->items[0] || !*groups->items[1])
        fail_usage("--periodic-pair needs two groups of sides, as in left,right, not '%s'", text);
}

static void take_pair(mesh_flags *chosen, const char *text)
{
    list groups;
    parse_pair(text, &groups);
    if (chosen->pair_count == MAX_PERIODIC_PAIRS)
        fail_usage("--periodic-pair may be given %d times at most", MAX_PERIODIC_PAIRS);
    chosen->pairs[chosen->pair_count++] = text;
}

static void take_shape(mesh_flags *chosen, const char *text)
{
    static const char *const names[] = {"quadrilaterals", "triangles", "hexahedra", "tetrahedra",
                                        "prisms",         "pyramids",  NULL};
    static const elstar_shape shapes[] = {ELSTAR_TENSOR,  ELSTAR_SIMPLEX, ELSTAR_TENSOR,
                                          ELSTAR_SIMPLEX, ELSTAR_PRISM,   ELSTAR_PYRAMID};
    const int choice = parse_choice("--shape", text, names);
    chosen->shape = names[choice];
    chosen->shape_dimension = choice < 2 ? 2 : 3;
    chosen->box.shape = shapes[choice];
}

bool mesh_flags_take(mesh_flags *chosen, flags *line)
{
    if (flag_is(line, "--mesh"))
        chosen->path = flag_text(line);
    else if (flag_is(line, "--no-periodic"))
        chosen->no_periodic = true;
    else if (flag_is(line, "--slits"))
        chosen->slits = true;
    else if (flag_is(line, "--periodic-pair"))
        take_pair(chosen, flag_text(line));
    else if (flag_is(line, "--box"))
        take_box(chosen, flag_text(line));
    else if (flag_is(line, "--shape"))
        take_shape(chosen, flag_text(line));
    else if (flag_is(line, "--domain"))
        take_domain(chosen, flag_text(line));
    else if (flag_is(line, "--periodic"))
        take_periodic(chosen, flag_text(line));
    else if (flag_is(line, "--refine"))
        chosen->refinements = flag_integer(line, 0, MAX_REFINEMENTS);
    else
        return false;
    return true;
}

void mesh_flags_check(const mesh_flags *chosen)
{
    const int dimension = chosen->box.dimension;
    if (!chosen->path && dimension == 0)
        fail_usage("give a mesh, with --mesh FILE or --box 8x8x8");
    if (chosen->path && dimension > 0)
        fail_usage("give either --mesh or --box");
    if (chosen->path && chosen->domain_count > 0)
        fail_usage("--domain goes with --box, not with --mesh");
    if (chosen->shape && chosen->shape_dimension != dimension)
        fail_usage("--shape %s needs a --box of %d dimensions", chosen->shape,
                   chosen->shape_dimension);
    if (chosen->domain_count > 1 && chosen->domain_count != dimension)
        fail_usage("--domain has %d intervals, but the box has %d axes", chosen->domain_count,
                   dimension);
    for (int axis = dimension; axis < MAX_DIMENSION; axis++)
        if (chosen->box.periodic[axis])
            fail_usage("--periodic %c needs a --box with that axis", "xyz"[axis]);
}

static void refine(elstar_mesh **mesh, int times)
{
    elstar_mesh *coarse = *mesh;
    check(elstar_mesh_refine(coarse, times, mesh));
    elstar_mesh_destroy(coarse);
}

static void join_pair(elstar_mesh **mesh, const char *text)
{
    list groups;
    parse_pair(text, &groups);
    elstar_mesh *apart = *mesh;
    check(elstar_mesh_join_periodic(apart, groups.items[0], groups.items[1], mesh));
    elstar_mesh_destroy(apart);
}

static elstar_mesh *create_mesh(const mesh_flags *chosen, elstar_team *team)
{
    elstar_mesh *mesh = NULL;
    elstar_box_options box = chosen->box;
    box.size = sizeof box;
    box.team = team;
    check(chosen->path
              ? elstar_mesh_read_gmsh(chosen->path,
                                      ELSTAR_OPTIONS(elstar_gmsh_options,
                                                     .ignore_periodic = chosen->no_periodic,
                                                     .slits = chosen->slits),
                                      &mesh)
              : elstar_mesh_create_box(&box, &mesh));
    for (int pair = 0; pair < chosen->pair_count; pair++)
        join_pair(&mesh, chosen->pairs[pair]);
    return mesh;
}

/* Too few cells would make unequal shares, which refining keeps. */
static bool is_too_coarse_to_share(double cell_count)
{
    enum { LEAST_SHARE = 64 };
    return ranks_count() > 1 && cell_count < (double)LEAST_SHARE * ranks_count();
}

/* The first rank makes the mesh, and refines it only as far as it must. */
static elstar_mesh *deal_out(const mesh_flags *chosen, int *refinements)
{
    elstar_mesh *whole = ranks_is_first() ? create_mesh(chosen, NULL) : NULL, *mesh = NULL;
    while (whole && *refinements < chosen->refinements) {
        elstar_mesh_info info = {.size = sizeof info};
        check(elstar_mesh_describe(whole, &info));
        if (!is_too_coarse_to_share((double)info.cell_count))
            break;
        refine(&whole, 1);
        ++*refinements;
    }
    *refinements = (int)ranks_max(*refinements);
    check(elstar_mesh_distribute(ranks_team(), whole, &mesh));
    elstar_mesh_destroy(whole);
    return mesh;
}

elstar_mesh *mesh_flags_load(const mesh_flags *chosen)
{
    mesh_flags_check(chosen);
    progress("making the mesh");
    double box_cells = 1;
    for (int axis = 0; axis < chosen->box.dimension; axis++)
        box_cells *= (double)chosen->box.cells[axis];
    int refinements = 0;
    elstar_mesh *mesh = chosen->path || chosen->pair_count > 0 ||
                                (chosen->refinements > 0 && is_too_coarse_to_share(box_cells))
                            ? deal_out(chosen, &refinements)
                            : create_mesh(chosen, ranks_team());
    refine(&mesh, chosen->refinements - refinements);
    elstar_mesh_info info = {.size = sizeof info};
    check(elstar_mesh_describe(mesh, &info));
    expression_set_place(info.axes, info.place);
    return mesh;
}
