/* A C++ program on the installed headers: the nodes in the unit cube have the mean 1/2. */
#include <elstar.h>
#include <elstar/cuda.h>

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <vector>

static void check(elstar_status status)
{
    if (status != ELSTAR_OK)
        throw std::runtime_error(elstar_error_message());
}

template <typename T>
static T sized()
{
    T value{};
    value.size = sizeof value;
    return value;
}

int main()
{
    auto box = sized<elstar_box_options>();
    box.dimension = 3;
    box.cells[0] = box.cells[1] = box.cells[2] = 2;
    auto polynomials = sized<elstar_space_options>();
    polynomials.degree = polynomials.components = 3;
    auto info = sized<elstar_space_info>();

    elstar_runtime *runtime;
    elstar_mesh *mesh;
    elstar_space *space;
    elstar_vector *x;
    check(elstar_runtime_create(nullptr, &runtime));
    check(elstar_mesh_create_box(&box, &mesh));
    check(elstar_space_create(runtime, mesh, &polynomials, &space));
    check(elstar_space_describe(space, &info));

    std::vector<double> coordinates(static_cast<size_t>(info.length));
    double sum;
    check(elstar_space_coordinates(space, coordinates.data()));
    check(elstar_vector_borrow(info.layout, coordinates.data(), &x));
    check(elstar_vector_sum(x, &sum));
    check(elstar_vector_give_back(x));
    elstar_space_destroy(space);
    elstar_mesh_destroy(mesh);
    elstar_runtime_destroy(runtime);

    const double mean = sum / (3 * 7 * 7 * 7);
    std::printf("Elstar %s from C++: the mean coordinate is %g\n", elstar_version(), mean);
    return std::fabs(mean - 0.5) < 1e-12 ? 0 : 1;
}
