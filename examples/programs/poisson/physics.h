/* The functions of the forms. Before them come AXES, CONDUCTIVITIES, which is 1 or AXES, the
 * switch HAS_RATE, the LARGEST finite number, and the coefficients' functions of
 * common/formulation.h. On sides, κ ∂u/∂n + transfer u = inflow. */

#define IN_CELL(u)                                                                                 \
    {                                                                                              \
        x[0], x[1], x[2], t, u                                                                     \
    }
#define ON_SIDE(u)                                                                                 \
    {                                                                                              \
        x[0], x[1], x[2], t, u, normal[0], normal[1], normal[2]                                    \
    }

static double conductivity_along(const double *conductivity, const double *at, int axis)
{
    return conductivity_at(conductivity, at, CONDUCTIVITIES > 1 ? axis : 0);
}

void balance(const double x[3], double t, double u, const double grad_u[3], double dt_u,
             const double *capacity, const double *velocity, const double *conductivity,
             const double *reaction, const double *source, double test_u[1], double test_grad_u[3])
{
    const double at[] = IN_CELL(u);
    test_u[0] = capacity_at(capacity, at, 0) * dt_u + reaction_at(reaction, at, 0) * u -
                source_at(source, at, 0);
    for (int a = 0; a < AXES; a++) {
        test_u[0] += velocity_at(velocity, at, a) * grad_u[a];
        test_grad_u[a] = conductivity_along(conductivity, at, a) * grad_u[a];
    }
}

void exchange(const double x[3], const double normal[3], double t, double u, const double *transfer,
              const double *inflow, double test_u[1])
{
    const double at[] = ON_SIDE(u);
    test_u[0] = transfer_at(transfer, at, 0) * u - inflow_at(inflow, at, 0);
}

/* ---- Results --------------------------------------------------------------------------------- */

void measure_and_energy(const double x[3], double t, double u, const double grad_u[3],
                        const double *conductivity, double result[2])
{
    const double at[] = IN_CELL(u);
    result[0] = 1;
    for (int a = 0; a < AXES; a++)
        result[1] += conductivity_along(conductivity, at, a) * grad_u[a] * grad_u[a];
}

double squared_error(const double x[3], double t, double u, const double *exact)
{
    const double at[] = IN_CELL(u);
    const double error = u - exact_at(exact, at, 0);
    return error * error;
}

double advected(const double x[3], const double normal[3], double t, double u,
                const double *velocity)
{
    const double at[] = IN_CELL(u);
    double outward = 0;
    for (int a = 0; a < AXES; a++)
        outward += velocity_at(velocity, at, a) * normal[a];
    return outward * u;
}

/* ---- The survey of the data, whose components are those of poisson/survey.h ------------------ */

static void survey_point(double reaction, double supply, bool is_valid, double *sums)
{
    sums[0] = supply;
    sums[1] = fabs(supply);
    sums[2] = reaction;
    sums[3] = is_valid && reaction >= 0 && reaction <= LARGEST && fabs(supply) <= LARGEST ? 0 : 1;
}

void survey_cell(const double x[3], const double *capacity, const double *velocity,
                 const double *conductivity, const double *reaction, const double *source,
                 double test_u[6])
{
    const double t = 0;
    const double at[] = IN_CELL(0);
    const double m = HAS_RATE ? capacity_at(capacity, at, 0) : 1;
    bool is_valid = m > 0 && m <= LARGEST;
    for (int a = 0; a < AXES; a++) {
        const double k = conductivity_along(conductivity, at, a);
        is_valid =
            is_valid && k > 0 && k <= LARGEST && fabs(velocity_at(velocity, at, a)) <= LARGEST;
        test_u[4] += k;
    }
    test_u[5] = 1;
    survey_point(reaction_at(reaction, at, 0), source_at(source, at, 0), is_valid, test_u);
}

void survey_side(const double x[3], const double normal[3], const double *transfer,
                 const double *inflow, double test_u[6])
{
    const double t = 0;
    const double at[] = ON_SIDE(0);
    survey_point(transfer_at(transfer, at, 0), inflow_at(inflow, at, 0), true, test_u);
}

/* The loads of a unit source, of u = 1, and of the supply's size. */
void weigh_cell(const double x[3], const double *reaction, const double *source, double test_u[3])
{
    const double t = 0;
    const double at[] = IN_CELL(0);
    test_u[0] = 1;
    test_u[1] = reaction_at(reaction, at, 0);
    test_u[2] = fabs(source_at(source, at, 0));
}

void weigh_side(const double x[3], const double normal[3], const double *transfer,
                const double *inflow, double test_u[3])
{
    const double t = 0;
    const double at[] = ON_SIDE(0);
    test_u[1] = transfer_at(transfer, at, 0);
    test_u[2] = fabs(inflow_at(inflow, at, 0));
}
