/* Files that the ranks of a team write together. */
#ifndef ELSTAR_COMM_TEAM_FILE_H
#define ELSTAR_COMM_TEAM_FILE_H

#include "base/file.h"
#include "comm/team.h"

/* As file_write(), on rank 0. The other ranks call `write` too, with a NULL stream. It may fail on
 * some alone only after its last call that needs all. */
elstar_status team_write(elstar_team *team, const char *path,
                         elstar_status (*write)(FILE *stream, void *data), void *data);

/* The same, with the texts of all ranks one after the other. */
elstar_status team_write_text(elstar_team *team, const char *path,
                              elstar_status (*write)(FILE *stream, void *data), void *data);

/* A file that all ranks and their threads write, each at its own places. */
struct team_file {
    elstar_team *team;
    const char *path;
    bool relayed; /* some rank cannot open rank 0's file, so all parts go through rank 0 */
    /* Rank 0's is the new file. The others only have its stream, unless it is relayed. */
    struct new_file file;
    FILE *spool; /* on rank 0, in place of a pipe, which cannot be written out of order */
};

/* A file that has not been published is removed. */
void team_file_clear(struct team_file *self);
#define SCOPED_TEAM_FILE __attribute__((cleanup(team_file_clear)))

/* For all ranks together. `path` must outlive the file. */
elstar_status team_file_open(elstar_team *team, const char *path, struct team_file *self);

/* For any thread of rank 0. */
elstar_status team_file_write(const struct team_file *self, int64_t place, const void *data,
                              int64_t bytes);

/* For all ranks together, each with its own part, which may be empty. */
elstar_status team_file_write_parts(const struct team_file *self, int64_t place, const void *data,
                                    int64_t bytes);

/* For all ranks together: the contents are on the disk, but not yet under the file's name. */
elstar_status team_file_close(struct team_file *self);
elstar_status team_file_publish(struct team_file *self);

#endif
