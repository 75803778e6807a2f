/* Files that the ranks of a team write together. */
#include "comm/team_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "comm/communicator.h"

enum { PIECE_BYTES = 1 << 20 };

/* To rank 0. A piece that is not full ends the data. */
static void send_pieces(elstar_team *team, const char *data, int64_t bytes)
{
    for (int64_t done = 0; done <= bytes; done += PIECE_BYTES)
        communicator_send(team->communicator, 0, data + done,
                          (size_t)MIN(bytes - done, PIECE_BYTES));
}

/* ---- Streams that rank 0 writes ---- */

struct writing {
    elstar_team *team;
    elstar_status (*write)(FILE *stream, void *data);
    void *data;
};

static elstar_status write_opened(FILE *stream, void *data)
{
    const struct writing *writing = data;
    TRY_TOGETHER(writing->team, ELSTAR_OK);
    return writing->write(stream, writing->data);
}

elstar_status team_write(elstar_team *team, const char *path,
                         elstar_status (*write)(FILE *stream, void *data), void *data)
{
    /* All ranks agree after the opening and after the writing. If the opening fails, rank 0 skips
     * write_opened(), and the others return at their first agreement. */
    if (team_rank(team) == 0)
        return team_agree(team,
                          file_write(path, write_opened, &(struct writing){team, write, data}));
    TRY_TOGETHER(team, ELSTAR_OK);
    return team_agree(team, write(NULL, data));
}

static elstar_status send_text(const struct writing *writing)
{
    SCOPED char *text = NULL;
    TRY_TOGETHER(writing->team, text_collect(&text, writing->write, writing->data));
    send_pieces(writing->team, text, (int64_t)strlen(text));
    return ELSTAR_OK;
}

static elstar_status join_texts(FILE *stream, void *data)
{
    const struct writing *writing = data;
    elstar_team *team = writing->team;
    if (!stream)
        return send_text(writing);
    SCOPED char *piece = NULL;
    const elstar_status status = ALLOCATE(piece, PIECE_BYTES);
    TRY_TOGETHER(team, status != ELSTAR_OK ? status : writing->write(stream, writing->data));
    for (int r = 1; r < team_size(team); r++)
        for (size_t bytes = PIECE_BYTES; bytes == PIECE_BYTES;) {
            bytes = communicator_receive(team->communicator, r, piece, PIECE_BYTES);
            fwrite(piece, 1, bytes, stream);
        }
    return ELSTAR_OK;
}

elstar_status team_write_text(elstar_team *team, const char *path,
                              elstar_status (*write)(FILE *stream, void *data), void *data)
{
    return team_write(team, path, join_texts, &(struct writing){team, write, data});
}

/* ---- Files in which each rank writes at its own places ---- */

void team_file_clear(struct team_file *self)
{
    new_file_clear(&self->file);
    if (self->spool)
        fclose(self->spool);
}

/* It takes the descriptor, which may be -1. */
static FILE *stream_of(int descriptor, const char *mode)
{
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (descriptor >= 0 && !stream)
        close(descriptor);
    return stream;
}

static elstar_status create(struct team_file *self)
{
    TRY(new_file_open(self->path, &self->file));
    if (lseek(fileno(self->file.stream), 0, SEEK_CUR) >= 0)
        return ELSTAR_OK;
    self->spool = stream_of(memfd_create("elstar", MFD_CLOEXEC), "w+b");
    return self->spool ? ELSTAR_OK : file_cannot_write(self->path);
}

/* The temporary name is random, so a rank that finds it has found rank 0's file. */
static void join(struct team_file *self)
{
    char name[PATH_MAX] = "";
    if (self->file.temporary)
        snprintf(name, sizeof name, "%s", self->file.temporary);
    team_broadcast(self->team, name, sizeof name);
    if (team_rank(self->team) > 0)
        self->file = (struct new_file){.path = self->path,
                                       .stream = stream_of(open(name, O_WRONLY | O_CLOEXEC), "wb")};
    self->relayed = team_sum(self->team, !self->file.stream) > 0;
}

