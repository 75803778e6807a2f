/* VTK's XML files of unstructured grids, in a form that meshio reads too.
 *
 * meshio 5.3 takes no version above 1.0, and of several pieces it keeps the cells of the last only.
 * So a file has version 1.0, with that version's order of nodes, and one piece. */
#include "io/vtk.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "io/compression.h"
#include "io/vtk_blocks.h"

/* The file's arrays, in the order of its XML. The fields follow. */
enum { POINTS, CONNECTIVITY, OFFSETS, TYPES, FIRST_FIELD };

/* An offset and the spaces after it, so that the XML has its length before offsets are known. */
enum { OFFSET_WIDTH = 19 };

static const char LIST_SUFFIX[] = ".pvtu";

struct document {
    const vtk_grid *grid;
    elstar_team *team; /* whose cells it holds */
    /* Each is [rank], and the total. */
    int64_t *first_points, *first_entries, *first_cells;
    int64_t *offsets; /* [array], from the beginning of the appended data */
};

static void document_clear(struct document *self)
{
    free(self->first_points);
    free(self->first_entries);
    free(self->first_cells);
    free(self->offsets);
}

#define SCOPED_DOCUMENT __attribute__((cleanup(document_clear)))

/* ---- XML ------------------------------------------------------------------------------------- */

static void print_escaped(FILE *stream, const char *text)
{
    for (const char *c = text; *c; c++)
        if (strchr("&<>\"'", *c))
            fprintf(stream, "&#%d;", *c);
        else
            fputc(*c, stream);
}

static void print_root(FILE *stream, const char *type, bool compressed)
{
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"%s\" version=\"1.0\" byte_order=\"%s\" header_type=\"UInt64\"%s>\n",
            type, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "BigEndian" : "LittleEndian",
            compressed ? " compressor=\"vtkZLibDataCompressor\"" : "");
}

/* Its number in the grid, for an array with a value at each point. */
static int grid_array(int array)
{
    return array == POINTS ? VTK_POINTS : array - FIRST_FIELD;
}

static bool is_at_points(int array)
{
    return array == POINTS || array >= FIRST_FIELD;
}

/* A scalar has no number of components, for which meshio would make it a matrix. */
static void print_attributes(FILE *stream, const vtk_grid *grid, int array)
{
    static const char *const names[] = {"Points", "connectivity", "offsets", "types"};
    const char *type = is_at_points(array) ? "Float64" : array == TYPES ? "UInt8" : "Int64";
    fprintf(stream, " type=\"%s\" Name=\"", type);
    print_escaped(stream,
                  array < FIRST_FIELD ? names[array] : grid->arrays[grid_array(array)].name);
    fputc('"', stream);
    if (is_at_points(array) && vtk_components(grid, grid_array(array)) > 1)
        fprintf(stream, " NumberOfComponents=\"%d\"", vtk_components(grid, grid_array(array)));
}

static void print_arrays(FILE *stream, const struct document *self, const char *element, int first,
                         int count)
{
    fprintf(stream, "<%s>\n", element);
    for (int array = first; array < first + count; array++) {
        fputs("<DataArray", stream);
        print_attributes(stream, self->grid, array);
        const int64_t offset = self->offsets[array];
        fprintf(stream, " format=\"appended\" offset=\"%" PRId64 "\"%*s/>\n", offset,
                OFFSET_WIDTH - snprintf(NULL, 0, "%" PRId64, offset), "");
    }
    fprintf(stream, "</%s>\n", element);
}

static elstar_status print_head(FILE *stream, void *data)
{
    const struct document *self = data;
    const int ranks = team_size(self->team);
    print_root(stream, "UnstructuredGrid", compression_is_available());
    fprintf(stream,
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%" PRId64 "\" NumberOfCells=\"%" PRId64
            "\">\n",
            self->first_points[ranks], self->first_cells[ranks]);
    print_arrays(stream, self, "Points", POINTS, 1);
    print_arrays(stream, self, "Cells", CONNECTIVITY, FIRST_FIELD - CONNECTIVITY);
    print_arrays(stream, self, "PointData", FIRST_FIELD, self->grid->array_count);
    fputs("</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_", stream);
    return ELSTAR_OK;
}

/* ---- One file -------------------------------------------------------------------------------- */

