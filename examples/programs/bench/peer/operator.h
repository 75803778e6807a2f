/* A bake-off problem's operator in libCEED. */
#ifndef BENCH_PEER_OPERATOR_H
#define BENCH_PEER_OPERATOR_H

#include "bench/peer.h"

#include <ceed.h>

/** Writes the qfunctions to a temporary file, from which libCEED's backends may compile them when
 * an operator is first applied. Returns its path, for unlink() and free(). */
char *peer_write_source(void);

CeedOperator peer_operator_create(Ceed ceed, const char *source_path, const peer_input *input,
                                  bool recomputed);

#endif
