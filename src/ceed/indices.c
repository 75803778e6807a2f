/* Reads libCEED's restrictions. */
#include "indices.h"

#include <math.h>
#include <string.h>

static void vector_destroy_at(CeedVector *vector)
{
    CeedVectorDestroy(vector);
}

/* No sum or difference of a few is another. */
static double fingerprint(int64_t entry)
{
    return sin((double)entry + 1);
}

static double ordinal(int64_t entry)
{
    return (double)entry + 1;
}

/* Restricts the vector with these values, and keeps component 0, as [element][node]. */
static int gather(const struct plugin *plugin, CeedElemRestriction restriction,
                  const struct indices *self, double (*value)(int64_t), double *gathered)
{
    __attribute__((cleanup(vector_destroy_at))) CeedVector whole = NULL, elements = NULL;
    double *in = NULL;
    const double *out = NULL;
    CeedInt strides[3];
    TRY(CeedVectorCreate(plugin->ceed, self->length, &whole));
    TRY(CeedElemRestrictionCreateVector(restriction, NULL, &elements));
    TRY(element_strides_of(restriction, strides));
    TRY(CeedVectorGetArrayWrite(whole, CEED_MEM_HOST, &in));
    for (int64_t i = 0; i < self->length; i++)
        in[i] = value(i);
    TRY(CeedVectorRestoreArray(whole, &in));
    TRY(CeedElemRestrictionApply(restriction, CEED_NOTRANSPOSE, whole, elements,
                                 CEED_REQUEST_IMMEDIATE));
    TRY(CeedVectorGetArrayRead(elements, CEED_MEM_HOST, &out));
    for (int64_t e = 0; e < self->element_count; e++)
        for (int64_t n = 0; n < self->nodes; n++)
            *gathered++ = out[e * strides[2] + n * strides[0]];
    return CeedVectorRestoreArrayRead(elements, &out);
}

/* Whether each node was given one entry of the vector, with either sign. */
static bool only_permutes(int64_t count, const double *ordinals, const double *fingerprints)
{
    for (int64_t i = 0; i < count; i++)
        if (ordinals[i] == 0 || fingerprints[i] != (ordinals[i] < 0 ? -1 : 1) *
                                                       fingerprint((int64_t)fabs(ordinals[i]) - 1))
            return false;
    return true;
}

static bool tridiagonal_gives(const struct indices *self, const double *fingerprints)
{
    for (int64_t i = 0; i < (int64_t)self->element_count * self->nodes; i++) {
        const int64_t node = i % self->nodes;
        double sum = 0;
        for (int step = node > 0 ? -1 : 0; step <= 1 && node + step < self->nodes; step++)
            sum += self->tridiagonal[3 * i + 1 + step] * fingerprint(self->entries[i + step]);
        if (!(fabs(sum - fingerprints[i]) < 1e-12))
            return false;
    }
    return true;
}

/* They are the ones that libCEED keeps, or for an unsigned copy their magnitudes. */
static int read_tridiagonal(CeedElemRestriction restriction, const double *fingerprints,
                            struct indices *self)
{
    const int64_t count = 3 * (int64_t)self->element_count * self->nodes;
    const CeedInt8 *kept = NULL;
    TRY_ALLOCATE(self->tridiagonal, count);
    TRY(CeedElemRestrictionGetCurlOrientations(restriction, CEED_MEM_HOST, &kept));
    memcpy(self->tridiagonal, kept, (size_t)count);
    TRY(CeedElemRestrictionRestoreCurlOrientations(restriction, &kept));
    if (tridiagonal_gives(self, fingerprints))
        return 0;
    for (int64_t i = 0; i < count; i++)
        self->tridiagonal[i] = (int8_t)abs(self->tridiagonal[i]);
    DECLINE_UNLESS(tridiagonal_gives(self, fingerprints),
                   "a curl-oriented restriction does not do what its matrices say");
    return 0;
}

/* libCEED's unsigned and unoriented copies of a restriction answer every question as the original
 * does, so only applying one shows what it is. That also finds the curl-oriented ones that merely
 * permute, which can be fused. */
static int probe(const struct plugin *plugin, CeedElemRestriction restriction, struct indices *self)
{
    const int64_t count = (int64_t)self->element_count * self->nodes;
    SCOPED double *ordinals = NULL, *fingerprints = NULL;
    TRY_ALLOCATE(ordinals, count);
    TRY_ALLOCATE(fingerprints, count);
    TRY(gather(plugin, restriction, self, ordinal, ordinals));
    TRY(gather(plugin, restriction, self, fingerprint, fingerprints));
    if (!only_permutes(count, ordinals, fingerprints)) {
        DECLINE_UNLESS(self->type == CEED_RESTRICTION_CURL_ORIENTED,
                       "a restriction is of a kind that Elstar does not know");
        return read_tridiagonal(restriction, fingerprints, self);
    }
    TRY_ALLOCATE(self->negated, count);
    for (int64_t i = 0; i < count; i++) {
        self->negated[i] = ordinals[i] < 0;
        self->entries[i] = (CeedInt)(fabs(ordinals[i]) - 1);
    }
    return 0;
}

