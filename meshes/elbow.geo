// A pipe of radius 1/2 that turns through a right angle, on a centre line of radius 3/2.
// Make elbow.msh with: gmsh -3 elbow.geo
radius = 0.5;
bend = 1.5;
size = 0.24;

Point(1) = {bend, 0, 0, size};
Point(2) = {bend + radius, 0, 0, size};
Point(3) = {bend, 0, radius, size};
Point(4) = {bend - radius, 0, 0, size};
Point(5) = {bend, 0, -radius, size};
Circle(1) = {2, 1, 3};
Circle(2) = {3, 1, 4};
Circle(3) = {4, 1, 5};
Circle(4) = {5, 1, 2};
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Recombine Surface{1};

swept[] = Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Surface{1}; Layers{7}; Recombine; };

Physical Surface("inlet", 1) = {1};
Physical Surface("outlet", 2) = {swept[0]};
Physical Surface("wall", 3) = {swept[{2:5}]};
Physical Volume("pipe", 4) = {swept[1]};

Mesh.ElementOrder = 2;
Mesh.MshFileVersion = 4.1;
