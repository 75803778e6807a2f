// [0, 2] x [0, 1] x [0, 1]: hexahedra up to x = 1, and tetrahedra beyond, with pyramids between.
// With `round`, the side y = 0 bulges, as an arc of radius sqrt(1/2) along z.
DefineConstant[cells = 1, round = 0];
Point(1) = {0, 0, 0};
Point(2) = {0, 1, 0};
Point(3) = {0, 1, 1};
Point(4) = {0, 0, 1};
Point(5) = {0, 0.5, 0.5};
For i In {1 : 3}
    Line(i) = {i, i + 1};
EndFor
If (round)
    Circle(4) = {4, 5, 1};
Else
    Line(4) = {4, 1};
EndIf
Curve Loop(1) = {1 : 4};
Surface(1) = {1};
Transfinite Curve{:} = cells + 1;
Transfinite Surface{1};
Recombine Surface{1};
left[] = Extrude {1, 0, 0} { Surface{1}; Layers{cells}; Recombine; };
right[] = Extrude {1, 0, 0} { Surface{left[0]}; };
MeshSize{:} = 1 / cells;
Transfinite Curve{Boundary{Surface{right[0], right[{2 : 5}]};}} = cells + 1;
Physical Volume("hexahedra", 1) = {left[1]};
Physical Volume("rest", 2) = {right[1]};
Physical Surface("west", 1) = {1};
Physical Surface("east", 2) = {right[0]};
Physical Surface("cut", 3) = {left[0]};
Physical Curve("edge", 4) = Curve In BoundingBox{-1, 0.9, -0.1, 3, 1.1, 0.1};
