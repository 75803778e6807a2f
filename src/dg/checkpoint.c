/* Checkpoints. docs/dg.md describes the format, which is all little-endian words of 8 bytes.
 * Only rank 0 opens the file, and the values pass through it in windows of consecutive cells. */
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/hash.h"
#include "comm/team_file.h"
#include "dg/dg.h"
#include "linalg/vector.h"

enum { FORMAT_VERSION = 1, WORD = 8, CHECKSUM_WORDS = 2, MOST_METHOD_BYTES = 1 << 16 };
enum { WINDOW_VALUES = 1 << 18 };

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
void dg_fingerprint_shape(elstar_dg *dg, const double *coordinates)
{
    const int64_t per_cell = (int64_t)dg->law.plan.dimension * dg->nodes_per_cell;
    double sum = 0, lost = 0, largest = 0;
    for (int64_t cell = 0; cell < dg->cells->cell_count; cell++)
        for (int64_t i = 0; i < per_cell; i++) {
            const double x = coordinates[cell * per_cell + i];
            const uint64_t random =
                hash_word((uint64_t)(partition_cell_number(dg->cells, cell) * per_cell + i));
            const double weight =
                (random >> 63 ? -1 : 1) * (1 + (double)(random << 1 >> 32) * 0x1p-32);
            const double term = weight * x - lost, next = sum + term;
            lost = (next - sum) - term;
            sum = next;
            largest = MAX(largest, fabs(x));
        }
    team_reduce(dg->runtime->team, ELSTAR_REDUCE_SUM, 1, &sum);
    team_reduce(dg->runtime->team, ELSTAR_REDUCE_MAX, 1, &largest);
    dg->fingerprint.shape = sum;
    dg->fingerprint.tolerance = 1e-13 * largest * sqrt((double)(dg->total_cell_count * per_cell));
}

/* A rank's values, and the window onto those of all. */
struct passage {
    const elstar_dg *dg;
    int64_t per_cell, window_cells;
    double *values, *window;
    int64_t first, end;         /* the window's cells */
    int64_t own_first, own_end; /* the rank's among them */
};

static void passage_clear(struct passage *passage)
{
    free(passage->values);
    free(passage->window);
}

static elstar_status passage_begin(struct passage *passage, const elstar_dg *dg)
{
    passage->dg = dg;
    passage->per_cell = (int64_t)dg->law.plan.variables * dg->nodes_per_cell;
    passage->window_cells = MIN(divide_up(WINDOW_VALUES, passage->per_cell), dg->total_cell_count);
    TRY(ALLOCATE(passage->values, dg->layout->length));
    return ALLOCATE(passage->window, passage->window_cells * passage->per_cell);
}

static bool passage_next(struct passage *passage)
{
    const elstar_partition *cells = passage->dg->cells;
    passage->first = passage->end;
    passage->end = MIN(passage->first + passage->window_cells, passage->dg->total_cell_count);
    passage->own_first = passage->own_end;
    while (passage->own_end < cells->cell_count &&
           partition_cell_number(cells, passage->own_end) < passage->end)
        passage->own_end++;
    return passage->first < passage->end;
}

static double *in_window(const struct passage *passage, int64_t number)
{
    return &passage->window[(number - passage->first) * passage->per_cell];
}

static size_t bytes_of(const struct passage *passage, int64_t cell_count)
{
    return (size_t)(cell_count * passage->per_cell) * WORD;
}

/* ---- Writing ---- */

struct contents {
    uint64_t header[HEADER_WORDS];
    const char *method;
    size_t method_bytes;
    struct passage *passage;
};

static void put(FILE *stream, struct hash *hash, const void *data, size_t bytes)
{
    if (!stream)
        return;
    *hash = hash_bytes(*hash, data, bytes);
    fwrite(data, 1, bytes, stream);
}

static elstar_status pack_cells(const struct passage *passage, struct payloads *payloads)
{
    TRY(payloads_create(passage->dg->runtime->team, payloads));
    for (int64_t cell = passage->own_first; cell < passage->own_end; cell++) {
        TRY(PAYLOAD_ADD_WORDS(payloads->of_rank, partition_cell_number(passage->dg->cells, cell)));
        TRY(payload_add(payloads->of_rank, &passage->values[cell * passage->per_cell],
                        bytes_of(passage, 1)));
    }
    return ELSTAR_OK;
}

static elstar_status gather_window(const struct passage *passage)
{
    SCOPED_PAYLOADS struct payloads payloads = {0};
    TRY(team_exchange(passage->dg->runtime->team, pack_cells(passage, &payloads), &payloads));
    for (int r = 0; r < payloads.count; r++)
        for (int64_t i = 0; i < payloads.of_rank[r].count; i += 1 + passage->per_cell) {
            const int64_t *words = &payloads.of_rank[r].words[i];
            memcpy(in_window(passage, words[0]), words + 1, bytes_of(passage, 1));
        }
    return ELSTAR_OK;
}

