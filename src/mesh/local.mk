EXTRA_DIST += meshes/elbow.geo meshes/elbow.msh
