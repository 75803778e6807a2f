/* The files that a run reads and writes, checked before it begins so that none is lost. */
#include "common/files.h"

#include "common/program.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, FRAME_DIGITS = 6 };

static const char probe_suffix[] = ".XXXXXX";

/* Where a path leads. */
typedef struct place {
    bool exists;
    struct stat status; /* if it does */
    char *target;       /* if not: the end of its symbolic links */
} place;

typedef struct use {
    char *label;
    const named_file *file; /* NULL for a standard stream */
    place where;
} use;

typedef struct uses {
    int count, capacity;
    use *items;
} uses;

static const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The path of `name` in the folder that holds `path`, for free(). */
static char *beside(const char *path, const char *name)
{
    return format_text("%.*s%s", (int)(last_name(path) - path), path, name);
}

/* For free(). Unlike realpath(), it follows a link whose target does not exist. */
static char *follow_links(const char *path)
{
    char *at = format_text("%s", path);
    for (int links = 0; links < MOST_LINKS; links++) {
        char text[PATH_MAX] = "";
        if (readlink(at, text, sizeof text - 1) < 0)
            break;
        char *next = text[0] == '/' ? format_text("%s", text) : beside(at, text);
        free(at);
        at = next;
    }
    return at;
}

static place locate(const char *path)
{
    place where = {0};
    where.exists = stat(path, &where.status) == 0;
    where.target = where.exists ? NULL : follow_links(path);
    return where;
}

/* Makes an empty file whose name is `path` with a suffix, and returns that name for free(). It
 * returns NULL and sets errno if it cannot. */
static char *create_probe(const char *path)
{
    char *probe = format_text("%s%s", path, probe_suffix);
    const int descriptor = mkstemp(probe);
    if (descriptor >= 0) {
        close(descriptor);
        return probe;
    }
    const int cause = errno;
    free(probe);
    errno = cause;
    return NULL;
}

/* Only the file system knows which spellings it takes for one, as it may ignore case. */
static bool will_be_same(const char *first, const char *second)
{
    char *probe = create_probe(first);
    if (!probe)
        return false;
    char *other = format_text("%s%s", second, probe + strlen(first));
    const bool same = access(other, F_OK) == 0;
    unlink(probe);
    free(other);
    free(probe);
    return same;
}

static bool is_same(const place *a, const place *b)
{
    if (a->target && b->target)
        return will_be_same(a->target, b->target);
    return a->exists && b->exists && S_ISREG(a->status.st_mode) &&
           a->status.st_dev == b->status.st_dev && a->status.st_ino == b->status.st_ino;
}

static void require_room(const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        fail("cannot write %s: it is a folder", path);
    /* Renaming would replace a file that its owner has made read-only. */
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        fail("cannot write %s: %s", path, strerror(errno));
    if (exists && !S_ISREG(status.st_mode))
        return;
    /* Files are written beside their place and then renamed, so the folder counts too. */
    char *target = follow_links(path);
    char *probe = create_probe(target);
    if (!probe)
        fail("cannot write %s: %s", path, strerror(errno));
    unlink(probe);
    free(probe);
    free(target);
}

static bool may_share(const use *a, const use *b)
{
    if (!a->file || !b->file)
        return !a->file && !b->file;
    return (a->file->role == FILE_INPUT && b->file->role == FILE_INPUT) ||
           (a->file->renews && strcmp(a->file->renews, b->file->flag) == 0) ||
           (b->file->renews && strcmp(b->file->renews, a->file->flag) == 0);
}

static void require_apart(const uses *all, const use *next)
{
    for (int i = 0; i < all->count; i++)
        if (!may_share(&all->items[i], next) && is_same(&all->items[i].where, &next->where))
            fail_usage("%s and %s are the same file, so one would be lost; name another",
                       all->items[i].label, next->label);
}

/* It takes the label and the place over. */
static void add_use(uses *all, use next)
{
    require_apart(all, &next);
    if (all->count == all->capacity) {
        all->capacity = 2 * all->capacity + 8;
        all->items = reallocate(all->items, all->capacity, sizeof *all->items);
    }
    all->items[all->count++] = next;
}

static void use_destroy(use *item)
{
    free(item->label);
    free(item->where.target);
}

