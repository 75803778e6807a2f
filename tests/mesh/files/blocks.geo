// [0, 3] x [0, 1] x [0, 1] in 4 x 1 x 2 cells, cut at x = 1, and periodic in y.
Point(1) = {0, 0, 0};
Point(2) = {0, 1, 0};
Line(1) = {1, 2};
inlet[] = Extrude {0, 0, 1} { Curve{1}; };
left[] = Extrude {1, 0, 0} { Surface{inlet[1]}; };
right[] = Extrude {2, 0, 0} { Surface{left[0]}; };
Transfinite Curve{:} = 3;
For x In {0 : 3}
    Transfinite Curve{Curve In BoundingBox{x - 0.1, -1, -0.1, x + 0.1, 2, 0.1}} = 2;
    Transfinite Curve{Curve In BoundingBox{x - 0.1, -1, 0.9, x + 0.1, 2, 1.1}} = 2;
EndFor
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};
Periodic Surface{left[3]} = {left[5]} Translate {0, 1, 0};
Periodic Surface{right[3]} = {right[5]} Translate {0, 1, 0};

Physical Surface("cold inlet", 1) = {inlet[1]};
Physical Surface("cut", 2) = {left[0]};
Physical Surface(7) = {right[0]};
Physical Surface("periodic", 8) = {left[{3, 5}], right[{3, 5}]};
Physical Volume("left", 1) = {left[1]};
Physical Volume("right", 2) = {right[1]};
Physical Volume("all", 3) = {left[1], right[1]};
