/* Checkpoints. docs/dg.md describes the format, which is all little-endian words of 8 bytes. */
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/file.h"
#include "batch/vector.h"
#include "dg/dg.h"
#include "jit/hash.h"

enum { FORMAT_VERSION = 1, WORD = 8, CHECKSUM_WORDS = 2, MOST_METHOD_BYTES = 1 << 16 };

/* Its first and last bytes give away a transfer as text. */
static const char magic[WORD] = {'\x89', 'E', 'L', 'S', 'T', 'A', 'R', '\n'};

/* The words of the header. */
enum {
    MAGIC,
    FORMAT,
    DIMENSION,
    DEGREE,
    VARIABLES,
    CELLS,
    NEIGHBOURS,
    SHAPE,
    TIME,
    STEPS,
    METHOD_BYTES,
    VALUES,
    HEADER_WORDS
};

static uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static double value_of(uint64_t bits)
{
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Between the host's order of bytes and the file's, in either direction. */
static void reorder(int64_t count, void *words)
{
    for (char *at = words; at < (char *)words + count * WORD; at += WORD) {
        uint64_t word = 0;
        memcpy(&word, at, WORD);
        word = htole64(word);
        memcpy(at, &word, WORD);
    }
}

/* A hash of the coordinates' bits would refuse the same mesh on a machine that rounds otherwise. */
struct fingerprint fingerprint_of_shape(int64_t count, const double *coordinates)
{
    double sum = 0, lost = 0, largest = 0;
    uint64_t random = 0;
    for (int64_t i = 0; i < count; i++) {
        random = random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        const double weight = (random >> 63 ? -1 : 1) * (1 + (double)(random << 1 >> 32) * 0x1p-32);
        const double term = weight * coordinates[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
        largest = MAX(largest, fabs(coordinates[i]));
    }
    return (struct fingerprint){.shape = sum, .tolerance = 1e-13 * largest * sqrt((double)count)};
}

/* ---- Writing ---- */

struct contents {
    uint64_t header[HEADER_WORDS];
    const char *method;
    size_t method_bytes;
    int64_t length;
    double *values;
};

static void put(FILE *stream, struct hash *hash, const void *data, size_t bytes)
{
    *hash = hash_bytes(*hash, data, bytes);
    fwrite(data, 1, bytes, stream);
}

static elstar_status write_contents(FILE *stream, void *data)
{
    static const char zeros[WORD] = {0};
    const struct contents *contents = data;
    struct hash hash = HASH_START;
    put(stream, &hash, magic, WORD);
    put(stream, &hash, &contents->header[FORMAT], sizeof contents->header - WORD);
    put(stream, &hash, contents->method, contents->method_bytes);
    put(stream, &hash, zeros, -contents->method_bytes % WORD);
    put(stream, &hash, contents->values, (size_t)contents->length * WORD);
    fwrite((const uint64_t[]){htole64(hash.low), htole64(hash.high)}, WORD, CHECKSUM_WORDS, stream);
    return ELSTAR_OK;
}

elstar_status elstar_dg_write_checkpoint(elstar_dg *dg, const char *path, const char *method,
                                         elstar_vector *u, const elstar_clock *clock)
{
    REQUIRE_GIVEN(dg);
    REQUIRE_GIVEN(path);
    REQUIRE_GIVEN(u);
    REQUIRE_GIVEN(clock);
    elstar_clock now;
    TRY(OPTIONS_READ(now, clock));
    const struct dg_plan *plan = &dg->law.plan;
    const size_t method_bytes = method ? strlen(method) : 0;
    REQUIRE(method_bytes <= MOST_METHOD_BYTES, "checkpoint: its method may have %d bytes",
            MOST_METHOD_BYTES);
    SCOPED double *values = NULL;
    TRY(ALLOCATE(values, dg->layout->length));
    TRY(elstar_vector_read(u, dg->layout->length, values));
    struct contents contents = {.header = {[FORMAT] = FORMAT_VERSION,
                                           [DIMENSION] = (uint64_t)plan->dimension,
                                           [DEGREE] = (uint64_t)plan->nodes - 1,
                                           [VARIABLES] = (uint64_t)plan->variables,
                                           [CELLS] = (uint64_t)dg->cells->cell_count,
                                           [NEIGHBOURS] = dg->fingerprint.neighbours,
                                           [SHAPE] = bits_of(dg->fingerprint.shape),
                                           [TIME] = bits_of(now.time),
                                           [STEPS] = (uint64_t)now.steps,
                                           [METHOD_BYTES] = method_bytes,
                                           [VALUES] = (uint64_t)dg->layout->length},
                                .method = method ? method : "",
                                .method_bytes = method_bytes,
                                .length = dg->layout->length,
                                .values = values};
    reorder(HEADER_WORDS, contents.header);
    reorder(contents.length, values);
    return file_write(path, write_contents, &contents);
}

/* ---- Reading ---- */

struct reading {
    const char *path;
    FILE *stream;
    uint64_t header[HEADER_WORDS];
    struct hash hash; /* of the header */
    char *rest;
    size_t rest_bytes;
};

static void reading_clear(struct reading *reading)
{
    if (reading->stream)
        fclose(reading->stream);
    free(reading->rest);
}

#define REFUSE_UNLESS(condition, format, ...)                                                      \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(ELSTAR_ERROR_FILE, "%s " format, file->path, __VA_ARGS__);                 \
    } while (0)

/* Another kind of file is refused from its first bytes, however long it is. */
static elstar_status read_header(struct reading *file)
{
    file->stream = fopen(file->path, "rbe");
    const size_t bytes =
        file->stream ? fread(file->header, 1, sizeof file->header, file->stream) : 0;
    if (!file->stream || ferror(file->stream))
        return FAIL(ELSTAR_ERROR_FILE, "cannot read %s: %s", file->path, strerror(errno));
    REFUSE_UNLESS(memcmp(file->header, magic, MIN(bytes, WORD)) == 0, "%s",
                  "is no checkpoint of Elstar's, or is damaged at its start");
    REFUSE_UNLESS(bytes == sizeof file->header,
                  "is damaged: it is truncated after %zu bytes, inside its header", bytes);
    file->hash = hash_bytes(HASH_START, file->header, sizeof file->header);
    reorder(HEADER_WORDS, file->header);
    REFUSE_UNLESS(file->header[FORMAT] == FORMAT_VERSION,
                  "has format version %" PRIu64 ", and this Elstar reads version %d: it is from a "
                  "later release, or damaged",
                  file->header[FORMAT], FORMAT_VERSION);
    return ELSTAR_OK;
}

static size_t method_room(const struct reading *file)
{
    return (file->header[METHOD_BYTES] + WORD - 1) / WORD * WORD;
}

static elstar_status read_rest(struct reading *file)
{
    REFUSE_UNLESS(file->header[METHOD_BYTES] <= MOST_METHOD_BYTES &&
                      file->header[VALUES] < INT64_MAX / WORD,
                  "%s", "is damaged: its header has impossible sizes");
    TRY(stream_read(file->stream, file->path, &file->rest, &file->rest_bytes));
    const size_t summed = method_room(file) + file->header[VALUES] * WORD;
    const size_t expected = summed + (size_t)CHECKSUM_WORDS * WORD;
    REFUSE_UNLESS(file->rest_bytes == expected,
                  "is damaged: it is %s, with %zu bytes instead of %zu",
                  file->rest_bytes < expected ? "truncated" : "too long",
                  sizeof file->header + file->rest_bytes, sizeof file->header + expected);
    const struct hash hash = hash_bytes(file->hash, file->rest, summed);
    const uint64_t checksum[CHECKSUM_WORDS] = {htole64(hash.low), htole64(hash.high)};
    REFUSE_UNLESS(memcmp(file->rest + summed, checksum, sizeof checksum) == 0, "%s",
                  "is damaged: its checksum does not match");
    return ELSTAR_OK;
}

static elstar_status check_fit(const struct reading *file, const elstar_dg *dg, const char *method)
{
    const uint64_t *header = file->header;
    const struct dg_plan *plan = &dg->law.plan;
    REFUSE_UNLESS(header[DIMENSION] == (uint64_t)plan->dimension &&
                      header[CELLS] == (uint64_t)dg->cells->cell_count,
                  "is for another mesh, of %" PRIu64 " cells in %" PRIu64
                  " dimensions; this one has %" PRId64 " in %d",
                  header[CELLS], header[DIMENSION], dg->cells->cell_count, plan->dimension);
    REFUSE_UNLESS(header[DEGREE] == (uint64_t)plan->nodes - 1, "is for degree %" PRIu64 ", not %d",
                  header[DEGREE], plan->nodes - 1);
    REFUSE_UNLESS(header[VARIABLES] == (uint64_t)plan->variables,
                  "is for a law of %" PRIu64 " variables, not %d", header[VARIABLES],
                  plan->variables);
    REFUSE_UNLESS(header[NEIGHBOURS] == dg->fingerprint.neighbours, "%s",
                  "is for another mesh, with as many cells but other neighbours or periodicity");
    REFUSE_UNLESS(fabs(value_of(header[SHAPE]) - dg->fingerprint.shape) <=
                      dg->fingerprint.tolerance,
                  "%s", "is for another mesh, with the same cells but in other places");
    REFUSE_UNLESS(!method || (strlen(method) == header[METHOD_BYTES] &&
                              memcmp(method, file->rest, strlen(method)) == 0),
                  "is for the method \"%.*s\", not \"%s\"", (int)header[METHOD_BYTES], file->rest,
                  method);
    REFUSE_UNLESS(header[VALUES] == (uint64_t)dg->layout->length, "%s",
                  "is damaged: its number of values does not go with its cells");
    return ELSTAR_OK;
}

elstar_status elstar_dg_read_checkpoint(elstar_dg *dg, const char *path, const char *method,
                                        elstar_vector *u, elstar_clock *clock)
{
    REQUIRE_GIVEN(dg);
    REQUIRE_GIVEN(path);
    REQUIRE_GIVEN(u);
    REQUIRE_GIVEN(clock);
    elstar_clock now;
    TRY(OPTIONS_READ(now, clock));
    struct reading file __attribute__((cleanup(reading_clear))) = {.path = path};
    TRY(read_header(&file));
    TRY(read_rest(&file));
    TRY(check_fit(&file, dg, method));
    void *values = file.rest + method_room(&file);
    reorder(dg->layout->length, values);
    TRY(elstar_vector_write(u, dg->layout->length, values));
    now.time = value_of(file.header[TIME]);
    now.steps = (int64_t)file.header[STEPS];
    return INFO_WRITE(now, clock);
}
