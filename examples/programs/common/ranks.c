/* The ranks that run the program together. */
#include "common/ranks.h"

#include "common/program.h"

static elstar_team *team;
static elstar_team_info info = {.size = sizeof info, .rank_count = 1};

void ranks_join(void)
{
    check(elstar_team_create(&team));
    check(elstar_team_describe(team, &info));
    if (info.rank > 0 && !freopen("/dev/null", "w", stdout))
        fail("cannot open /dev/null");
}

elstar_team *ranks_team(void)
{
    return team;
}

int ranks_count(void)
{
    return info.rank_count;
}

bool ranks_is_first(void)
{
    return info.rank == 0;
}

void ranks_reduce(elstar_reduction reduction, int64_t count, double *values)
{
    if (info.rank_count > 1)
        check(elstar_team_reduce(team, reduction, count, values));
}

double ranks_sum(double own)
{
    ranks_reduce(ELSTAR_REDUCE_SUM, 1, &own);
    return own;
}

double ranks_max(double own)
{
    ranks_reduce(ELSTAR_REDUCE_MAX, 1, &own);
    return own;
}

int64_t ranks_total(int64_t own)
{
    return (int64_t)ranks_sum((double)own);
}

bool ranks_any(bool own)
{
    return ranks_max(own) > 0;
}
