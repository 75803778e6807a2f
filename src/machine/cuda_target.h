/* What NVRTC compiles a card's kernels for. Architectures are as in struct cuda_card, and versions
 * as in CUDA's own macros: 11080 for 11.8. */
#ifndef ELSTAR_MACHINE_CUDA_TARGET_H
#define ELSTAR_MACHINE_CUDA_TARGET_H

#include "machine/cuda.h"

/* The first with an atomic addition of doubles. */
enum { OLDEST_ARCHITECTURE = 60, MOST_ARCHITECTURES = 64 };

struct cuda_compiler {
    int version;
    int count, architectures[MOST_ARCHITECTURES]; /* that it knows, ascending */
};

struct cuda_target {
    int architecture;     /* 0 if the card is too old */
    bool is_ptx;          /* the driver translates the kernel for a card that is newer than this */
    bool has_bulk_copies; /* Hopper's, which NVRTC knows from version 12 */
};

struct cuda_target cuda_choose_target(const struct cuda_compiler *compiler, int architecture);

/* Fails for a card that is too old, with a message that names the card and the version. */
elstar_status cuda_check_card(const struct cuda_compiler *compiler, const struct cuda_card *card);

/* This process's NVRTC, without the architectures above ELSTAR_CUDA_ARCHITECTURE. It needs no GPU.
 * In a build without CUDA it knows no architecture. */
struct cuda_compiler cuda_compiler(void);

/* The choice for this process's NVRTC. */
struct cuda_target cuda_target(int architecture);

#endif
