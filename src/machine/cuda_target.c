/* What NVRTC compiles a card's kernels for. */
#include "machine/cuda_target.h"

#include <pthread.h>
#include <stdlib.h>

#ifdef HAVE_CUDA
#include <nvrtc.h>
#endif

struct cuda_target cuda_choose_target(const struct cuda_compiler *compiler, int architecture)
{
    int newest = 0;
    for (int i = 0; i < compiler->count && compiler->architectures[i] <= architecture; i++)
        newest = compiler->architectures[i];
    if (newest < OLDEST_ARCHITECTURE)
        return (struct cuda_target){0};
    return (struct cuda_target){.architecture = newest,
                                .is_ptx = newest != architecture,
                                .has_bulk_copies = newest >= 90 && compiler->version >= 12000};
}

elstar_status cuda_check_card(const struct cuda_compiler *compiler, const struct cuda_card *card)
{
    if (cuda_choose_target(compiler, card->architecture).architecture != 0)
        return ELSTAR_OK;
    return FAIL(ELSTAR_ERROR_RUNTIME,
                "the %s has compute capability %d.%d, for which CUDA %d.%d cannot compile Elstar's "
                "kernels; %s",
                card->name, card->architecture / 10, card->architecture % 10,
                compiler->version / 1000, compiler->version % 1000 / 10,
                card->architecture < OLDEST_ARCHITECTURE
                    ? "they need 6.0 or later"
                    : "build StarPU and Elstar with an older toolkit, such as CUDA 12");
}

static struct cuda_compiler installed;

static void ask_nvrtc(void)
{
#ifdef HAVE_CUDA
    int major = 0, minor = 0, count = 0;
    nvrtcVersion(&major, &minor);
    installed.version = 1000 * major + 10 * minor;
    if (nvrtcGetNumSupportedArchs(&count) == NVRTC_SUCCESS && count <= MOST_ARCHITECTURES &&
        nvrtcGetSupportedArchs(installed.architectures) == NVRTC_SUCCESS)
        installed.count = count;
#endif
}

struct cuda_compiler cuda_compiler(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_nvrtc);
    struct cuda_compiler compiler = installed;
    const char *setting = getenv("ELSTAR_CUDA_ARCHITECTURE");
    const long newest = setting ? strtol(setting, NULL, 10) : 0;
    while (newest >= OLDEST_ARCHITECTURE && compiler.count > 1 &&
           compiler.architectures[compiler.count - 1] > newest)
        compiler.count--;
    return compiler;
}

struct cuda_target cuda_target(int architecture)
{
    const struct cuda_compiler compiler = cuda_compiler();
    return cuda_choose_target(&compiler, architecture);
}
