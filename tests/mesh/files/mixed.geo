// Hexahedra in [0, 1]^3, prisms beside them up to x = 2, and tetrahedra on those up to z = 2.
Point(1) = {0, 0, 0, 0.8};
Extrude {1, 0, 0} { Point{1}; }
Extrude {1, 0, 0} { Point{2}; }
left[] = Extrude {0, 1, 0} { Curve{1}; };
right[] = Extrude {0, 1, 0} { Curve{2}; };
Transfinite Curve{:} = 3;
Transfinite Surface{left[1]};
Recombine Surface{left[1]};
hexahedra[] = Extrude {0, 0, 1} { Surface{left[1]}; Layers{1}; Recombine; };
prisms[] = Extrude {0, 0, 1} { Surface{right[1]}; Layers{1}; Recombine; };
tetrahedra[] = Extrude {0, 0, 1} { Surface{prisms[0]}; };
Mesh.Algorithm = 1;
Physical Volume("layer", 1) = {hexahedra[1], prisms[1]};
Physical Volume("tower", 2) = {tetrahedra[1]};
Physical Surface("bottom", 1) = {left[1], right[1]};
Physical Surface("east", 2) = Surface In BoundingBox{1.9, -1, -1, 3, 3, 3};
Physical Surface("cut", 3) = {prisms[0]};
Physical Surface("west", 4) = {Surface In BoundingBox{-1, -1, -1, 0.1, 3, 3},
                               Surface In BoundingBox{0.9, -1, 0.9, 1.1, 3, 3}};
