/* Any bytes are a whole checkpoint, or are refused and change nothing.
 *
 * An input is a change to a checkpoint that the harness writes itself, so inputs outlive changes of
 * the format. Byte 0 holds the flags below, byte 1 is added to the length, with its sign, and the
 * rest is combined with the file by exclusive or. */
#include <endian.h>
#include <string.h>

#include "base/hash.h"
#include "faults/advection.h"
#include "faults/fuzz.h"

const char *const fuzz_inputs[] = {"tests/faults/inputs/checkpoint/*", NULL};

enum { MEND_CHECKSUM = 1, ANY_METHOD = 2, SHORTEN_MORE = 4 };
enum { SIDE = 2, LENGTH = SIDE * SIDE * ADVECTION_NODES, CHECKSUM_BYTES = 16, MOST_BYTES = 1024 };

static const char method[] = "central flux";
static advection scene;
static uint8_t original[MOST_BYTES];
static size_t original_bytes;
static double before[LENGTH];

static void end(void)
{
    advection_clear(&scene);
}

static void begin(void)
{
    INSIST(advection_create(SIDE, &scene) == ELSTAR_OK && atexit(end) == 0);
    char path[4096];
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/checkpoint-XXXXXX", folder ? folder : "/tmp");
    INSIST(close(mkstemp(path)) == 0);
    INSIST(elstar_vector_fill(scene.u, 0.5) == ELSTAR_OK);
    INSIST(elstar_dg_write_checkpoint(scene.dg, path, method, scene.u,
                                      ELSTAR_OPTIONS(elstar_clock, .time = 1.5, .steps = 7)) ==
           ELSTAR_OK);
    FILE *stream = fopen(path, "rb");
    INSIST(stream && unlink(path) == 0);
    original_bytes = fread(original, 1, sizeof original, stream);
    INSIST(fclose(stream) == 0 && original_bytes + INT8_MAX <= MOST_BYTES);
    for (int i = 0; i < LENGTH; i++)
        before[i] = i;
}

/* Says whether it was right already. */
static bool mend_checksum(uint8_t *file, size_t bytes)
{
    if (bytes < CHECKSUM_BYTES)
        return false;
    const struct hash hash = hash_bytes(HASH_START, file, bytes - CHECKSUM_BYTES);
    const uint64_t checksum[] = {htole64(hash.low), htole64(hash.high)};
    const bool right = memcmp(file + bytes - CHECKSUM_BYTES, checksum, CHECKSUM_BYTES) == 0;
    memcpy(file + bytes - CHECKSUM_BYTES, checksum, CHECKSUM_BYTES);
    return right;
}

static void check_reading(uint8_t *file, size_t bytes, const char *wanted_method)
{
    const char *path = fuzz_file(file, bytes);
    elstar_clock clock = {.size = sizeof clock, .time = -1, .steps = -1};
    double after[LENGTH];
    INSIST(elstar_vector_write(scene.u, LENGTH, before) == ELSTAR_OK);
    const elstar_status status =
        elstar_dg_read_checkpoint(scene.dg, path, wanted_method, scene.u, &clock);
    if (status != ELSTAR_OK) {
        INSIST(status == ELSTAR_ERROR_FILE && strstr(elstar_error_message(), path));
        INSIST(bytes != original_bytes || memcmp(file, original, bytes) != 0);
        INSIST(clock.time == -1 && clock.steps == -1);
    } else {
        INSIST(bytes > sizeof after + CHECKSUM_BYTES && mend_checksum(file, bytes));
    }
    INSIST(elstar_vector_read(scene.u, LENGTH, after) == ELSTAR_OK);
    for (size_t i = 0; i < LENGTH; i++) {
        double expected = before[i];
        if (status == ELSTAR_OK) {
            uint64_t word = 0;
            memcpy(&word, file + bytes - CHECKSUM_BYTES - (LENGTH - i) * sizeof word, sizeof word);
            word = le64toh(word);
            memcpy(&expected, &word, sizeof word);
        }
        INSIST(after[i] == expected || (after[i] != after[i] && expected != expected));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    if (!scene.dg)
        begin();
    if (bytes < 2)
        return 0;
    const long length = (long)original_bytes + (int8_t)data[1] - (data[0] & SHORTEN_MORE ? 255 : 0);
    const size_t file_bytes = length > 0 ? (size_t)length : 0;
    uint8_t file[MOST_BYTES];
    for (size_t i = 0; i < file_bytes; i++)
        file[i] = original[i] ^ (i + 2 < bytes ? data[i + 2] : 0);
    if (data[0] & MEND_CHECKSUM)
        mend_checksum(file, file_bytes);
    check_reading(file, file_bytes, data[0] & ANY_METHOD ? NULL : method);
    return 0;
}
