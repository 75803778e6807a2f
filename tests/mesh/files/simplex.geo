// One affine cell: a triangle, a tetrahedron or a prism, by its number of corners.
DefineConstant[corners = 3];
Point(1) = {0, 0, 0};
Point(2) = {2, 0.5, 0};
Point(3) = {0.25, 1, 0};
Line(1) = {1, 2};
Line(2) = {2, 3};
Line(3) = {3, 1};
Curve Loop(1) = {1 : 3};
Plane Surface(1) = {1};
If (corners == 3)
    Physical Surface(1) = {1};
ElseIf (corners == 4)
    Point(4) = {0.5, 0.25, 3};
    For i In {1 : 3}
        Line(3 + i) = {i, 4};
    EndFor
    For i In {1 : 3}
        Curve Loop(1 + i) = {i, 4 + i % 3, -(3 + i)};
        Plane Surface(1 + i) = {1 + i};
    EndFor
    Surface Loop(1) = {1 : 4};
    Volume(1) = {1};
    Physical Volume(1) = {1};
Else
    Extrude {0.5, 0.25, 3} { Surface{1}; Layers{1}; Recombine; }
    Physical Volume(1) = {1};
EndIf
Transfinite Curve{:} = 2;
Transfinite Surface{1 : (corners == 4 ? 4 : 1)};
Mesh.SecondOrderLinear = 1;
Mesh.MeshSizeMin = 100;
