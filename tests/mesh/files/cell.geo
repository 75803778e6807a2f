// One cell: the image of the unit square or cube under (x, y, z) -> (x + xy/2, y + xy/4, z + xz/2).
DefineConstant[dimension = 3];
For k In {0 : dimension - 2}
    Point(4 * k + 1) = {0, 0, k};
    Point(4 * k + 2) = {1, 0, 1.5 * k};
    Point(4 * k + 3) = {1.5, 1.25, 1.5 * k};
    Point(4 * k + 4) = {0, 1, k};
    For i In {1 : 4}
        Line(4 * k + i) = {4 * k + i, 4 * k + i % 4 + 1};
    EndFor
    Curve Loop(k + 1) = {4 * k + 1 : 4 * k + 4};
    Surface(k + 1) = {k + 1};
EndFor
If (dimension == 3)
    For i In {1 : 4}
        Line(8 + i) = {i, i + 4};
    EndFor
    For i In {1 : 4}
        Curve Loop(2 + i) = {i, 9 + i % 4, -(4 + i), -(8 + i)};
        Surface(2 + i) = {2 + i};
    EndFor
    Surface Loop(1) = {1 : 6};
    Volume(1) = {1};
    Transfinite Volume{1};
    Physical Volume(1) = {1};
Else
    Physical Surface(1) = {1};
EndIf
Transfinite Curve{:} = 2;
Transfinite Surface{:};
Recombine Surface{:};
Mesh.SecondOrderLinear = 1;
