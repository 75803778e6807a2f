/* The CPU's model and features, as /proc/cpuinfo has them. */
#ifndef ELSTAR_RUNTIME_CPU_H
#define ELSTAR_RUNTIME_CPU_H

const char *cpu_model(void);
const char *cpu_features(void);
int cpu_vector_bytes(void);

#endif
