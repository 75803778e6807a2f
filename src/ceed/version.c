/* All that differs between libCEED 0.12, 0.13 and 1.0. Its version macros cannot tell them apart,
 * so configure looks for functions. */
#include "version.h"

#include <string.h>
#include <unistd.h>

/* For a Ceed that the program cannot reach, so that the program's handler gets its errors. */
static int forward_error(Ceed ceed, const char *file, int line, const char *function, int code,
                         const char *format, va_list *arguments)
{
    char message[CEED_MAX_RESOURCE_LEN];
    vsnprintf(message, sizeof message, format, *arguments);
    return CeedErrorImpl(root_of(ceed), file, line, function, code, "%s", message);
}

static Ceed maker_of(CeedQFunction qfunction);

#ifdef HAVE_CEEDSETOPERATORFALLBACKCEED
static int attach_fallback(Ceed ceed, const char *resource)
{
    Ceed fallback = NULL;
    TRY(CeedInit(resource, &fallback));
    TRY(CeedSetOperatorFallbackCeed(ceed, fallback));
    TRY(CeedSetErrorHandler(fallback, forward_error));
    return CeedDestroy(&fallback);
}
#else
#define attach_fallback CeedSetOperatorFallbackResource
#endif

#ifndef HAVE_CEEDOPERATORCOMPOSITEGETNUMSUB
#define CeedOperatorCompositeGetNumSub CeedCompositeOperatorGetNumSub
#define CeedOperatorCompositeGetSubList CeedCompositeOperatorGetSubList
#endif

#ifdef HAVE_CEEDVECTORFILTER
static const char *const later_vector_function = "Filter";
#else
static const char *const later_vector_function = NULL;
#endif

/* All of this came between 0.12 and the first candidate for 0.13. */
#ifdef HAVE_CEEDGETJITDEFINES

/* Its getters return new references. */
#define RELEASE(type, object) type##Destroy(&(type){object})

typedef const char *source_text;
static const char *const later_creator = "OperatorCreateAtPoints";

int set_function(Ceed ceed, const char *type, void *object, const char *name,
                 void (*function)(void))
{
    return CeedSetBackendFunction(ceed, type, object, name, function);
}

int points_of(CeedOperator op, CeedElemRestriction *restriction, CeedVector *coordinates)
{
    bool at_points = false;
    *restriction = NULL;
    *coordinates = NULL;
    TRY(CeedOperatorIsAtPoints(op, &at_points));
    if (!at_points)
        return 0;
    TRY(CeedOperatorAtPointsGetPoints(op, restriction, coordinates));
    FAIL_UNLESS(*restriction, "it has no points; call CeedOperatorAtPointsSetPoints()");
    RELEASE(CeedElemRestriction, *restriction);
    RELEASE(CeedVector, *coordinates);
    return 0;
}

int strides_of(CeedElemRestriction restriction, CeedInt strides[3])
{
    return CeedElemRestrictionGetLLayout(restriction, strides);
}

int element_strides_of(CeedElemRestriction restriction, CeedInt strides[3])
{
    return CeedElemRestrictionGetELayout(restriction, strides);
}

/* A failed search keeps its read access to the roots, and then the Ceed cannot be destroyed. No
 * root can be added meanwhile, which shows whether this version does so. */
static void end_failed_search(Ceed ceed)
{
    const char **roots = NULL;
    if (CeedAddJitSourceRoot(ceed, "./") != 0)
        CeedRestoreJitSourceRoots(ceed, &roots);
}

int locate_header(CeedQFunction qfunction, const char *name, char **path)
{
    Ceed ceed = maker_of(qfunction);
    const char **roots = NULL;
    CeedInt count = 0;
    *path = NULL;
    TRY(CeedGetJitSourceRoots(ceed, &count, &roots));
    for (CeedInt i = 0; !*path && i < count; i++) {
        char candidate[PATH_MAX];
        snprintf(candidate, sizeof candidate, "%s/%s", roots[i], name);
        if (access(candidate, R_OK) == 0)
            *path = strdup(candidate);
    }
    return CeedRestoreJitSourceRoots(ceed, &roots);
}