static elstar_status write_contents(FILE *stream, void *data)
{
    static const char zeros[WORD] = {0};
    const struct contents *contents = data;
    struct passage *passage = contents->passage;
    struct hash hash = HASH_START;
    put(stream, &hash, magic, WORD);
    put(stream, &hash, &contents->header[FORMAT], sizeof contents->header - WORD);
    put(stream, &hash, contents->method, contents->method_bytes);
    put(stream, &hash, zeros, -contents->method_bytes % WORD);
    while (passage_next(passage)) {
        TRY(gather_window(passage));
        put(stream, &hash, passage->window, bytes_of(passage, passage->end - passage->first));
    }
    const uint64_t checksum[CHECKSUM_WORDS] = {htole64(hash.low), htole64(hash.high)};
    put(stream, &hash, checksum, sizeof checksum);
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
    elstar_team *team = dg->runtime->team;
    const struct dg_plan *plan = &dg->law.plan;
    const size_t method_bytes = method ? strlen(method) : 0;
    REQUIRE(method_bytes <= MOST_METHOD_BYTES, "checkpoint: its method may have %d bytes",
            MOST_METHOD_BYTES);
    struct passage passage __attribute__((cleanup(passage_clear))) = {0};
    TRY_TOGETHER(team, passage_begin(&passage, dg));
    TRY_TOGETHER(team, elstar_vector_read(u, dg->layout->length, passage.values));
    struct contents contents = {
        .header = {[FORMAT] = FORMAT_VERSION,
                   [DIMENSION] = (uint64_t)plan->dimension,
                   [DEGREE] = (uint64_t)plan->nodes - 1,
                   [VARIABLES] = (uint64_t)plan->variables,
                   [CELLS] = (uint64_t)dg->total_cell_count,
                   [NEIGHBOURS] = dg->faces.hash,
                   [SHAPE] = bits_of(dg->fingerprint.shape),
                   [TIME] = bits_of(now.time),
                   [STEPS] = (uint64_t)now.steps,
                   [METHOD_BYTES] = method_bytes,
                   [VALUES] = (uint64_t)(dg->total_cell_count * passage.per_cell)},
        .method = method ? method : "",
        .method_bytes = method_bytes,
        .passage = &passage};
    reorder(HEADER_WORDS, contents.header);
    reorder(dg->layout->length, passage.values);
    return team_write(team, path, write_contents, &contents);
}

/* ---- Reading ---- */

struct reading {
    const char *path;
    FILE *stream;
    uint64_t header[HEADER_WORDS];
    char *method;
    uint64_t bytes;   /* that have been read */
    struct hash hash; /* of those */
};

static void reading_clear(struct reading *reading)
{
    if (reading->stream)
        fclose(reading->stream);
    free(reading->method);
}

#define REFUSE_UNLESS(condition, format, ...)                                                      \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return FAIL(ELSTAR_ERROR_FILE, "%s " format, file->path, __VA_ARGS__);                 \
    } while (0)

/* A file that ends early shows in `bytes`. */
static size_t take(struct reading *file, void *data, size_t bytes)
{
    const size_t taken = fread(data, 1, bytes, file->stream);
    file->hash = hash_bytes(file->hash, data, taken);
    file->bytes += taken;
    return taken;
}

static elstar_status check_readable(const struct reading *file)
{
    return file->stream && !ferror(file->stream)
               ? ELSTAR_OK
               : FAIL(ELSTAR_ERROR_FILE, "cannot read %s: %s", file->path, strerror(errno));
}

static size_t method_room(const struct reading *file)
{
    return (file->header[METHOD_BYTES] + WORD - 1) / WORD * WORD;
}

/* Another kind of file is refused from its first bytes, however long it is. */
static elstar_status read_header(struct reading *file)
{
    file->stream = fopen(file->path, "rbe");
    const size_t bytes = file->stream ? take(file, file->header, sizeof file->header) : 0;
    TRY(check_readable(file));
    REFUSE_UNLESS(memcmp(file->header, magic, MIN(bytes, WORD)) == 0, "%s",
                  "is no checkpoint of Elstar's, or is damaged at its start");
    REFUSE_UNLESS(bytes == sizeof file->header,
                  "is damaged: it is truncated after %zu bytes, inside its header", bytes);
    reorder(HEADER_WORDS, file->header);
    REFUSE_UNLESS(file->header[FORMAT] == FORMAT_VERSION,
                  "has format version %" PRIu64 ", and this Elstar reads version %d: it is from a "
                  "later release, or damaged",
                  file->header[FORMAT], FORMAT_VERSION);
    REFUSE_UNLESS(file->header[METHOD_BYTES] <= MOST_METHOD_BYTES &&
                      file->header[VALUES] < INT64_MAX / WORD,
                  "%s", "is damaged: its header has impossible sizes");
    TRY(ALLOCATE(file->method, (int64_t)method_room(file)));
    take(file, file->method, method_room(file));
    return ELSTAR_OK;
}

static void skim(struct reading *file, uint64_t end)
{
    char piece[1 << 12];
    while (file->bytes < end && take(file, piece, MIN(sizeof piece, end - file->bytes)) > 0)
        continue;
}

