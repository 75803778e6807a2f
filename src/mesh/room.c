/* Refuses a mesh that cannot fit. Linux grants more memory than it has, and ends the process that
 * uses it, so a failed allocation is no guard. */
#include "mesh/room.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/limit.h"
#include "base/table.h"

/* Less than this is not worth asking the system for. */
static const double SMALL_BYTES = 16 << 20;

mesh_needs mesh_estimate_needs(const mesh_sizes *like, const double cells[SHAPE_COUNT])
{
    /* In an endless mesh, each cell brings so many vertices, and so many entities in all. */
    static const double shares[CELL_KINDS][2] = {[CELL_LINE] = {1, 2},
                                                 [CELL_QUADRILATERAL] = {1, 4},
                                                 [CELL_HEXAHEDRON] = {1, 8},
                                                 [CELL_TRIANGLE] = {0.5, 3},
                                                 [CELL_PRISM] = {0.5, 6},
                                                 [CELL_TETRAHEDRON] = {1.0 / 6, 13.0 / 3},
                                                 [CELL_PYRAMID] = {1.0 / 3, 17.0 / 3}};
    /* The topology, and its search for shared entities. */
    enum {
        SLOT_BYTES = 6,
        ENTITY_BYTES = 1,
        SEARCH_BYTES_PER_NODE = 8,
        SEARCH_BYTES_PER_CORNER = 4
    };
    mesh_needs needs = {0};
    double cell_count = 0;
    int nodes_per_cell = 0, slots_per_cell = 0;
    for (int family = 0; family < SHAPE_COUNT; family++) {
        if (cells[family] == 0)
            continue;
        const cell_shape *shape = cell_shape_of((elstar_shape)family, like->dimension);
        cell_count += cells[family];
        needs.bytes += cells[family] * shape->corner_count * SEARCH_BYTES_PER_CORNER;
        needs.nodes += cells[family] * shares[shape->kind][0] * pow(like->order, like->dimension);
        needs.entities += cells[family] * shares[shape->kind][1];
        nodes_per_cell = MAX(nodes_per_cell, cell_node_count(shape, like->order));
        slots_per_cell = MAX(slots_per_cell, shape->slot_count);
    }
    needs.bytes +=
        cell_count * (nodes_per_cell * (double)sizeof(mesh_index) + slots_per_cell * SLOT_BYTES) +
        needs.nodes * (like->axes * (double)sizeof(double) + SEARCH_BYTES_PER_NODE) +
        needs.entities * ENTITY_BYTES;
    return needs;
}

/* The whole number after `key` at the start of a line, or `otherwise`. */
static double read_number(const char *path, const char *key, double otherwise)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return otherwise;
    double value = otherwise;
    for (char line[256]; fgets(line, sizeof line, stream);) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *end = NULL;
        const double number = (double)strtoull(line + strlen(key), &end, 10);
        value = end > line + strlen(key) ? number : otherwise;
        break;
    }
    fclose(stream);
    return value;
}

/* The least limit of a control group and of those above it. This shortens `group` to nothing. */
static double limit_of_group(const char *mount, char *group, const char *file)
{
    double least = INFINITY;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char path[1200];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file);
        least = fmin(least, read_number(path, "", INFINITY));
    }
    return least;
}

static double room_in_control_group(void)
{
    FILE *stream = fopen("/proc/self/cgroup", "re");
    if (!stream)
        return INFINITY;
    double least = INFINITY;
    for (char line[1024]; fgets(line, sizeof line, stream);) {
        char *old = strstr(line, ":memory:");
        if (old)
            least = fmin(least, limit_of_group("/sys/fs/cgroup/memory", old + strlen(":memory:"),
                                               "memory.limit_in_bytes"));
        else if (strncmp(line, "0::", 3) == 0)
            least = fmin(least, limit_of_group("/sys/fs/cgroup", line + 3, "memory.max"));
    }
    fclose(stream);
    return least - 1024 * read_number("/proc/self/status", "RssAnon:", 0);
}

static elstar_status check_limit(double bytes, double room, const char *limit)
{
    if (bytes <= room)
        return ELSTAR_OK;
    return FAIL(ELSTAR_ERROR_MEMORY, "would need at least %.0f MiB of memory, but %s %.0f MiB",
                ceil(bytes / (1 << 20)), limit, floor(fmax(room, 0) / (1 << 20)));
}

static elstar_status check_limits(double bytes, double host_bytes)
{
    if (host_bytes < SMALL_BYTES)
        return ELSTAR_OK;
    if (!limit_has_room((int64_t)fmin(bytes, 0x1p62)))
        return FAIL(ELSTAR_ERROR_MEMORY,
                    "would need at least %.0f MiB of memory, which the process may not have (see "
                    "ulimit -v and ulimit -d)",
                    ceil(bytes / (1 << 20)));
    /* Each rank may have a group of its own. */
    TRY(check_limit(bytes, room_in_control_group(), "the job's limit (its cgroup) leaves"));
    const double available = read_number("/proc/meminfo", "MemAvailable:", INFINITY) +
                             read_number("/proc/meminfo", "SwapFree:", 0);
    return check_limit(host_bytes, 1024 * available, "the machine has");
}

/* Equal on the ranks of a host, and exact in a double. */
static double host_number(void)
{
    char name[256] = {0};
    gethostname(name, sizeof name - 1);
    return (double)(table_key_of_text(name) >> 11);
}

elstar_status mesh_check_room(elstar_team *team, double bytes)
{
    if (team_size(team) == 1)
        return check_limits(bytes, bytes);
    SCOPED double(*all)[2] = NULL; /* [rank]: its host and its bytes */
    TRY_TOGETHER(team, ALLOCATE(all, team->size));
    all[team->rank][0] = host_number();
    all[team->rank][1] = bytes;
    team_reduce(team, ELSTAR_REDUCE_SUM, 2 * (int64_t)team->size, all[0]);
    double host_bytes = 0;
    for (int rank = 0; rank < team->size; rank++)
        host_bytes += all[rank][0] == all[team->rank][0] ? all[rank][1] : 0;
    return team_agree(team, check_limits(bytes, host_bytes));
}