static void add_file(uses *all, const named_file *file)
{
    if (!file->path)
        return;
    add_use(all, (use){format_text("%s %s", file->flag, file->path), file, locate(file->path)});
    if (file->role != FILE_INPUT)
        require_room(file->path);
}

/* A rank writes to its launcher, and it is the launcher's streams that the user redirects. */
static void add_stream(uses *all, int descriptor, const char *name)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0)
        add_use(all, (use){format_text("%s", name), NULL, {.exists = true, .status = status}});
    char *launchers = format_text("/proc/%ld/fd/%d", (long)getppid(), descriptor);
    if (ranks_count() > 1 && stat(launchers, &status) == 0)
        add_use(all, (use){format_text("%s", name), NULL, {.exists = true, .status = status}});
    free(launchers);
}

char *files_frame(const char *series, int64_t number)
{
    return format_text("%.*s_%0*" PRId64 ".vtu", (int)(strlen(series) - strlen(".pvd")), series,
                       FRAME_DIGITS, number);
}

/* The series' frame whose number is in this name, for free(); or NULL if the name has none. */
static char *frame_like(const named_file *series, const char *name)
{
    const char *mark = strrchr(name, '_');
    if (!mark || strspn(mark + 1, "0123456789") < FRAME_DIGITS)
        return NULL;
    return files_frame(series->path, strtoll(mark + 1, NULL, 10));
}

/* One frame can replace another only through a symbolic link, so only those are kept in `all`. */
static void check_frame(uses *all, const named_file *series, const char *path, bool keep)
{
    use frame = {format_text("the frame %s of %s", path, series->flag), series, locate(path)};
    if (keep) {
        add_use(all, frame);
        return;
    }
    require_apart(all, &frame);
    use_destroy(&frame);
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static void check_existing_frames(uses *all, const named_file *series, bool links)
{
    char *folder = beside(series->path, ".");
    DIR *listing = opendir(folder);
    if (!listing)
        fail("cannot read the folder of %s: %s", series->path, strerror(errno));
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        char *frame = frame_like(series, entry->d_name);
        if (frame && strcmp(last_name(frame), entry->d_name) == 0 && is_link(frame) == links)
            check_frame(all, series, frame, links);
        free(frame);
    }
    closedir(listing);
    free(folder);
}

/* A frame that is not yet there can meet only a file that is not either, and that has its name. */
static void check_frames(uses *all, const named_file *series)
{
    check_existing_frames(all, series, true);
    check_existing_frames(all, series, false);
    for (int i = 0; i < all->count; i++) {
        const char *target = all->items[i].where.target;
        char *frame = target ? frame_like(series, last_name(target)) : NULL;
        if (frame && !is_link(frame))
            check_frame(all, series, frame, false);
        free(frame);
    }
}

bool files_has_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, suffix) == 0;
}

/* The files that the library writes beside a .pvtu list, one for each rank. */
static void check_parts(const uses *all, const named_file *output)
{
    const int stem = (int)(strlen(output->path) - strlen(".pvtu"));
    for (int rank = 0; rank < ranks_count(); rank++) {
        char *path = format_text("%.*s_part%d.vtu", stem, output->path, rank);
        use part = {format_text("the part %s of %s", path, output->flag), output, locate(path)};
        require_apart(all, &part);
        require_room(path);
        use_destroy(&part);
        free(path);
    }
}

void files_check(const run_flags *run, int count, const named_file *files)
{
    if (!ranks_is_first())
        return;
    const named_file records[] = {{"--trace", run->trace_path, FILE_OUTPUT, NULL},
                                  {"--dag", run->dag_path, FILE_OUTPUT, NULL}};
    uses all = {0};
    for (int i = 0; i < count; i++)
        add_file(&all, &files[i]);
    for (int i = 0; i < COUNT(records); i++)
        add_file(&all, &records[i]);
    add_stream(&all, STDOUT_FILENO, "standard output");
    add_stream(&all, STDERR_FILENO, "standard error");
    for (int i = 0; i < count; i++)
        if (files[i].path && files[i].role == FILE_SERIES)
            check_frames(&all, &files[i]);
        else if (files[i].path && files[i].role == FILE_OUTPUT &&
                 files_has_suffix(files[i].path, ".pvtu"))
            check_parts(&all, &files[i]);
    for (int i = 0; i < all.count; i++)
        use_destroy(&all.items[i]);
    free(all.items);
}
