// The unit cube in tetrahedra, with groups of every dimension.
Point(1) = {0, 0, 0, 0.8};
Extrude {1, 0, 0} { Point{1}; }
Extrude {0, 1, 0} { Curve{1}; }
Extrude {0, 0, 1} { Surface{5}; }
Transfinite Curve{1} = 4;
Point(100) = {2, 2, 2};
Physical Volume("solid", 1) = {1};
Physical Surface("bottom", 1) = {5};
Physical Curve("hinge", 1) = {1};
Physical Curve("both", 2) = {1, 2};
Physical Point("pin", 1) = {2};
Physical Point(3) = {1, 2};
Physical Point("away", 4) = {100};
