// The unit cube as one cell, periodic in all directions.
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
Transfinite Curve{:} = 2;
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{1};
Periodic Surface{2} = {1} Translate {1, 0, 0};
Periodic Surface{3} = {4} Translate {0, -1, 0};
Periodic Surface{6} = {5} Translate {0, 0, 1};
Physical Volume(1) = {1};
