// The unit cube in 2 x 2 x 2 cells, periodic under a quarter turn about its edge on the z axis.
Point(1) = {0, 0, 0};
x[] = Extrude {1, 0, 0} { Point{1}; };
y[] = Extrude {0, 1, 0} { Curve{x[1]}; };
z[] = Extrude {0, 0, 1} { Surface{y[1]}; };
Transfinite Curve{:} = 3;
Transfinite Surface{:};
Recombine Surface{:};
Transfinite Volume{:};
Periodic Surface{z[5]} = {z[2]} Rotate {{0, 0, 1}, {0, 0, 0}, Pi / 2};
Physical Volume(1) = {z[1]};
