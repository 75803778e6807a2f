/* The peer of a build without libCEED. Only peer_require() is ever reached. */
#include "bench/peer.h"

#include "common/program.h"

static _Noreturn void refuse(void)
{
    fail_usage("--peer needs a build with libCEED: configure with --with-libceed=DIR");
}

void peer_require(const char *resource)
{
    (void)resource;
    refuse();
}

peer *peer_create(const char *resource, const peer_input *input, bool recomputed)
{
    (void)resource, (void)input, (void)recomputed;
    refuse();
}

void peer_destroy(peer *other)
{
    (void)other;
    refuse();
}

contestant peer_contestant(peer *other)
{
    (void)other;
    refuse();
}

double *peer_read_product(peer *other)
{
    (void)other;
    refuse();
}
