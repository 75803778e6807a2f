// A quarter of a ring, of radii 1 to 3, with hexahedra and prisms up to z = 1, and tetrahedra on the prisms.
// gmsh -3 bend.geo -o bend.msh; gmsh -3 bend.geo -o bend.inp; both with Gmsh 4.15.
Point(1) = {0, 0, 0};
For r In {1:3}
  Point(2 * r) = {r, 0, 0};
  Point(2 * r + 1) = {0, r, 0};
  Circle(r) = {2 * r, 1, 2 * r + 1};
EndFor
Line(4) = {2, 4}; Line(5) = {4, 6}; Line(6) = {3, 5}; Line(7) = {5, 7};
Curve Loop(1) = {4, 2, -6, -1}; Plane Surface(1) = {1};
Curve Loop(2) = {5, 3, -7, -2}; Plane Surface(2) = {2};
Transfinite Curve{1:3} = 3;
Transfinite Curve{4:7} = 2;
Transfinite Surface{1, 2};
Recombine Surface{1};
core[] = Extrude{0, 0, 1}{Surface{1}; Layers{1}; Recombine;};
rim[] = Extrude{0, 0, 1}{Surface{2}; Layers{1}; Recombine;};
cap[] = Extrude{0, 0, 1}{Surface{rim[0]}; Layers{1};};

Physical Volume("core", 10) = {core[1]};
Physical Volume("rim", 20) = {rim[1], cap[1]};
Physical Surface("inner", 1) = {core[5]};
Physical Surface("outer", 2) = {rim[3], cap[3]};
Physical Surface("top", 3) = {core[0], cap[0]};
Physical Surface("bottom", 4) = {1, 2};
Physical Surface("cuts", 5) = {core[2], core[4], rim[2], rim[4], cap[2], cap[4]};
Mesh.ElementOrder = 2;
Mesh.SecondOrderIncomplete = 1;