int write_definitions(Ceed ceed, FILE *stream)
{
    const char **definitions = NULL;
    CeedInt count = 0;
    TRY(CeedGetJitDefines(ceed, &count, &definitions));
    for (CeedInt i = 0; i < count; i++) {
        const char *text = definitions[i];
        const int length = (int)strcspn(text, "=");
        fprintf(stream, "#define %.*s %s\n", length, text, text[length] ? text + length + 1 : "1");
    }
    return CeedRestoreJitDefines(ceed, &definitions);
}

#else

#define RELEASE(type, object) ((void)0)

/* The library exports it, but its header is not installed. */
int CeedGetJitAbsolutePath(Ceed ceed, const char *relative, char **absolute);

typedef char *source_text;
static const char *const later_creator = NULL;

int set_function(Ceed ceed, const char *type, void *object, const char *name,
                 void (*function)(void))
{
    return CeedSetBackendFunction(ceed, type, object, name, (int (*)(void))function);
}

int points_of(CeedOperator op, CeedElemRestriction *restriction, CeedVector *coordinates)
{
    (void)op;
    *restriction = NULL;
    *coordinates = NULL;
    return 0;
}

int strides_of(CeedElemRestriction restriction, CeedInt strides[3])
{
    bool backends = false;
    TRY(CeedElemRestrictionHasBackendStrides(restriction, &backends));
    return backends ? element_strides_of(restriction, strides)
                    : CeedElemRestrictionGetStrides(restriction, (CeedInt(*)[3])strides);
}

int element_strides_of(CeedElemRestriction restriction, CeedInt strides[3])
{
    return CeedElemRestrictionGetELayout(restriction, (CeedInt(*)[3])strides);
}

static void end_failed_search(Ceed ceed)
{
    (void)ceed;
}

int locate_header(CeedQFunction qfunction, const char *name, char **path)
{
    Ceed ceed = maker_of(qfunction);
    TRY(CeedSetErrorHandler(ceed, CeedErrorReturn));
    if (CeedGetJitAbsolutePath(ceed, name, path) != 0)
        *path = NULL;
    return CeedSetErrorHandler(ceed, forward_error);
}

int write_definitions(Ceed ceed, FILE *stream)
{
    (void)ceed;
    (void)stream;
    return 0;
}

#endif

const char *name_of(CeedOperator op)
{
    source_text name = NULL;
#ifdef HAVE_CEEDOPERATORGETNAME
    CeedOperatorGetName(op, &name);
#else
    CeedQFunctionGetKernelName(qfunction_of(op), &name);
#endif
    return name && *name ? name : "without a name";
}

int set_operator_creators(Ceed ceed, int (*create)(CeedOperator))
{
    const char *const names[] = {"OperatorCreate", "CompositeOperatorCreate", later_creator, NULL};
    for (int i = 0; names[i]; i++)
        TRY(SET_FUNCTION(ceed, "Ceed", ceed, names[i], create));
    return 0;
}

int attach_resources(Ceed ceed, const char *delegate, const char *fallback)
{
    Ceed other = NULL;
    TRY(CeedInit(delegate, &other));
    TRY(CeedSetDelegate(ceed, other));
    RELEASE(Ceed, other);
    return attach_fallback(ceed, fallback);
}

Ceed root_of(Ceed ceed)
{
    Ceed root = NULL;
    CeedGetParent(ceed, &root);
    RELEASE(Ceed, root);
    return root;
}

Ceed ceed_of(CeedOperator op)
{
    Ceed ceed = NULL;
    CeedOperatorGetCeed(op, &ceed);
    RELEASE(Ceed, ceed);
    return ceed;
}

