/* Meshes and spaces that all ranks share. */
#include "mesh/spread.h"

elstar_team *spread_team(void)
{
    static elstar_team *team;
    if (!team) {
        assert_ok(elstar_team_create(&team));
        test_defer_to_exit((void (*)(void *))elstar_team_destroy, team);
    }
    return team;
}

elstar_runtime *spread_runtime(void)
{
    static elstar_runtime *shared;
    elstar_team_info info = {.size = sizeof info};
    assert_ok(elstar_team_describe(spread_team(), &info));
    if (info.rank_count > 1 && !shared) {
        assert_ok(elstar_runtime_create(
            ELSTAR_OPTIONS(elstar_runtime_options, .devices = "cpu", .team = spread_team()),
            &shared));
        test_defer_to_exit((void (*)(void *))elstar_runtime_destroy, shared);
    }
    return shared ? shared : test_runtime(NULL);
}

elstar_mesh *spread(elstar_mesh *whole)
{
    elstar_mesh *share = NULL;
    assert_ok(elstar_mesh_distribute(spread_team(), whole, &share));
    DEFER(elstar_mesh_destroy, share);
    return share;
}

elstar_space *spread_space(elstar_mesh *mesh, const elstar_space_options *options)
{
    elstar_space *space = NULL;
    assert_ok(elstar_space_create(spread_runtime(), mesh, options, &space));
    DEFER(elstar_space_destroy, space);
    return space;
}

elstar_mesh *spread_case(const char *name)
{
    return spread(read_mesh(test_source_path(test_format("tests/cases/%s.msh", name)), true));
}

typedef struct interpolator {
    place_function function;
    elstar_space_info info;
    double *entries;
} interpolator;

static void take_node(void *data, const elstar_node_view *view)
{
    enum { MOST_COMPONENTS = 8 };
    const interpolator *self = data;
    const int count = self->info.components;
    double values[MOST_COMPONENTS] = {0}, *entries = &self->entries[view->node * count];
    self->function(view->place, count, values);
    for (int c = 0; c < count; c++) {
        entries[c] = c < 3 ? 0 : values[c];
        for (int axis = 0; c < 3 && axis < 3; axis++)
            entries[c] += view->frame[axis][c] * values[axis];
    }
}

elstar_vector *interpolate(elstar_space *space, place_function function)
{
    interpolator self = {function, space_info(space)};
    self.entries = NEW(double, self.info.length);
    assert_ok(elstar_space_visit_nodes(space, false, 1, (const char *[]){NULL}, take_node, &self));
    elstar_vector *vector = make_vector(space);
    assert_ok(elstar_vector_write(vector, self.info.length, self.entries));
    return vector;
}
