/* The CPU's model and features, as /proc/cpuinfo has them. */
#ifndef ELSTAR_MACHINE_CPU_H
#define ELSTAR_MACHINE_CPU_H

struct cpu {
    char model[256];
    char identity[8192]; /* differs between CPUs that may not run each other's native code */
    int vector_bytes;
};

/* From the text of /proc/cpuinfo, of any architecture. */
void cpu_describe(const char *cpuinfo, struct cpu *cpu);

/* Of this machine. */
const char *cpu_model(void);
const char *cpu_identity(void);
int cpu_vector_bytes(void);

#endif