static Ceed maker_of(CeedQFunction qfunction)
{
    Ceed ceed = NULL;
    CeedQFunctionGetCeed(qfunction, &ceed);
    RELEASE(Ceed, ceed);
    return ceed;
}

CeedQFunction qfunction_of(CeedOperator op)
{
    CeedQFunction qfunction = NULL;
    CeedOperatorGetQFunction(op, &qfunction);
    RELEASE(CeedQFunction, qfunction);
    return qfunction;
}

int members_of(CeedOperator op, struct members *members)
{
    CeedOperator *list = &op;
    members->count = 1;
    TRY(CeedOperatorIsComposite(op, &members->composite));
    if (members->composite) {
        TRY(CeedOperatorCompositeGetNumSub(op, &members->count));
        TRY(CeedOperatorCompositeGetSubList(op, &list));
    }
    for (CeedInt i = 0; i < members->count; i++)
        members->items[i] = list[i];
    return 0;
}

int fields_of(CeedOperator op, struct fields *fields)
{
    CeedInt counts[2] = {0, 0};
    CeedOperatorField *bound[2] = {NULL, NULL};
    CeedQFunctionField *declared[2] = {NULL, NULL};
    TRY(CeedOperatorGetFields(op, &counts[0], &bound[0], &counts[1], &bound[1]));
    TRY(CeedQFunctionGetFields(qfunction_of(op), NULL, &declared[0], NULL, &declared[1]));
    fields->count = 0;
    for (int side = 0; side < 2; side++)
        for (CeedInt i = 0; i < counts[side]; i++) {
            struct field *field = &fields->items[fields->count++];
            *field = (struct field){.is_output = side == 1};
            TRY(CeedQFunctionFieldGetEvalMode(declared[side][i], &field->mode));
            TRY(CeedQFunctionFieldGetSize(declared[side][i], &field->size));
            TRY(CeedOperatorFieldGetElemRestriction(bound[side][i], &field->restriction));
            TRY(CeedOperatorFieldGetBasis(bound[side][i], &field->basis));
            TRY(CeedOperatorFieldGetVector(bound[side][i], &field->vector));
            RELEASE(CeedElemRestriction, field->restriction);
            RELEASE(CeedBasis, field->basis);
            RELEASE(CeedVector, field->vector);
        }
    return 0;
}

CeedQFunctionContext outer_context_of(CeedQFunction qfunction)
{
    CeedQFunctionContext context = NULL;
    CeedQFunctionGetContext(qfunction, &context);
    RELEASE(CeedQFunctionContext, context);
    return context;
}

int locate_source(CeedQFunction qfunction, const char **path, const char **name)
{
    Ceed ceed = maker_of(qfunction);
    source_text found = NULL, function = NULL;
    DECLINE_UNLESS(ceed != root_of(ceed), "its qfunction belongs to another Ceed");
    TRY(CeedSetErrorHandler(ceed, CeedErrorReturn));
    const bool is_there = CeedQFunctionGetSourcePath(qfunction, &found) == 0;
    if (!is_there)
        end_failed_search(ceed);
    TRY(CeedSetErrorHandler(ceed, forward_error));
    DECLINE_UNLESS(is_there,
                   "its qfunction's source file was not found; see CeedAddJitSourceRoot()");
    DECLINE_UNLESS(found && *found, "its qfunction names no source file");
    TRY(CeedQFunctionGetKernelName(qfunction, &function));
    *path = found;
    *name = function;
    return 0;
}

/* A backend's own versions of these go round the counter, and libCEED's general ones do not. */
int count_all_changes(Ceed ceed, CeedVector vector)
{
    const char *const names[] = {
        "Scale", "AXPY", "AXPBY", "PointwiseMult", "Reciprocal", later_vector_function, NULL};
    for (int i = 0; names[i]; i++)
        TRY(set_function(ceed, "Vector", vector, names[i], NULL));
    return 0;
}
