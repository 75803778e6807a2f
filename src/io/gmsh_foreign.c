/* Names a file that is no Gmsh mesh, and says how to make one of it. */
#include <string.h>
#include <strings.h>

#include "io/gmsh_file.h"

typedef struct file_kind {
    const char *name, *advice;
    const char *extensions; /* each between spaces */
    const char *start;      /* the first bytes after any white space */
    const char *words[3];   /* any of which is near the start */
} file_kind;

#define UNPACK(command) "unpack it with `" command "`"
#define BY_GMSH(extension) "convert it with `gmsh FILE" extension " -save -o NEW.msh`"
#define BY_ELSTAR(extension)                                                                       \
    "convert it, with its groups, by `elstar-convert FILE" extension " NEW.msh`, which comes "     \
    "with Elstar's Python package"
#define MESH_IT(extension)                                                                         \
    "mesh it with `gmsh -3 FILE" extension " -o NEW.msh`, or -2 for a surface"
#define EXPORT                                                                                     \
    "export the mesh from its program in Gmsh's format, or as .unv or .bdf for Gmsh to convert"
#define RECODE "convert it with `iconv -f UTF-16 -t UTF-8 FILE > NEW.msh`"

/* clang-format off */
static const file_kind KINDS[] = {
    {"a file compressed by gzip", UNPACK("gunzip < FILE > NEW.msh"), "", "\x1f\x8b", {0}},
    {"a file compressed by bzip2", UNPACK("bunzip2 < FILE > NEW.msh"), "", "BZh", {0}},
    {"a file compressed by xz", UNPACK("unxz < FILE > NEW.msh"), "", "\xfd" "7zXZ", {0}},
    {"a file compressed by zstd", UNPACK("unzstd < FILE > NEW.msh"), "", "\x28\xb5\x2f\xfd", {0}},
    {"a compressed zip archive", UNPACK("unzip FILE"), "", "PK\x03\x04", {0}},
    {"a compressed 7-Zip archive", UNPACK("7z x FILE"), "", "7z\xbc\xaf", {0}},
    {"a tar archive", UNPACK("tar xf FILE"), " .tar ", NULL, {"ustar"}},
    {"text in UTF-16", RECODE, "", "\xff\xfe", {0}},
    {"text in UTF-16", RECODE, "", "\xfe\xff", {0}},
    {"a STEP geometry", MESH_IT(".step"), " .step .stp ", "ISO-10303-21", {0}},
    {"an IGES geometry", MESH_IT(".iges"), " .iges .igs ", NULL, {0}},
    {"an OpenCASCADE geometry", MESH_IT(".brep"), " .brep ", NULL, {"CASCADE Topology"}},
    {"an STL surface", BY_GMSH(".stl"), " .stl ", "solid ", {0}},
    {"a legacy VTK file", BY_GMSH(".vtk"), " .vtk ", "# vtk DataFile", {0}},
    {"a Medit mesh", BY_GMSH(".mesh"), "", "MeshVersionFormatted", {0}},
    {"an I-deas universal file", BY_GMSH(".unv"), " .unv ", NULL, {"  2411\n", "  2411\r"}},
    {"a Nastran file", BY_GMSH(".bdf"), " .bdf .nas ", NULL, {"BEGIN BULK", "\nGRID"}},
    {"an LS-DYNA file", EXPORT, " .k .key ", NULL, {"*KEYWORD"}},
    {"an Abaqus .inp file", BY_ELSTAR(".inp"), " .inp ", NULL, {"*Heading", "*NODE", "*Node"}},
    {"a VTK XML file", BY_ELSTAR(".vtu"), " .vtu ", NULL, {"<VTKFile"}},
    {"an XDMF file", BY_ELSTAR(".xdmf"), " .xdmf .xmf ", NULL, {"<Xdmf"}},
    {"an SU2 mesh", BY_ELSTAR(".su2"), " .su2 ", NULL, {"NDIME="}},
    {"a Netgen mesh", BY_ELSTAR(".vol"), " .vol ", NULL, {"mesh3d\n"}},
    {"an Exodus file", BY_ELSTAR(".exo"), " .exo .e .ex2 .g ", "CDF", {0}},
    {"a MED file", BY_ELSTAR(".med"), " .med ", NULL, {0}},
    {"a CGNS file", BY_GMSH(".cgns") ", if your Gmsh was built with CGNS", " .cgns ", NULL, {0}},
    {"an HDF5 file", EXPORT, " .h5 ", "\x89HDF", {0}},
    {"an MFEM mesh", EXPORT, "", "MFEM ", {0}},
    {"an OpenFOAM file", EXPORT, " .foam ", NULL, {"FoamFile"}},
    {"a Gambit neutral file", EXPORT, " .neu ", NULL, {"GAMBIT NEUTRAL"}},
    {"an Ansys Fluent mesh", EXPORT, " .cas ", "(", {0}},
    {"a Gmsh .geo script, which holds a geometry", MESH_IT(".geo"), " .geo .geo_unrolled ", NULL,
     {"SetFactory", "Point(", "Point ("}},
};
/* clang-format on */

static bool has_extension_of(const file_kind *kind, const char *path)
{
    const char *extension = strrchr(path, '.');
    const size_t length = extension ? strlen(extension) : 0;
    for (const char *at = kind->extensions; length > 0 && (at = strchr(at, '.')); at++)
        if (strncasecmp(at, extension, length) == 0 && at[length] == ' ')
            return true;
    return false;
}

static bool has_contents_of(const file_kind *kind, const scanner *input)
{
    enum { NEAR_BYTES = 4096 };
    const char *start = input->data + strspn(input->data, " \t\r\n");
    bool found = kind->start && strncmp(start, kind->start, strlen(kind->start)) == 0;
    for (int w = 0; w < 3 && kind->words[w]; w++)
        found |= memmem(input->data, (size_t)MIN(input->bytes, NEAR_BYTES), kind->words[w],
                        strlen(kind->words[w])) != NULL;
    return found;
}

/* A name says more than the contents do, since several formats are HDF5 inside. */
static const file_kind *find_kind(const scanner *input)
{
    enum { KIND_COUNT = sizeof KINDS / sizeof *KINDS };
    for (int k = 0; k < KIND_COUNT; k++)
        if (has_extension_of(&KINDS[k], input->path))
            return &KINDS[k];
    for (int k = 0; k < KIND_COUNT; k++)
        if (has_contents_of(&KINDS[k], input))
            return &KINDS[k];
    return NULL;
}

elstar_status gmsh_refuse_foreign(const scanner *input)
{
    if (input->bytes == 0)
        return FAIL_AT(input, 0, "this is no Gmsh mesh: the file is empty");
    const file_kind *kind = find_kind(input);
    if (!kind)
        return FAIL_AT(input, 0, "this is no Gmsh mesh, which begins with $MeshFormat; " EXPORT);
    return FAIL_AT(input, 0, "this is no Gmsh mesh, but %s; %s", kind->name, kind->advice);
}
