/* elstar-calibrate: lets StarPU save its figures for the buses, if it must, without opening a GPU.
 * See calibrate_cuda.c. */
#include <starpu.h>

int main(void)
{
    struct starpu_conf settings;
    starpu_conf_init(&settings);
    settings.precedence_over_environment_variables = 1;
    settings.ncpus = 1;
    settings.ncuda = 0; /* the GPUs are measured all the same */
    settings.nopencl = 0;
    if (starpu_init(&settings) != 0)
        return 1;
    starpu_shutdown();
    return 0;
}
