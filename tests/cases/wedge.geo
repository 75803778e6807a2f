// A sixth of a hexagonal prism, cyclic about its edge on the z axis. gmsh -3
Point(1) = {0, 0, 0}; Point(2) = {1, -1 / Sqrt(3), 0}; Point(3) = {1, 1 / Sqrt(3), 0};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 1};
Curve Loop(1) = {1 : 3}; Plane Surface(1) = {1};
e[] = Extrude {0, 0, 1} { Surface{1}; };
Periodic Surface{e[4]} = {e[2]} Rotate {{0, 0, 1}, {0, 0, 0}, Pi / 3};
Physical Surface("bottom") = {1}; Physical Surface("outer") = {e[3]};
Physical Surface("cuts") = {e[2], e[4]}; Physical Volume("wedge") = {e[1]};
Mesh.MeshSizeMin = 0.6; Mesh.MeshSizeMax = 0.6; Mesh.MeshSizeFromPoints = 0;
