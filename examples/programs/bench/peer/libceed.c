/* libCEED as a contestant: its resources, its vectors, and the engine that suits its memory. */
#include "bench/peer.h"

#include "bench/peer/engine.h"
#include "bench/peer/operator.h"
#include "common/program.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct peer {
    peer_system system;
    const engine *runs_on;
    bool recomputed;
};

void check_ceed(Ceed ceed, int code)
{
    if (code == CEED_ERROR_SUCCESS)
        return;
    const char *message = "";
    CeedGetErrorMessage(ceed, &message);
    fail("libCEED: %s", message);
}

double *peer_take(const peer_system *system, CeedVector vector, CeedMemType where)
{
    double *values = NULL;
    check_ceed(system->ceed, CeedVectorGetArray(vector, where, &values));
    return values;
}

void peer_give_back(const peer_system *system, CeedVector vector, double *values)
{
    check_ceed(system->ceed, CeedVectorRestoreArray(vector, &values));
}

void peer_apply_direction(const peer_system *system)
{
    check_ceed(system->ceed,
               CeedOperatorApply(system->op, system->p, system->q, CEED_REQUEST_IMMEDIATE));
}

static void exit_for_resource(int signal_number)
{
    (void)signal_number;
    _Exit(STATUS_USAGE);
}

/* On a name that it does not know, libCEED prints the nearest and aborts, whatever its handler. */
void peer_require(const char *resource)
{
    setenv("CEED_ERROR_HANDLER", "store", 1);
    void (*const previous)(int) = signal(SIGABRT, exit_for_resource);
    Ceed ceed = NULL;
    if (CeedInit(resource, &ceed) != CEED_ERROR_SUCCESS)
        fail_usage("--peer: this libCEED lacks %s, or cannot start it on this machine", resource);
    signal(SIGABRT, previous);
    CeedDestroy(&ceed);
}

/* Its GPU backends compile against its installed headers. Looking beside the library that was
 * loaded lets the installation be moved. */
static void add_header_folder(Ceed ceed)
{
    Dl_info library;
    if (!dladdr(dlsym(RTLD_DEFAULT, "CeedInit"), &library))
        return;
    char *folder =
        format_text("%.*s../include/", (int)(basename(library.dli_fname) - library.dli_fname),
                    library.dli_fname);
    check_ceed(ceed, CeedAddJitSourceRoot(ceed, folder));
    free(folder);
}

static const engine *choose_engine(Ceed ceed, const char *resource)
{
    CeedMemType memory = CEED_MEM_HOST;
    check_ceed(ceed, CeedGetPreferredMemType(ceed, &memory));
    if (memory == CEED_MEM_HOST)
        return &host_engine;
#ifdef HAVE_CUBLAS
    if (strncmp(resource, "/gpu/cuda/", strlen("/gpu/cuda/")) == 0)
        return &cublas_engine;
#endif
    fail("%s cannot be timed: only CUDA resources can, in a build with CUDA and cuBLAS", resource);
}

static CeedVector create_zeros(const peer_system *system)
{
    CeedVector vector = NULL;
    check_ceed(system->ceed, CeedVectorCreate(system->ceed, system->length, &vector));
    check_ceed(system->ceed, CeedVectorSetValue(vector, 0));
    return vector;
}

static void apply(void *state, int64_t count)
{
    const peer *other = state;
    const peer_system *system = &other->system;
    for (int64_t i = 0; i < count; i++)
        check_ceed(system->ceed,
                   CeedOperatorApply(system->op, system->b, system->x, CEED_REQUEST_IMMEDIATE));
    if (other->runs_on->wait)
        other->runs_on->wait();
}

static double iterate(void *state, int iterations)
{
    const peer *other = state;
    return other->runs_on->iterate(&other->system, iterations);
}

peer *peer_create(const char *resource, const peer_input *input, bool recomputed)
{
    peer *other = allocate(1, sizeof *other);
    peer_system *system = &other->system;
    if (CeedInit(resource, &system->ceed) != CEED_ERROR_SUCCESS)
        fail("libCEED cannot start %s on this machine", resource);
    add_header_folder(system->ceed);
    other->runs_on = choose_engine(system->ceed, resource);
    other->recomputed = recomputed;

    system->length = input->work->space_info.length;
    check_ceed(system->ceed, CeedVectorCreate(system->ceed, system->length, &system->b));
    check_ceed(system->ceed,
               CeedVectorSetArray(system->b, CEED_MEM_HOST, CEED_COPY_VALUES, (double *)input->b));
    system->x = create_zeros(system);
    if (!recomputed) {
        system->r = create_zeros(system);
        system->p = create_zeros(system);
        system->q = create_zeros(system);
    }
    char *source_path = peer_write_source();
    system->op = peer_operator_create(system->ceed, source_path, input, recomputed);
    apply(other, 1);
    unlink(source_path);
    free(source_path);
    return other;
}

void peer_destroy(peer *other)
{
    if (!other)
        return;
    peer_system *system = &other->system;
    CeedVector *const vectors[] = {&system->b, &system->x, &system->r, &system->p, &system->q};
    for (int i = 0; i < COUNT(vectors); i++)
        check_ceed(system->ceed, CeedVectorDestroy(vectors[i]));
    check_ceed(system->ceed, CeedOperatorDestroy(&system->op));
    if (CeedDestroy(&system->ceed) != CEED_ERROR_SUCCESS)
        fail("libCEED cannot end");
    free(other);
}

contestant peer_contestant(peer *other)
{
    return (contestant){
        .state = other, .apply = apply, .iterate = other->recomputed ? NULL : iterate};
}

double *peer_read_product(peer *other)
{
    const peer_system *system = &other->system;
    double *copy = allocate(system->length, sizeof *copy);
    const double *values = NULL;
    /* Taken for writing, the vector would move to the host, and libCEED would zero it there. */
    check_ceed(system->ceed, CeedVectorGetArrayRead(system->x, CEED_MEM_HOST, &values));
    memcpy(copy, values, (size_t)system->length * sizeof *copy);
    check_ceed(system->ceed, CeedVectorRestoreArrayRead(system->x, &values));
    return copy;
}
