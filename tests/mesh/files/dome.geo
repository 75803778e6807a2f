// The upper half of the unit sphere, in triangles and quadrilaterals.
Point(5) = {0, 0, 1};
Point(6) = {0, 0, 0};
For i In {1 : 4}
    Point(i) = {Cos(i * Pi / 2), Sin(i * Pi / 2), 0};
EndFor
For i In {1 : 4}
    Circle(i) = {i, 6, i % 4 + 1};
    Circle(4 + i) = {i, 6, 5};
EndFor
For i In {1 : 4}
    Curve Loop(i) = {i, 5 + i % 4, -(4 + i)};
    Surface(i) = {i} In Sphere{6};
EndFor
Transfinite Curve{:} = 3;
Recombine Surface{1, 2};
Physical Surface(1) = {1 : 4};