/* Reads on to the end, from wherever in the values. */
static elstar_status check_intact(struct reading *file)
{
    uint64_t checksum[CHECKSUM_WORDS] = {0};
    const uint64_t summed = sizeof file->header + method_room(file) + file->header[VALUES] * WORD;
    const uint64_t expected = summed + sizeof checksum;
    skim(file, summed);
    const struct hash hash = file->hash;
    take(file, checksum, sizeof checksum);
    skim(file, UINT64_MAX);
    TRY(check_readable(file));
    REFUSE_UNLESS(file->bytes == expected,
                  "is damaged: it is %s, with %" PRIu64 " bytes instead of %" PRIu64,
                  file->bytes < expected ? "truncated" : "too long", file->bytes, expected);
    REFUSE_UNLESS(checksum[0] == htole64(hash.low) && checksum[1] == htole64(hash.high), "%s",
                  "is damaged: its checksum does not match");
    return ELSTAR_OK;
}

static elstar_status check_fit(const struct reading *file, const elstar_dg *dg, const char *method)
{
    const uint64_t *header = file->header;
    const struct dg_plan *plan = &dg->law.plan;
    REFUSE_UNLESS(header[DIMENSION] == (uint64_t)plan->dimension &&
                      header[CELLS] == (uint64_t)dg->total_cell_count,
                  "is for another mesh, of %" PRIu64 " cells in %" PRIu64
                  " dimensions; this one has %" PRId64 " in %d",
                  header[CELLS], header[DIMENSION], dg->total_cell_count, plan->dimension);
    REFUSE_UNLESS(header[DEGREE] == (uint64_t)plan->nodes - 1, "is for degree %" PRIu64 ", not %d",
                  header[DEGREE], plan->nodes - 1);
    REFUSE_UNLESS(header[VARIABLES] == (uint64_t)plan->variables,
                  "is for a law of %" PRIu64 " variables, not %d", header[VARIABLES],
                  plan->variables);
    REFUSE_UNLESS(header[NEIGHBOURS] == dg->faces.hash, "%s",
                  "is for another mesh, with as many cells but other neighbours or periodicity");
    REFUSE_UNLESS(fabs(value_of(header[SHAPE]) - dg->fingerprint.shape) <=
                      dg->fingerprint.tolerance,
                  "%s", "is for another mesh, with the same cells but in other places");
    REFUSE_UNLESS(!method || (strlen(method) == header[METHOD_BYTES] &&
                              memcmp(method, file->method, strlen(method)) == 0),
                  "is for the method \"%.*s\", not \"%s\"", (int)header[METHOD_BYTES], file->method,
                  method);
    REFUSE_UNLESS(header[VALUES] ==
                      (uint64_t)(dg->total_cell_count * plan->variables * dg->nodes_per_cell),
                  "%s", "is damaged: its number of values does not go with its cells");
    return ELSTAR_OK;
}

/* Damage is the better reason to give, if there is any. */
static elstar_status open_checkpoint(struct reading *file, const elstar_dg *dg, const char *method)
{
    TRY(read_header(file));
    const elstar_status fit = check_fit(file, dg, method);
    if (fit != ELSTAR_OK)
        TRY(check_intact(file));
    return fit;
}

static void read_values(struct reading *file, struct passage *passage)
{
    while (passage_next(passage)) {
        const size_t bytes = bytes_of(passage, passage->end - passage->first);
        if (file->stream)
            take(file, passage->window, bytes);
        team_broadcast(passage->dg->runtime->team, passage->window, bytes);
        for (int64_t cell = passage->own_first; cell < passage->own_end; cell++)
            memcpy(&passage->values[cell * passage->per_cell],
                   in_window(passage, partition_cell_number(passage->dg->cells, cell)),
                   bytes_of(passage, 1));
    }
    reorder(passage->dg->layout->length, passage->values);
}

static elstar_status write_clock(const struct reading *file, elstar_clock *clock)
{
    const elstar_clock found = {.time = value_of(file->header[TIME]),
                                .steps = (int64_t)file->header[STEPS]};
    return INFO_WRITE(found, clock);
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
    elstar_team *team = dg->runtime->team;
    struct reading file
        __attribute__((cleanup(reading_clear))) = {.path = path, .hash = HASH_START};
    struct passage passage __attribute__((cleanup(passage_clear))) = {0};
    TRY_TOGETHER(team, team_rank(team) == 0 ? open_checkpoint(&file, dg, method) : ELSTAR_OK);
    TRY_TOGETHER(team, passage_begin(&passage, dg));
    read_values(&file, &passage);
    TRY_TOGETHER(team, file.stream ? check_intact(&file) : ELSTAR_OK);
    team_broadcast(team, file.header, sizeof file.header);
    TRY(elstar_vector_write(u, dg->layout->length, passage.values));
    return write_clock(&file, clock);
}

elstar_status elstar_dg_read_checkpoint_clock(const char *path, elstar_clock *clock)
{
    REQUIRE_GIVEN(path);
    REQUIRE_GIVEN(clock);
    struct reading file
        __attribute__((cleanup(reading_clear))) = {.path = path, .hash = HASH_START};
    TRY(read_header(&file));
    return write_clock(&file, clock);
}