/* The offsets begin with where each element's list of points starts in them. */
static int find_cells(const CeedInt *offsets, struct indices *self)
{
    TRY_ALLOCATE(self->cells, self->point_count);
    memset(self->cells, -1, (size_t)self->point_count * sizeof *self->cells);
    bool whole = self->length == (CeedSize)self->point_count * self->components &&
                 offsets[self->element_count] - offsets[0] == self->point_count;
    for (CeedInt e = 0; whole && e < self->element_count; e++)
        for (CeedInt i = offsets[e]; whole && i < offsets[e + 1]; i++) {
            const CeedInt point = offsets[i];
            whole = point >= 0 && point < self->point_count && self->cells[point] < 0;
            if (whole)
                self->cells[point] = e;
        }
    DECLINE_UNLESS(whole, "a restriction at points does not have each point of its vector once");
    return 0;
}

static int read_offsets(CeedElemRestriction restriction, struct indices *self)
{
    const CeedInt *offsets = NULL;
    int result = 0;
    TRY(CeedElemRestrictionGetOffsets(restriction, CEED_MEM_HOST, &offsets));
    if (self->entries)
        memcpy(self->entries, offsets,
               (size_t)self->element_count * (size_t)self->nodes * sizeof *offsets);
    else
        result = find_cells(offsets, self);
    TRY(CeedElemRestrictionRestoreOffsets(restriction, &offsets));
    return result;
}

/* libCEED's fast backends would read or write outside the vector. */
static int check_range(const struct indices *self)
{
    const int64_t reach = (int64_t)(self->components - 1) * self->strides[1];
    for (int64_t e = 0; e < self->element_count; e++)
        for (int n = 0; n < self->nodes; n++) {
            const int64_t entry = indices_entry(self, e, n);
            FAIL_UNLESS(entry >= 0 && entry + reach < self->length,
                        "node %d of element %lld has the offset %lld, which with its %d components "
                        "is outside a vector of length %lld",
                        n, (long long)e, (long long)entry, (int)self->components,
                        (long long)self->length);
        }
    return 0;
}

int indices_read(const struct plugin *plugin, CeedElemRestriction restriction, struct indices *self)
{
    CeedInt block_size = 1;
    TRY(CeedElemRestrictionGetType(restriction, &self->type));
    TRY(CeedElemRestrictionGetLVectorSize(restriction, &self->length));
    TRY(CeedElemRestrictionGetNumElements(restriction, &self->element_count));
    TRY(CeedElemRestrictionGetElementSize(restriction, &self->nodes));
    TRY(CeedElemRestrictionGetNumComponents(restriction, &self->components));
    TRY(CeedElemRestrictionGetBlockSize(restriction, &block_size));
    DECLINE_UNLESS(block_size == 1, "one of its restrictions is blocked");
    if (self->type == CEED_RESTRICTION_POINTS) {
        TRY(CeedElemRestrictionGetNumPoints(restriction, &self->point_count));
        return read_offsets(restriction, self);
    }
    if (self->type == CEED_RESTRICTION_STRIDED) {
        TRY(strides_of(restriction, self->strides));
        return indices_are_dense(self) ? 0 : check_range(self);
    }
    TRY(CeedElemRestrictionGetCompStride(restriction, &self->strides[1]));
    TRY_ALLOCATE(self->entries, (int64_t)self->element_count * self->nodes);
    TRY(read_offsets(restriction, self));
    TRY(check_range(self));
    return self->type == CEED_RESTRICTION_STANDARD ? 0 : probe(plugin, restriction, self);
}

void indices_clear(struct indices *self)
{
    free(self->entries);
    free(self->negated);
    free(self->tridiagonal);
    free(self->cells);
    *self = (struct indices){0};
}

bool indices_are_dense(const struct indices *self)
{
    int64_t counts[3] = {self->nodes, self->components, self->element_count}, covered = 1;
    for (int turn = 0; turn < 9; turn++)
        if (self->strides[turn % 3] == covered) {
            covered *= counts[turn % 3];
            counts[turn % 3] = 1;
        }
    return self->type == CEED_RESTRICTION_STRIDED && covered == self->length &&
           counts[0] * counts[1] * counts[2] == 1;
}
