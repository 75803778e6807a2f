/* Makes a qfunction's source from embedded headers, constants and the user's expressions. */
#include "common/source.h"

#include "common/program.h"

#include <stdlib.h>

ELSTAR_EMBED(geometry_header, "common/geometry.h");

/* The context is an array of these. Each precision reads its own, as GPUs convert slowly. */
typedef struct constant {
    double wide;
    float narrow, padding;
} constant;

static const char constant_reader[] =
    "static inline elstar_scalar source_constant(const void *context, int slot)\n"
    "{\n"
    "    return ((const elstar_scalar *)context)[sizeof(elstar_scalar) == 8 ? 2 * slot\n"
    "                                                                       : 4 * slot + 2];\n"
    "}\n";

struct source {
    FILE *stream;
    char *text;
    size_t length;
    int constant_count;
    constant *constants;
};

source *source_begin(int dimension)
{
    source *code = allocate(1, sizeof *code);
    code->stream = open_text(&code->text, &code->length);
    fprintf(code->stream, "#include <math.h>\n%s", constant_reader);
    source_define(code, "DIMENSION", dimension);
    source_add_header(code, "common/geometry.h", geometry_header);
    return code;
}

void source_define(source *code, const char *name, int value)
{
    fprintf(code->stream, "#define %s %d\n", name, value);
}

/* Returns the slot of the first. */
static int add_constants(source *code, int count, const double *values)
{
    const int first = code->constant_count;
    code->constant_count += count;
    code->constants = reallocate(code->constants, code->constant_count, sizeof *code->constants);
    for (int i = 0; i < count; i++)
        code->constants[first + i] = (constant){.wide = values[i], .narrow = (float)values[i]};
    return first;
}

static void begin_function(source *code, const char *name, const char *more_parameters)
{
    fprintf(code->stream, "#line 1 \"%s\"\n", name);
    fprintf(code->stream, "static inline elstar_scalar %s(const void *context%s)\n{\n", name,
            more_parameters);
}

static void end_with_constant(source *code, double value)
{
    fprintf(code->stream, "    return source_constant(context, %d);\n}\n",
            add_constants(code, 1, &value));
}

void source_add_expression(source *code, const char *name, const expression *formula)
{
    begin_function(code, name, ", point at");
    if (expression_is_constant(formula)) {
        end_with_constant(code, expression_constant(formula));
    } else {
        expression_write(formula, code->stream);
        fputs("}\n", code->stream);
    }
}

void source_add_number(source *code, const char *name, double value)
{
    begin_function(code, name, "");
    end_with_constant(code, value);
}

void source_add_table(source *code, const char *name, int count, const double *values)
{
    begin_function(code, name, ", int index");
    fprintf(code->stream, "    return source_constant(context, %d + index);\n}\n",
            add_constants(code, count, values));
}

void source_add_header(source *code, const char *path, const char *text)
{
    fprintf(code->stream, "#line 1 \"%s\"\n%s", path, text);
}

elstar_qfunction *source_qfunction(source *code, elstar_runtime *runtime, const char *name)
{
    if (fflush(code->stream) != 0 || ferror(code->stream))
        fail("out of memory");
    elstar_qfunction *qfunction = NULL;
    check(elstar_qfunction_create(runtime,
                                  ELSTAR_OPTIONS(elstar_qfunction_options, .name = name,
                                                 .source = code->text, .source_name = program_name),
                                  &qfunction));
    check(elstar_qfunction_set_context(qfunction, code->constants,
                                       (size_t)code->constant_count * sizeof(constant)));
    return qfunction;
}

void source_destroy(source *code)
{
    fclose(code->stream);
    free(code->text);
    free(code->constants);
    free(code);
}

elstar_operator *source_finish(source *code, elstar_runtime *runtime, const char *name)
{
    elstar_qfunction *qfunction = source_qfunction(code, runtime, name);
    source_destroy(code);
    elstar_operator *op = NULL;
    check(elstar_operator_create(qfunction, &op));
    elstar_qfunction_destroy(qfunction);
    return op;
}
