/* Output for ParaView: VTK's XML format 2.2, with Lagrange cells and data in base64. */
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "mesh/space.h"

typedef struct output {
    const elstar_mesh *mesh;
    const numbering *points; /* equally spaced, as VTK assumes */
    int field_count;
    const elstar_output_field *fields;
} output;

/* The slots of a cell's entities in VTK's order: vertices, edges, faces, interior. The nodes inside
 * each have the same order as here. */
static const int VTK_SLOTS[3][MAX_SLOTS] = {
    {0, 2, 1}, {0, 2, 8, 6, 1, 5, 7, 3, 4}, {0,  2,  8, 6,  18, 20, 26, 24, 1,  5,  7, 3,  19, 23,
                                             25, 21, 9, 11, 17, 15, 12, 14, 10, 16, 4, 22, 13}};
static const uint8_t VTK_CELL_TYPES[3] = {68, 70, 72};

/* A DataArray element that is being written. */
typedef struct encoder {
    FILE *stream;
    size_t used;
    unsigned char bytes[3 * 1024];
} encoder;

static void encoder_flush(encoder *self)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char text[sizeof self->bytes / 3 * 4];
    size_t length = 0;
    for (size_t i = 0; i < self->used; i += 3) {
        uint32_t bits = 0;
        for (size_t k = i; k < i + 3; k++)
            bits = bits << 8 | (k < self->used ? self->bytes[k] : 0U);
        for (size_t k = 0; k < 4; k++)
            text[length++] = (char)(i + k <= self->used ? digits[bits >> (18 - 6 * k) & 63] : '=');
    }
    fwrite(text, 1, length, self->stream);
    self->used = 0;
}

static void encoder_add(encoder *self, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        const size_t piece = MIN(bytes - done, sizeof self->bytes - self->used);
        memcpy(&self->bytes[self->used], (const char *)data + done, piece);
        self->used += piece;
        done += piece;
        if (self->used == sizeof self->bytes)
            encoder_flush(self);
    }
}

static void begin_array(encoder *self, const char *type, const char *name, int components,
                        int64_t bytes)
{
    fprintf(self->stream, "<DataArray type=\"%s\" Name=\"", type);
    for (const char *c = name; *c; c++)
        if (strchr("&<>\"'", *c))
            fprintf(self->stream, "&#%d;", *c);
        else
            fputc(*c, self->stream);
    fprintf(self->stream, "\" NumberOfComponents=\"%d\" format=\"binary\">\n", components);
    encoder_add(self, &bytes, sizeof bytes);
}

static void end_array(encoder *self)
{
    encoder_flush(self);
    fputs("\n</DataArray>\n", self->stream);
}

/* Writes values[point][components], with zeros up to `padded` components. */
static void write_point_array(encoder *array, const char *name, int64_t count, int components,
                              int padded, const double *values)
{
    static const double zeros[3] = {0};
    begin_array(array, "Float64", name, padded, count * padded * (int64_t)sizeof *values);
    for (int64_t point = 0; point < count; point++) {
        encoder_add(array, &values[point * components], (size_t)components * sizeof *values);
        encoder_add(array, zeros, (size_t)(padded - components) * sizeof *values);
    }
    end_array(array);
}

static elstar_status write_points(const output *self, encoder *array)
{
    const int64_t count = self->points->node_count;
    SCOPED double *coordinates = NULL;
    TRY(ALLOCATE(coordinates, count * self->mesh->dimension));
    TRY(numbering_coordinates(self->points, self->mesh, ELSTAR_UNIFORM, coordinates));
    write_point_array(array, "Points", count, self->mesh->dimension, 3, coordinates);
    return ELSTAR_OK;
}

static elstar_status write_cells(const output *self, encoder *array)
{
    const numbering *points = self->points;
    const int64_t cell_count = self->mesh->cell_count, per_cell = points->nodes_per_cell;
    SCOPED int *order = NULL;
    TRY(ALLOCATE(order, per_cell));
    for (int i = 0, count = 0; i < points->topology->slot_count; i++)
        for (int node = 0; node < per_cell; node++)
            if (points->places[node].slot == VTK_SLOTS[self->mesh->dimension - 1][i])
                order[count++] = node;

    begin_array(array, "Int64", "connectivity", 1, cell_count * per_cell * 8);
    for (int64_t cell = 0; cell < cell_count; cell++)
        for (int n = 0; n < per_cell; n++)
            encoder_add(array, &(int64_t){numbering_node(points, cell, order[n])}, 8);
    end_array(array);
    begin_array(array, "Int64", "offsets", 1, cell_count * 8);
    for (int64_t cell = 0; cell < cell_count; cell++)
        encoder_add(array, &(int64_t){(cell + 1) * per_cell}, 8);
    end_array(array);
    begin_array(array, "UInt8", "types", 1, cell_count);
    for (int64_t cell = 0; cell < cell_count; cell++)
        encoder_add(array, &VTK_CELL_TYPES[self->mesh->dimension - 1], 1);
    end_array(array);
    return ELSTAR_OK;
}

