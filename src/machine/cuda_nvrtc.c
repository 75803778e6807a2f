/* NVRTC's version. src/jit/nvrtc.c compiles with it. */
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>

#include "machine/cuda.h"

static char version[32];

static void read_version(void)
{
    int major = 0, minor = 0;
    nvrtcVersion(&major, &minor);
    snprintf(version, sizeof version, "%d.%d", major, minor);
}

const char *cuda_version(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_version);
    return version;
}
