"""Heats a part whose conductivity grows with the temperature: python heat.py MESH COLD-GROUP."""

import sys

import elstar

SOURCE = """
void heat(double u, const double grad_u[3], double power, double test_u[1], double test_grad_u[3])
{
    for (int a = 0; a < 3; a++)
        test_grad_u[a] = (1 + u * u) * grad_u[a];
    test_u[0] = -power;
}"""
mesh = elstar.Mesh.read(sys.argv[1])
form = elstar.Form(elstar.Space(mesh, degree=2), SOURCE)
form.add("heat")
form.set(power=10)
form.fix(sys.argv[2], 0)
mesh.write("heat.vtu", temperature=form.solve())