/* Fills samples[point][component]. */
static elstar_status sample_field(const output *self, const elstar_output_field *field,
                                  double *samples)
{
    const elstar_space *space = field->space;
    const numbering *nodes = space->numbering, *points = self->points;
    SCOPED double *values = NULL, *work = NULL;
    TRY(ALLOCATE(values, nodes->node_count * space->components));
    TRY(elstar_vector_read(field->vector, nodes->node_count * space->components, values));
    TRY(ALLOCATE(work, 2 * (int64_t)points->nodes_per_cell));
    interpolation matrix;
    TRY(interpolation_between_rules(ELSTAR_GAUSS_LOBATTO, nodes->degree + 1, ELSTAR_UNIFORM,
                                    points->degree + 1, &matrix));
    const interpolation *const matrices[3] = {&matrix, &matrix, &matrix};

    for (int64_t cell = 0; cell < self->mesh->cell_count; cell++)
        for (int c = 0; c < space->components; c++) {
            for (int n = 0; n < nodes->nodes_per_cell; n++)
                work[n] = values[space_entry(space, numbering_node(nodes, cell, n), c)];
            const double *result = cell_interpolate(self->mesh->dimension, 1, matrices, work,
                                                    work + points->nodes_per_cell);
            for (int n = 0; n < points->nodes_per_cell; n++)
                samples[numbering_node(points, cell, n) * space->components + c] = result[n];
        }
    return ELSTAR_OK;
}

static elstar_status write_field(const output *self, const elstar_output_field *field,
                                 encoder *array)
{
    const int components = field->space->components;
    SCOPED double *samples = NULL;
    TRY(ALLOCATE(samples, self->points->node_count * components));
    TRY(sample_field(self, field, samples));
    /* ParaView takes only three components for a vector. */
    const int padded = components == 2 && self->mesh->dimension == 2 ? 3 : components;
    write_point_array(array, field->name, self->points->node_count, components, padded, samples);
    return ELSTAR_OK;
}

static elstar_status write_document(FILE *stream, void *data)
{
    const output *self = data;
    encoder array = {.stream = stream};
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"UnstructuredGrid\" version=\"2.2\" byte_order=\"%s\" "
            "header_type=\"UInt64\">\n<UnstructuredGrid>\n"
            "<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64 "\">\n<Points>\n",
            __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "BigEndian" : "LittleEndian",
            self->points->node_count, self->mesh->cell_count);
    TRY(write_points(self, &array));
    fputs("</Points>\n<Cells>\n", stream);
    TRY(write_cells(self, &array));
    fputs("</Cells>\n<PointData>\n", stream);
    for (int f = 0; f < self->field_count; f++)
        TRY(write_field(self, &self->fields[f], &array));
    fputs("</PointData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n", stream);
    return ELSTAR_OK;
}

static elstar_status check_field(const elstar_mesh *mesh, const elstar_output_field *fields, int f)
{
    const elstar_output_field *field = &fields[f];
    REQUIRE(field->name && *field->name && field->space && field->vector,
            "output field %d needs a name, a space and a vector", f);
    for (const char *c = field->name; *c; c++)
        REQUIRE((unsigned char)*c >= ' ', "the name of output field %d has a control character", f);
    for (int earlier = 0; earlier < f; earlier++)
        REQUIRE(strcmp(fields[earlier].name, field->name) != 0,
                "two output fields are called \"%s\"", field->name);
    REQUIRE(field->space->domain->mesh == mesh, "output field \"%s\" is on another mesh",
            field->name);
    return ELSTAR_OK;
}

elstar_status elstar_mesh_write_vtu(const elstar_mesh *mesh, const char *path, int field_count,
                                    const elstar_output_field *const *fields)
{
    REQUIRE_GIVEN(mesh);
    REQUIRE_GIVEN(path);
    REQUIRE(field_count == 0 || (field_count > 0 && fields),
            "%s: `field_count` is %d, which needs to be that of `fields`", __func__, field_count);
    SCOPED elstar_output_field *given = NULL;
    TRY(ALLOCATE(given, field_count));
    int degree = mesh->order;
    for (int f = 0; f < field_count; f++) {
        TRY(OPTIONS_READ(given[f], fields[f]));
        TRY(check_field(mesh, given, f));
        degree = MAX(degree, given[f].space->numbering->degree);
    }
    SCOPED_OBJECT numbering *points = NULL;
    TRY(numbering_create_without_periodicity(mesh, degree, &points));
    return file_write(path, write_document, &(output){mesh, points, field_count, given});
}
