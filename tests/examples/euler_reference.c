/* elstar-euler against the values in the test suite of Trixi.jl (commit 37ff4ac, MIT licence).
 * Cases are named like "matches_trixi case2 batches7 cuda", for ELSTAR_TEST_FILTER. */
#include "examples/programs.h"

#include <stdio.h>

typedef struct reference {
    const char *flags;
    int steps;
    double density, energy; /* l2 errors */
    double tolerance;       /* relative, or absolute where they are 0 */
} reference;

#define RANOCHA " --volume-flux ranocha --surface-flux ranocha"
#define CENTRAL " --volume-flux central --surface-flux llf"

static const reference references[] = {
    {"--box 32x32 --domain -2:2 --degree 3 --state blast --cfl 1 --final-time 0.4" RANOCHA, 37,
     0.061751715597716854, 0.225871559730513, 1e-9},
    {"--box 8x8x8 --domain -2:2 --degree 3 --state blast --cfl 1.3 --final-time 0.4" RANOCHA, 11,
     0.02526341317987378, 0.0913477018048886, 1e-9},
    {"--box 4x4x4 --domain 0:2 --degree 3 --state manufactured --cfl 0.6 --final-time 5" CENTRAL,
     317, 0.010385936842223388, 0.015066870974164096, 1e-9},
    {"--box 8x8x8 --domain -3.141592653589793:3.141592653589793 --degree 3 --state taylor-green "
     "--cfl 1.4 --final-time 0.5 --volume-flux ranocha --surface-flux llf",
     58, 0.00034949871748737876, 0.015796137903453026, 1e-9},
    /* Trixi.jl sizes its steps on curved cells by another rule. */
    {"--box 4x4x4 --warp --gamma 5/3 --degree 5 --state blast --cfl 1 --final-time 0.25" RANOCHA,
     17, 0.011367083018614027, 0.02912659127566544, 1e-3},
    {"--box 4x4x4 --warp --degree 3 --state constant --cfl 1.3 --final-time 1" CENTRAL, 487, 0, 0,
     1e-12},
    {"--box 8x8x8 --domain -2:2 --degree 3 --state blast --cfl 1.4 --final-time 0.4 "
     "--shock-capturing" RANOCHA,
     10, 0.02570137197844877, 0.09261669328795467, 1e-9},
};

typedef struct variant {
    const reference *expected;
    int batches;
    int fewest, most; /* ranks */
    const char *devices;
} variant;

static void matches_trixi(void **state)
{
    const variant *chosen = *state;
    const reference *expected = chosen->expected;
    const json *result = euler("%s --batches %d %s", expected->flags, chosen->batches,
                               devices_flag(chosen->devices));
    const double density = json_number(result, "l2.0");
    const double energy = json_number(result, json_has(result, "l2.4") ? "l2.4" : "l2.3");
    printf("# l2 of density %.17g, of energy %.17g\n", density, energy);
    assert_near(json_number(result, "batches"), chosen->batches, 0);
    assert_near(json_number(result, "steps"), expected->steps, 0);
    const bool relative = expected->density > 0;
    assert_near(density, expected->density,
                expected->tolerance * (relative ? expected->density : 1));
    assert_near(energy, expected->energy, expected->tolerance * (relative ? expected->energy : 1));
}

static void ranks_agree_with_one(void **state)
{
    const variant *chosen = *state;
    const char *flags =
        test_format("%s %s", chosen->expected->flags, devices_flag(chosen->devices));
    use_ranks(1);
    const json *alone = euler("%s", flags);
    for (int ranks = chosen->fewest; ranks <= chosen->most; ranks++) {
        use_ranks(ranks);
        const json *result = euler("%s", flags);
        assert_near(json_number(result, "ranks"), ranks, 0);
        assert_agree(result, alone, "cells dofs steps time measure", 1e-12);
        if (chosen->expected->density > 0)
            assert_agree(result, alone, "l2.0 l2.1 l2.2 l2.3 l1.0 linf.0", 1e-10);
        else
            assert_near(json_number(result, "l2.0"), 0, chosen->expected->tolerance);
    }
}

int main(void)
{
    static const char *const devices[] = {"cpu", "cuda"};
    static const int batches[] = {1, 7};
    for (int d = 0; d < COUNT(devices); d++) {
        for (int i = 0; i < COUNT(references); i++) {
            for (int b = 0; b < COUNT(batches); b++) {
                const variant chosen = {&references[i], batches[b], 1, 1, devices[d]};
                test_add(matches_trixi, &chosen, sizeof chosen, "matches_trixi case%d batches%d %s",
                         i + 1, batches[b], devices[d]);
            }
            variant shared = {&references[i], 0, 2, d == 0 ? 4 : 2, devices[d]};
            /* Ranks that outnumber the cores take long over many steps. */
            if (d == 0 && !test_all_requested())
                shared.fewest = shared.most = references[i].steps > 100 ? 2 : 3 + i % 2;
            test_add(ranks_agree_with_one, &shared, sizeof shared, "ranks_agree_with_one case%d %s",
                     i + 1, devices[d]);
        }
    }
    return test_run();
}
