/* VTK's XML format 2.2, with Lagrange cells and data in base64. */
#include "io/vtk.h"

#include <inttypes.h>
#include <string.h>

#include "io/node_order.h"

static const uint8_t VTK_CELL_TYPES[CELL_KINDS] = {
    [CELL_LINE] = 68,        [CELL_TRIANGLE] = 69,   [CELL_QUADRILATERAL] = 70,
    [CELL_TETRAHEDRON] = 71, [CELL_HEXAHEDRON] = 72, [CELL_PRISM] = 73};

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

static const cell_shape *shape_of(const vtk_grid *grid, int64_t cell)
{
    return grid->points ? mesh_shape(grid->points->topology->mesh, cell)
                        : cell_shape_of(ELSTAR_TENSOR, grid->dimension);
}

static int64_t node_count(const vtk_grid *grid, int64_t cell)
{
    return grid->points ? grid->points->node_counts[shape_of(grid, cell)->family]
                        : integer_power(grid->degree + 1, grid->dimension);
}

static int64_t point_count(const vtk_grid *grid)
{
    return grid->points ? grid->points->node_count : grid->cell_count * node_count(grid, 0);
}

static elstar_status write_point_array(const vtk_grid *grid, int number, encoder *array)
{
    static const double zeros[3] = {0};
    const vtk_array own =
        number == VTK_POINTS ? (vtk_array){"Points", grid->axes} : grid->arrays[number];
    const int64_t count = point_count(grid);
    SCOPED double *samples = NULL;
    TRY(ALLOCATE(samples, count * own.components));
    TRY(grid->sample(grid->data, number, samples));
    /* ParaView takes only three components for a vector. */
    const bool is_vector = number == VTK_POINTS || (own.components == 2 && grid->axes == 2);
    const int padded = is_vector ? 3 : own.components;
    const double *padding = number == VTK_POINTS && grid->place ? grid->place + grid->axes : zeros;
    begin_array(array, "Float64", own.name, padded, count * padded * (int64_t)sizeof *samples);
    for (int64_t point = 0; point < count; point++) {
        encoder_add(array, &samples[point * own.components],
                    (size_t)own.components * sizeof *samples);
        encoder_add(array, padding, (size_t)(padded - own.components) * sizeof *samples);
    }
    end_array(array);
    return ELSTAR_OK;
}

static elstar_status write_cells(const vtk_grid *grid, encoder *array)
{
    const int64_t cell_count = grid->cell_count;
    const int most = integer_power(grid->degree + 1, grid->dimension);
    SCOPED int *orders = NULL; /* [family][node] */
    TRY(ALLOCATE(orders, SHAPE_COUNT * most));
    for (int family = 0; family < SHAPE_COUNT; family++) {
        const cell_shape *shape = cell_shape_of((elstar_shape)family, grid->dimension);
        if (shape)
            node_order_of_vtk(shape, grid->degree, &orders[family * most]);
    }
    int64_t total = 0;
    for (int64_t cell = 0; cell < cell_count; cell++)
        total += node_count(grid, cell);

    begin_array(array, "Int64", "connectivity", 1, total * 8);
    for (int64_t cell = 0; cell < cell_count; cell++) {
        const int *order = &orders[(int)shape_of(grid, cell)->family * most];
        for (int64_t n = 0, count = node_count(grid, cell); n < count; n++) {
            const int64_t point = grid->points ? numbering_node(grid->points, cell, order[n])
                                               : cell * count + order[n];
            encoder_add(array, &point, 8);
        }
    }
    end_array(array);
    begin_array(array, "Int64", "offsets", 1, cell_count * 8);
    for (int64_t cell = 0, end = 0; cell < cell_count; cell++) {
        end += node_count(grid, cell);
        encoder_add(array, &end, 8);
    }
    end_array(array);
    begin_array(array, "UInt8", "types", 1, cell_count);
    for (int64_t cell = 0; cell < cell_count; cell++)
        encoder_add(array, &VTK_CELL_TYPES[shape_of(grid, cell)->kind], 1);
    end_array(array);
    return ELSTAR_OK;
}

static elstar_status write_piece(FILE *stream, const vtk_grid *grid)
{
    encoder array = {.stream = stream};
    fprintf(stream,
            "<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64 "\">\n<Points>\n",
            point_count(grid), grid->cell_count);
    TRY(write_point_array(grid, VTK_POINTS, &array));
    fputs("</Points>\n<Cells>\n", stream);
    TRY(write_cells(grid, &array));
    fputs("</Cells>\n<PointData>\n", stream);
    for (int f = 0; f < grid->array_count; f++)
        TRY(write_point_array(grid, f, &array));
    fputs("</PointData>\n</Piece>\n", stream);
    return ELSTAR_OK;
}

static elstar_status write_document(FILE *stream, void *data)
{
    const vtk_grid *grid = data;
    if (team_rank(grid->team) == 0)
        fprintf(stream,
                "<?xml version=\"1.0\"?>\n"
                "<VTKFile type=\"UnstructuredGrid\" version=\"2.2\" byte_order=\"%s\" "
                "header_type=\"UInt64\">\n<UnstructuredGrid>\n",
                __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "BigEndian" : "LittleEndian");
    if (grid->cell_count > 0)
        TRY(write_piece(stream, grid));
    if (team_rank(grid->team) == team_size(grid->team) - 1)
        fputs("</UnstructuredGrid>\n</VTKFile>\n", stream);
    return ELSTAR_OK;
}

elstar_status vtk_write(const char *path, const vtk_grid *grid)
{
    for (int f = 0; f < grid->array_count; f++) {
        const char *name = grid->arrays[f].name;
        REQUIRE(*name, "output field %d needs a name", f);
        for (const char *c = name; *c; c++)
            REQUIRE((unsigned char)*c >= ' ', "the name of output field %d has a control character",
                    f);
        for (int earlier = 0; earlier < f; earlier++)
            REQUIRE(strcmp(grid->arrays[earlier].name, name) != 0,
                    "two output fields are called \"%s\"", name);
    }
    return team_write_text(grid->team, path, write_document, (void *)grid);
}
