/* Puts a qfunction's source together from embedded headers, constants and the user's expressions.
 */
#include "common/source.h"

#include "common/program.h"

#include <assert.h>
#include <stdlib.h>

enum { MAX_EXPRESSIONS = 16 };

ELSTAR_EMBED(geometry_header, "common/geometry.h");

struct source {
    FILE *stream;
    char *text;
    size_t length;
    int expression_count;
    double constants[MAX_EXPRESSIONS];
};

source *source_begin(int dimension)
{
    source *code = allocate(1, sizeof *code);
    code->stream = open_memstream(&code->text, &code->length);
    if (!code->stream)
        fail("out of memory");
    fputs("#include <math.h>\n", code->stream);
    source_define(code, "DIMENSION", dimension);
    source_add_header(code, "common/geometry.h", geometry_header);
    return code;
}

void source_define(source *code, const char *name, int value)
{
    fprintf(code->stream, "#define %s %d\n", name, value);
}

void source_add_expression(source *code, const char *name, const expression *formula)
{
    assert(code->expression_count < MAX_EXPRESSIONS);
    const int slot = code->expression_count++;
    fprintf(code->stream, "#line 1 \"%s\"\n", name);
    fprintf(code->stream, "static inline elstar_scalar %s(const void *context, point at)\n{\n",
            name);
    if (expression_is_constant(formula)) {
        const double origin[EXPRESSION_VARIABLES] = {0};
        code->constants[slot] = expression_evaluate(formula, origin);
        fprintf(code->stream, "    return (elstar_scalar)((const double *)context)[%d];\n", slot);
    } else {
        expression_write(formula, code->stream);
    }
    fputs("}\n", code->stream);
}

void source_add_header(source *code, const char *path, const char *text)
{
    fprintf(code->stream, "#line 1 \"%s\"\n%s", path, text);
}

elstar_operator *source_finish(source *code, elstar_runtime *runtime, const char *name)
{
    if (fclose(code->stream) != 0)
        fail("out of memory");
    elstar_qfunction *qfunction = NULL;
    check(elstar_qfunction_create(runtime,
                                  ELSTAR_OPTIONS(elstar_qfunction_options, .name = name,
                                                 .source = code->text, .source_name = program_name),
                                  &qfunction));
    if (code->expression_count > 0)
        check(elstar_qfunction_set_context(qfunction, code->constants,
                                           (size_t)code->expression_count * sizeof(double)));
    free(code->text);
    free(code);
    elstar_operator *op = NULL;
    check(elstar_operator_create(qfunction, &op));
    elstar_qfunction_destroy(qfunction);
    return op;
}
