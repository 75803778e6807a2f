/* Every degree, law and precision against the reference. Each case compiles kernels of its own. */
#include "dg/problem.h"

typedef struct variant {
    const char *devices;
    const law_kind *law;
    int dimension, degree;
    elstar_precision precision;
} variant;

/* More cells than a vector has lanes, unless they are large. */
static const lattice *cells_for(const variant *v)
{
    const bool closed = v->law->lacks[BOUNDARY_FLUX];
    if (v->dimension == 2)
        return LATTICE(.dimension = 2, .extent = {3, v->degree < 8 ? 7 : 3},
                       .periodic = {true, closed}, .turned = true);
    const int side = closed || v->degree < 4 ? 3 : 1;
    return LATTICE(.dimension = 3, .extent = {3, v->degree < 8 ? 3 : side, side},
                   .periodic = {true, closed, closed}, .turned = true);
}

static void rate_and_step_agree(void **state)
{
    const variant *v = *state;
    elstar_runtime *runtime = test_runtime(v->devices);
    const problem *p =
        PROBLEM(cells_for(v), *v->law, .degree = v->degree, .precision = v->precision);
    assert_rates_agree(p, runtime);

    /* The floor is near the values, so that the limiter acts in some cells. */
    const double floor = v->law->lacks[POSITIVE] ? 0 : 0.85;
    const double step = v->law->lacks[WAVE_SPEED] ? 0x1p-5 / (v->degree * v->degree) : 0;
    assert_advances(
        scheme_create(p, runtime, 2),
        ADVANCE(.final_time = INFINITY, .max_steps = 1, .cfl = 0.25, .step = step, .floor = floor),
        CLOCK(.time = 0));
}

static void add(const law_kind *law, elstar_precision precision, int dimension, int degree,
                bool on_cpu)
{
    static const char *const devices[] = {"cpu", "cuda"};
    for (int d = !on_cpu; d < COUNT(devices); d++) {
        const variant v = {devices[d], law, dimension, degree, precision};
        test_add(rate_and_step_agree, &v, sizeof v, "rate_and_step_agree/%s/%s/%dd/degree-%02d/%s",
                 law->name, precision == ELSTAR_SINGLE ? "single" : "double", dimension, degree,
                 devices[d]);
    }
}

/* Sets of degrees. */
#define ONLY(degree) (1U << (degree))
#define EVERY 0xfffeU

int main(void)
{
    static const struct {
        const law_kind *law;
        elstar_precision precision;
        unsigned sample[2], all; /* the sample in 2-D and in 3-D */
    } sweeps[] = {
        {&FULL_LAW, ELSTAR_DOUBLE, {ONLY(1) | ONLY(3) | ONLY(15), ONLY(2) | ONLY(3)}, EVERY},
        {&SMOOTH_LAW, ELSTAR_DOUBLE, {ONLY(3), ONLY(1) | ONLY(7) | ONLY(15)}, EVERY},
        {&WIDE_LAW, ELSTAR_DOUBLE, {0, ONLY(10)}, ONLY(2) | ONLY(7) | ONLY(15)},
        {&SHOCK_LAW, ELSTAR_DOUBLE, {ONLY(4), 0}, ONLY(1) | ONLY(4) | ONLY(9)},
        {&TWO_SIDED_LAW, ELSTAR_DOUBLE, {ONLY(6), 0}, ONLY(1) | ONLY(6)},
        {&BARE_LAW, ELSTAR_DOUBLE, {ONLY(3), 0}, ONLY(3) | ONLY(8)},
        {&FULL_LAW, ELSTAR_SINGLE, {ONLY(3), 0}, ONLY(1) | ONLY(3) | ONLY(8)},
        {&SMOOTH_LAW, ELSTAR_SINGLE, {0, ONLY(4)}, ONLY(4) | ONLY(15)},
    };
    for (int i = 0; i < COUNT(sweeps); i++)
        for (int dimension = 2; dimension <= 3; dimension++) {
            const unsigned degrees =
                sweeps[i].sample[dimension - 2] | (test_all_requested() ? sweeps[i].all : 0);
            for (int degree = 1; degree <= 15; degree++)
                if (degrees & ONLY(degree))
                    add(sweeps[i].law, sweeps[i].precision, dimension, degree, true);
        }
    /* A GPU's thread has two nodes of these cells' lines. */
    for (int degree = 5; !test_all_requested() && degree <= 7; degree += 2)
        add(&FULL_LAW, ELSTAR_DOUBLE, 3, degree, false);
    add(&SHOCK_LAW, ELSTAR_SINGLE, 3, 5, false);
    return test_run();
}
