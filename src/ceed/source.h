/* A qfunction's header as one text. */
#ifndef ELSTAR_CEED_SOURCE_H
#define ELSTAR_CEED_SOURCE_H

#include "version.h"

/* Writes libCEED's types and then the file, each with the files that it includes. */
int source_write(FILE *stream, CeedQFunction qfunction, const char *path);

#endif