elstar_status team_file_open(elstar_team *team, const char *path, struct team_file *self)
{
    *self = (struct team_file){.team = team_if_several(team), .path = path};
    TRY_TOGETHER(self->team, team_rank(team) == 0 ? create(self) : ELSTAR_OK);
    if (self->team)
        join(self);
    return ELSTAR_OK;
}

/* Without a lock, an NFS client may write whole pages, and with them a neighbour's bytes. File
 * systems that have no locks do not need them. */
static void set_lock(int descriptor, short type, int64_t place, int64_t bytes)
{
    fcntl(descriptor, F_SETLK,
          &(struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = place, .l_len = bytes});
}

elstar_status team_file_write(const struct team_file *self, int64_t place, const void *data,
                              int64_t bytes)
{
    if (bytes == 0)
        return ELSTAR_OK;
    const int descriptor = fileno(self->spool ? self->spool : self->file.stream);
    const bool shared = self->team && !self->relayed;
    if (shared)
        set_lock(descriptor, F_WRLCK, place, bytes);
    elstar_status status = ELSTAR_OK;
    for (int64_t done = 0; done < bytes && status == ELSTAR_OK;) {
        const ssize_t written =
            pwrite(descriptor, (const char *)data + done, (size_t)(bytes - done), place + done);
        if (written > 0)
            done += written;
        else if (written == 0 || errno != EINTR)
            status = file_cannot_write(self->path);
    }
    if (shared)
        set_lock(descriptor, F_UNLCK, place, bytes);
    /* The disk can work while the rest is computed, and closing then has little to wait for. */
    if (status == ELSTAR_OK && bytes >= PIECE_BYTES / 16)
        sync_file_range(descriptor, place, bytes, SYNC_FILE_RANGE_WRITE);
    return status;
}

/* After a failure the pieces are still received, since their senders wait. */
static elstar_status receive_parts(const struct team_file *self, char *piece)
{
    struct communicator *communicator = self->team->communicator;
    elstar_status status = ELSTAR_OK;
    for (int rank = 1; rank < team_size(self->team); rank++) {
        int64_t place = 0;
        communicator_receive(communicator, rank, &place, sizeof place);
        for (int64_t bytes = PIECE_BYTES; bytes == PIECE_BYTES; place += bytes) {
            bytes = (int64_t)communicator_receive(communicator, rank, piece, PIECE_BYTES);
            if (status == ELSTAR_OK)
                status = team_file_write(self, place, piece, bytes);
        }
    }
    return status;
}

elstar_status team_file_write_parts(const struct team_file *self, int64_t place, const void *data,
                                    int64_t bytes)
{
    if (!self->relayed)
        return team_agree(self->team, team_file_write(self, place, data, bytes));
    if (team_rank(self->team) > 0) {
        TRY_TOGETHER(self->team, ELSTAR_OK);
        communicator_send(self->team->communicator, 0, &place, sizeof place);
        send_pieces(self->team, data, bytes);
        return team_agree(self->team, ELSTAR_OK);
    }
    SCOPED char *piece = NULL;
    const elstar_status status = ALLOCATE(piece, PIECE_BYTES);
    TRY_TOGETHER(self->team,
                 status != ELSTAR_OK ? status : team_file_write(self, place, data, bytes));
    return team_agree(self->team, receive_parts(self, piece));
}

static elstar_status close_own(struct team_file *self)
{
    char piece[BUFSIZ];
    while (self->spool && !feof(self->spool)) {
        const size_t bytes = fread(piece, 1, sizeof piece, self->spool);
        if (ferror(self->spool) || fwrite(piece, 1, bytes, self->file.stream) != bytes)
            return file_cannot_write(self->path);
    }
    return self->file.stream ? new_file_close(&self->file) : ELSTAR_OK;
}

elstar_status team_file_close(struct team_file *self)
{
    return team_agree(self->team, close_own(self));
}

elstar_status team_file_publish(struct team_file *self)
{
    return team_agree(self->team, new_file_publish(&self->file));
}
