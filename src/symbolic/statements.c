/* Writes expressions as straight-line code for a kernel. */
#include <math.h>

#include "base/text.h"
#include "symbolic/listing.h"

static void write_constant(FILE *stream, double value)
{
    if (isfinite(value))
        fprintf(stream, "(elstar_scalar)%.17g", value);
    else
        fprintf(stream, "(elstar_scalar)%s%s", value < 0 ? "-" : "",
                isnan(value) ? "NAN" : "INFINITY");
}

static void write_call(FILE *stream, const struct listing_line *line, const char *suffix,
                       const char *type)
{
    const struct operation_info *info = &operation_infos[line->operation];
    fprintf(stream, "(elstar_scalar)%s%s(", info->name, suffix);
    for (int k = 0; k < info->arity; k++)
        fprintf(stream, "%s(%s)v%d", k ? ", " : "", type, line->operands[k]);
    fputc(')', stream);
}

static void write_operation(FILE *stream, const struct listing_line *line)
{
    const char *name = operation_infos[line->operation].name;
    const int *at = line->operands;
    if (line->operation >= OP_FIRST_FUNCTION) {
        /* C has no overloads, and CUDA has no _Generic. */
        fputs("sizeof(elstar_scalar) == 4 ? ", stream);
        write_call(stream, line, "f", "float");
        fputs(" : ", stream);
        write_call(stream, line, "", "double");
        return;
    }
    switch (line->operation) {
    case OP_NEGATE:
        fprintf(stream, "-v%d", at[0]);
        break;
    case OP_SELECT:
        fprintf(stream, "v%d != 0 ? v%d : v%d", at[0], at[1], at[2]);
        break;
    case OP_NOT:
        fprintf(stream, "1 - v%d", at[0]);
        break;
    /* Compilers vectorise a choice between two numbers more readily than a converted bool. */
    case OP_AND:
        fprintf(stream, "v%d * v%d", at[0], at[1]);
        break;
    case OP_OR:
        fprintf(stream, "v%d > v%d ? v%d : v%d", at[0], at[1], at[0], at[1]);
        break;
    case OP_LESS:
    case OP_AT_MOST:
    case OP_EQUAL:
        fprintf(stream, "v%d %s v%d ? (elstar_scalar)1 : (elstar_scalar)0", at[0], name, at[1]);
        break;
    default:
        fprintf(stream, "v%d %s v%d", at[0], name, at[1]);
    }
}

elstar_status graph_write(const graph *self, FILE *stream, int count, const expr *roots,
                          const char *const *variables, const char *const *targets)
{
    SCOPED_LISTING struct listing listing = {0};
    TRY(listing_make(self, count, roots, &listing));
    const locale_t previous = locale_enter_c();
    for (int i = 0; i < listing.count; i++) {
        const struct listing_line *line = &listing.lines[i];
        fprintf(stream, "const elstar_scalar v%d = ", i);
        if (line->operation == OP_CONSTANT)
            write_constant(stream, line->value);
        else if (line->operation == OP_VARIABLE)
            fputs(variables[(int)line->value], stream);
        else
            write_operation(stream, line);
        fputs(";\n", stream);
    }
    for (int i = 0; i < count; i++)
        fprintf(stream, "%s = v%d;\n", targets[i], listing.roots[i]);
    locale_leave(previous);
    return ELSTAR_OK;
}