static elstar_status document_allocate(struct document *self)
{
    TRY(ALLOCATE(self->first_points, team_size(self->team) + 1));
    TRY(ALLOCATE(self->first_entries, team_size(self->team) + 1));
    TRY(ALLOCATE(self->first_cells, team_size(self->team) + 1));
    return ALLOCATE(self->offsets, FIRST_FIELD + (int64_t)self->grid->array_count);
}

/* Turns zeros into starts[rank], and the total, from each rank's own count. Returns this rank's. */
static int64_t find_starts(elstar_team *team, int64_t own, int64_t *starts)
{
    starts[team_rank(team) + 1] = own;
    team_reduce_integers(team, ELSTAR_REDUCE_SUM, team_size(team) + 1, starts);
    for (int rank = 0; rank < team_size(team); rank++)
        starts[rank + 1] += starts[rank];
    return starts[team_rank(team)];
}

static void join_ranks(struct document *self, struct vtk_index *index)
{
    const struct vtk_counts own = index->before[index->run_count];
    index->earlier.points = find_starts(self->team, own.points, self->first_points);
    index->earlier.entries = find_starts(self->team, own.entries, self->first_entries);
    index->earlier.pieces = find_starts(self->team, own.pieces, self->first_cells);
}

static struct vtk_items items_of(const struct document *self, const struct vtk_index *index,
                                 int array)
{
    switch (array) {
    case CONNECTIVITY:
        return (struct vtk_items){self->first_entries, 8, vtk_fill_connectivity, index};
    case OFFSETS:
        return (struct vtk_items){self->first_cells, 8, vtk_fill_offsets, index};
    case TYPES:
        return (struct vtk_items){self->first_cells, 1, vtk_fill_types, index};
    default:
        return (struct vtk_items){self->first_points,
                                  8 * (int64_t)vtk_components(self->grid, grid_array(array)),
                                  vtk_fill_samples, index};
    }
}

/* The last array goes first. meshio looks each one up by its offset, from the top of the XML, and
 * then changes that offset. In any other order it could meet a changed one that is equal. */
static elstar_status write_arrays(struct document *self, struct vtk_index *index,
                                  const struct team_file *file, int64_t *place)
{
    const int64_t beginning = *place;
    for (int array = FIRST_FIELD + self->grid->array_count - 1; array >= 0; array--) {
        if (is_at_points(array))
            TRY_TOGETHER(self->team, vtk_index_select(index, grid_array(array)));
        self->offsets[array] = *place - beginning;
        const struct vtk_items items = items_of(self, index, array);
        TRY(vtk_blocks_write(file, &items, place));
    }
    return ELSTAR_OK;
}

static elstar_status write_xml(struct document *self, const struct team_file *file, int64_t end)
{
    static const char tail[] = "\n</AppendedData>\n</VTKFile>\n";
    SCOPED char *head = NULL;
    TRY(text_collect(&head, print_head, self));
    TRY(team_file_write(file, 0, head, (int64_t)strlen(head)));
    return team_file_write(file, end, tail, sizeof tail - 1);
}

/* Writes the cells of `team`, which is the grid's or NULL, and leaves the file to be published. */
static elstar_status write_file(elstar_team *team, const char *path, const vtk_grid *grid,
                                struct team_file *file)
{
    SCOPED_DOCUMENT struct document self = {.grid = grid, .team = team};
    SCOPED_VTK_INDEX struct vtk_index index = {0};
    SCOPED char *head = NULL;
    TRY(team_file_open(team, path, file));
    TRY_TOGETHER(team, vtk_index_create(grid, &index));
    TRY_TOGETHER(team, document_allocate(&self));
    join_ranks(&self, &index);
    TRY_TOGETHER(team, text_collect(&head, print_head, &self));
    int64_t place = (int64_t)strlen(head);
    TRY(write_arrays(&self, &index, file, &place));
    TRY_TOGETHER(team, team_rank(team) == 0 ? write_xml(&self, file, place) : ELSTAR_OK);
    return team_file_close(file);
}

/* ---- A file for each rank, and their list ---------------------------------------------------- */

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static elstar_status name_part(const char *list_path, int rank, char **path)
{
    return text_format(path, "%.*s_part%d.vtu", (int)(strlen(list_path) - strlen(LIST_SUFFIX)),
                       list_path, rank);
}

static void print_list_array(FILE *stream, const vtk_grid *grid, int array)
{
    fputs("<PDataArray", stream);
    print_attributes(stream, grid, array);
    fputs("/>\n", stream);
}

struct list {
    const vtk_grid *grid;
    const char *path;
    const int64_t *first_cells; /* [rank], and the total */
};

