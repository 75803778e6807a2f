/* Each family's StarPU codelet. Its argument is a list of works. */
#ifndef ELSTAR_EXEC_CODELET_H
#define ELSTAR_EXEC_CODELET_H

#include "exec/work.h"

/* Independent works in a row, whose commands a GPU may take in turns. */
enum { MOST_INDEPENDENT_WORKS = 32 };

struct starpu_codelet;
struct starpu_codelet *family_codelet(enum family family);

/* Makes another codelet like one of those, without reading what StarPU writes into them. */
void family_codelet_init(struct starpu_codelet *copy, const struct starpu_codelet *original);

/* If set, it sees every launch on a GPU. A benchmark replays them without StarPU. */
extern void (*launch_observer)(const struct cuda_launch *launch, int64_t items, int count,
                               const void *arguments, size_t argument_bytes);

#endif
