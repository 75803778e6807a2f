/* Goes through the sections of a Gmsh file, with the readers of its version. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "io/gmsh_file.h"

static elstar_status read_format(gmsh_file *self)
{
    scanner *input = &self->input;
    double version = 0;
    int encoding = 0, data_bytes = 0, one = 0;
    self->version = GMSH_2; /* it is Gmsh's file, whatever follows */
    TRY(scan_real(input, "the format's version", &version));
    if (version == 4 || version == 4.1)
        self->version = version == 4 ? GMSH_4_0 : GMSH_4_1;
    else if (!(version >= 2 && version <= 2.2))
        return SCAN_FAIL(input,
                         "Gmsh's format %g is not supported; convert the file with "
                         "`gmsh FILE -save -format msh41 -o NEW.msh`",
                         version);
    TRY(scan_int(input, "0 for ASCII or 1 for binary", &encoding));
    if (encoding != 0 && encoding != 1)
        return SCAN_FAIL(input, "expected 0 for ASCII or 1 for binary, but found %d", encoding);
    TRY(scan_int(input, "the size of a number", &data_bytes));
    if (encoding == 0)
        return ELSTAR_OK;

    if (data_bytes != 8 && (data_bytes != 4 || self->version != GMSH_4_1))
        return SCAN_FAIL(input, "numbers of %d bytes are not supported", data_bytes);
    input->size_bytes = self->version == GMSH_2 ? 4 : data_bytes;
    input->tag_bytes = self->version == GMSH_4_1 ? data_bytes : 4;
    input->binary_file = true;
    scanner_begin_data(input);
    TRY(scan_int(input, "a binary 1", &one));
    input->swapped = one == 1 << 24;
    if (one != 1 && !input->swapped)
        return SCAN_FAIL(input, "expected a binary 1, but found %d", one);
    return ELSTAR_OK;
}

static elstar_status read_names(gmsh_file *self)
{
    int64_t count = 0;
    TRY(scan_count(&self->input, "names", 3, &count));
    for (int64_t i = 0; i < count; i++) {
        gmsh_name name = {0};
        TRY(gmsh_read_dimension(self, &name.dimension));
        TRY(scan_int(&self->input, "a group's number", &name.group));
        const span line = scan_line(&self->input);
        const char *open = memchr(line.start, '"', (size_t)line.length);
        const char *close = memrchr(line.start, '"', (size_t)line.length);
        if (!open || open == close)
            return SCAN_FAIL(&self->input, "expected the name of group %d in double quotes",
                             name.group);
        TRY(RESERVE(self->names, self->name_capacity, self->name_count + 1));
        TRY(ALLOCATE(name.text, close - open));
        memcpy(name.text, open + 1, (size_t)(close - open - 1));
        self->names[self->name_count++] = name;
    }
    return ELSTAR_OK;
}

/* Reads up to the section's last word, `end`. One that is not needed is passed over. */
static elstar_status read_section(gmsh_file *self, span name, const char *end)
{
    scanner *input = &self->input;
    const bool old = self->version < GMSH_4_0, nodes = span_is(name, "$Nodes");
    const bool partitioned = span_is(name, "$PartitionedEntities");
    if (span_is(name, "$MeshFormat"))
        return read_format(self);
    if (!self->version && span_is(name, "$NOD")) {
        self->version = GMSH_1;
        return gmsh2_read_nodes(self, false);
    }
    if (self->version == GMSH_1 && span_is(name, "$ELM"))
        return gmsh1_read_elements(self);
    if (!self->version && nodes) {
        self->version = GMSH_2; /* or another, but it is Gmsh's file */
        return SCAN_FAIL(input, "no $MeshFormat precedes the nodes, to give the file's version");
    }
    if (span_is(name, "$PhysicalNames"))
        return read_names(self);
    if (!old && (partitioned || span_is(name, "$Entities")))
        return gmsh4_read_entities(self, partitioned);
    if (nodes || (self->version == GMSH_2 && span_is(name, "$ParametricNodes")))
        return old ? gmsh2_read_nodes(self, !nodes) : gmsh4_read_nodes(self);
    if (self->version && span_is(name, "$Elements"))
        return old ? gmsh2_read_elements(self) : gmsh4_read_elements(self);
    if (self->version && !self->ignore_periodic && span_is(name, "$Periodic"))
        return gmsh_read_periodic(self);
    const char *found = memmem(&input->data[input->position],
                               (size_t)(input->bytes - input->position), end, strlen(end));
    input->position = found ? found - input->data : input->bytes;
    return ELSTAR_OK;
}

static bool is_section_name(span word)
{
    enum { LONGEST = 64 };
    bool printable = true;
    for (int64_t i = 0; i < word.length; i++)
        printable &= word.start[i] > ' ' && word.start[i] <= '~';
    return printable && word.length > 1 && word.length <= LONGEST && word.start[0] == '$';
}

static elstar_status read_sections(gmsh_file *self)
{
    scanner *input = &self->input;
    span name = scan_word(input);
    for (; is_section_name(name); name = scan_word(input)) {
        char end[80];
        snprintf(end, sizeof end, "%s%.*s",
                 span_is(name, "$NOD") || span_is(name, "$ELM") ? "$END" : "$End",
                 (int)name.length - 1, name.start + 1);
        TRY(read_section(self, name, end));
        input->binary = false;
        TRY(scan_expected_word(input, end));
    }
    return name.length > 0 ? SCAN_FAIL(input, "expected a section, such as $Nodes or $Elements")
                           : ELSTAR_OK;
}

elstar_status gmsh_file_parse(gmsh_file *self)
{
    scanner *input = &self->input;
    gmsh_tabulate_types(self->types);
    if (strncmp(input->data, "\xef\xbb\xbf", 3) == 0) /* an editor's byte order mark */
        input->position = 3;
    const elstar_status status = read_sections(self);
    if (!self->version && status != ELSTAR_ERROR_MEMORY)
        return gmsh_refuse_foreign(input);
    TRY(status);
    if (self->element_count == 0)
        return SCAN_FAIL(input, "the file ends without any elements; it is truncated, or was saved "
                                "before meshing");
    return ELSTAR_OK;
}