static elstar_status print_list(FILE *stream, void *data)
{
    const struct list *self = data;
    print_root(stream, "PUnstructuredGrid", false);
    fputs("<PUnstructuredGrid GhostLevel=\"0\">\n<PPoints>\n", stream);
    print_list_array(stream, self->grid, POINTS);
    fputs("</PPoints>\n<PPointData>\n", stream);
    for (int f = 0; f < self->grid->array_count; f++)
        print_list_array(stream, self->grid, FIRST_FIELD + f);
    fputs("</PPointData>\n", stream);
    for (int rank = 0; rank < team_size(self->grid->team); rank++) {
        if (self->first_cells[rank + 1] == self->first_cells[rank])
            continue;
        SCOPED char *part = NULL;
        TRY(name_part(last_name(self->path), rank, &part));
        fputs("<Piece Source=\"", stream);
        print_escaped(stream, part);
        fputs("\"/>\n", stream);
    }
    fputs("</PUnstructuredGrid>\n</VTKFile>\n", stream);
    return ELSTAR_OK;
}

static elstar_status write_list(struct list *list, struct team_file *file)
{
    SCOPED char *text = NULL;
    TRY(text_collect(&text, print_list, list));
    TRY(team_file_open(NULL, list->path, file));
    TRY(team_file_write(file, 0, text, (int64_t)strlen(text)));
    return team_file_close(file);
}

/* No file gets its name until all are complete. */
static elstar_status write_parts(const char *path, const vtk_grid *grid)
{
    elstar_team *team = grid->team;
    SCOPED int64_t *first_cells = NULL;
    SCOPED char *part_path = NULL;
    SCOPED_TEAM_FILE struct team_file list = {0};
    SCOPED_TEAM_FILE struct team_file part = {0};
    TRY_TOGETHER(team, ALLOCATE(first_cells, team_size(team) + 1));
    find_starts(team, grid->cell_count, first_cells);
    TRY_TOGETHER(team, name_part(path, team_rank(team), &part_path));
    TRY_TOGETHER(team, team_rank(team) == 0
                           ? write_list(&(struct list){grid, path, first_cells}, &list)
                           : ELSTAR_OK);
    TRY_TOGETHER(team, grid->cell_count > 0 ? write_file(NULL, part_path, grid, &part) : ELSTAR_OK);
    TRY_TOGETHER(team, team_file_publish(&part));
    return team_agree(team, team_file_publish(&list));
}

/* ---- Names ----------------------------------------------------------------------------------- */

/* The bytes of the first character, or 0 unless it is UTF-8 that an attribute of XML can hold. */
static int character_bytes(const unsigned char *text)
{
    static const uint32_t least[] = {0, ' ', 0x80, 0x800, 0x10000};
    const int bytes = *text < 0x80 ? 1 : *text < 0xc0 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    uint32_t code = bytes == 1 ? *text : *text & 0xffU >> bytes;
    for (int i = 1; i < bytes; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    const bool reserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
    return code < least[bytes] || code > 0x10ffff || reserved ? 0 : bytes;
}

static bool xml_can_hold(const char *text)
{
    for (int bytes = 1; bytes > 0; text += bytes)
        bytes = character_bytes((const unsigned char *)text);
    return *text == '\0';
}

static elstar_status check_names(const vtk_grid *grid)
{
    for (int f = 0; f < grid->array_count; f++) {
        const char *name = grid->arrays[f].name;
        REQUIRE(*name, "output field %d needs a name", f);
        REQUIRE(xml_can_hold(name),
                "the name of output field %d has a control character, or is not UTF-8", f);
        for (int earlier = 0; earlier < f; earlier++)
            REQUIRE(strcmp(grid->arrays[earlier].name, name) != 0,
                    "two output fields are called \"%s\"", name);
    }
    return ELSTAR_OK;
}

elstar_status vtk_write(const char *path, const vtk_grid *grid)
{
    TRY(check_names(grid));
    const char *suffix = strrchr(path, '.');
    if (suffix && strcmp(suffix, LIST_SUFFIX) == 0) {
        REQUIRE(xml_can_hold(last_name(path)),
                "%s cannot list its parts: its name has a control character, or is not UTF-8",
                path);
        return write_parts(path, grid);
    }
    SCOPED_TEAM_FILE struct team_file file = {0};
    TRY(write_file(grid->team, path, grid, &file));
    return team_file_publish(&file);
}
