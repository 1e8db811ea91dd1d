/* Making, sharing and removing the segment, and handing out its records. */
#include "core/probe/segment.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define SEGMENT_BYTES ((size_t)(JT_MAX_RECORDS + 1) * JT_RECORD_BYTES)

struct jt_spare {
    uint64_t words[JT_RECORD_WORDS];
    struct jt_spare *next, **link;
};

static pthread_mutex_t open_mutex = PTHREAD_MUTEX_INITIALIZER;
static jittop_probe *open_probes;

void jt_words_set_text(uint64_t *words, size_t count, const char *text)
{
    size_t length = text ? strnlen(text, count * sizeof *words - 1) : 0;
    for (size_t i = 0, done = 0; i < count; i++, done += sizeof *words) {
        uint64_t word = 0;
        if (done < length)
            memcpy(&word, text + done, length - done < sizeof word ? length - done : sizeof word);
        jt_word_set(&words[i], word);
    }
}

/* Removes what killed programs left. A pid from another namespace means nothing here, so the lock must be free too. */
static void sweep(void)
{
    DIR *directory = opendir(JT_PROBE_DIRECTORY);
    for (const struct dirent *entry = NULL; directory && (entry = readdir(directory));) {
        if (strncmp(entry->d_name, JT_PROBE_PREFIX, strlen(JT_PROBE_PREFIX)) != 0)
            continue;
        long pid = strtol(entry->d_name + strlen(JT_PROBE_PREFIX), NULL, 10);
        if (pid <= 0 || (pid != getpid() && (kill((pid_t)pid, 0) == 0 || errno != ESRCH)))
            continue;
        int fd = openat(dirfd(directory), entry->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
            unlinkat(dirfd(directory), entry->d_name, 0);
        if (fd >= 0)
            close(fd);
    }
    if (directory)
        closedir(directory);
}

static void write_header(jittop_probe *probe, const char *name, const char *version)
{
    jt_word_set(&probe->words[JT_HEADER_FORMAT], JT_PROBE_FORMAT);
    jt_word_set(&probe->words[JT_HEADER_PID], (uint64_t)probe->pid);
    jt_words_set_text(&probe->words[JT_HEADER_NAME], JT_NAME_WORDS, name);
    jt_words_set_text(&probe->words[JT_HEADER_VERSION], JT_VERSION_WORDS, version);
    jt_words_set_text(&probe->words[JT_HEADER_MAGIC], 1, JT_PROBE_MAGIC);
}

/* Returns an errno value. The file gets its name only when it is mapped and has its header. */
static int share(jittop_probe *probe, const char *name, const char *version)
{
    const char *wish = getenv("JITTOP_PROBE");
    struct rlimit largest;
    if (wish && strcasecmp(wish, "off") == 0)
        return ECANCELED;
    if (getrlimit(RLIMIT_FSIZE, &largest) == 0 && largest.rlim_cur < SEGMENT_BYTES)
        return EFBIG; /* trying would raise SIGXFSZ */
    sweep();
    char draft[] = JT_PROBE_DIRECTORY "/.jittop-probe-XXXXXX";
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return errno;
    /* Pages are reserved before use, since touching one on a full file system would raise SIGBUS. */
    int error = ftruncate(fd, (off_t)SEGMENT_BYTES) < 0 ? errno : posix_fallocate(fd, 0, JT_RECORD_BYTES);
    void *words = error ? MAP_FAILED : mmap(NULL, SEGMENT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (words != MAP_FAILED) {
        probe->words = words;
        write_header(probe, name, version);
        flock(fd, LOCK_EX | LOCK_NB);
        snprintf(probe->path, sizeof probe->path, JT_PROBE_DIRECTORY "/" JT_PROBE_PREFIX "%d.%s", probe->pid,
                 strrchr(draft, '-') + 1);
        if (rename(draft, probe->path) == 0) {
            probe->fd = fd;
            return 0;
        }
    }
    error = error ? error : errno;
    if (words != MAP_FAILED)
        munmap(words, SEGMENT_BYTES);
    probe->words = NULL;
    unlink(draft);
    close(fd);
    return error;
}

jittop_probe *jittop_probe_open(const char *name, const char *version)
{
    int callers_errno = errno;
    jittop_probe *probe = calloc(1, sizeof *probe);
    if (!probe)
        return NULL;
    pthread_mutex_init(&probe->mutex, NULL);
    probe->fd = -1;
    probe->pid = getpid();
    probe->error = share(probe, name, version);
    pthread_mutex_lock(&open_mutex);
    probe->next = open_probes;
    open_probes = probe;
    pthread_mutex_unlock(&open_mutex);
    errno = callers_errno;
    return probe;
}

static void remove_file(const jittop_probe *probe)
{
    if (probe->fd >= 0 && probe->pid == getpid())
        unlink(probe->path);
}

/* The mappings stay, since other threads may still be publishing. */
__attribute__((destructor)) static void remove_files_at_exit(void)
{
    if (pthread_mutex_trylock(&open_mutex) != 0)
        return;
    for (const jittop_probe *probe = open_probes; probe; probe = probe->next)
        remove_file(probe);
    pthread_mutex_unlock(&open_mutex);
}

void jittop_probe_close(jittop_probe *probe)
{
    if (!probe)
        return;
    pthread_mutex_lock(&open_mutex);
    jittop_probe **link = &open_probes;
    while (*link != probe)
        link = &(*link)->next;
    *link = probe->next;
    pthread_mutex_unlock(&open_mutex);
    remove_file(probe);
    if (probe->fd >= 0) {
        munmap(probe->words, SEGMENT_BYTES);
        close(probe->fd);
    }
    for (struct jt_spare *spare = probe->spares, *next = NULL; spare; spare = next) {
        next = spare->next;
        free(spare);
    }
    pthread_mutex_destroy(&probe->mutex);
    free(probe);
}

int jittop_probe_error(const jittop_probe *probe)
{
    return probe ? probe->error : ENOMEM;
}

static uint64_t *shared_record(jittop_probe *probe)
{
    uint64_t number = probe->first_free;
    if (number) {
        probe->first_free = probe->words[number * JT_RECORD_WORDS + JT_NEXT_FREE];
        return &probe->words[number * JT_RECORD_WORDS];
    }
    number = jt_word_get(&probe->words[JT_HEADER_RECORDS]) + 1;
    if (number > JT_MAX_RECORDS || posix_fallocate(probe->fd, (off_t)(number * JT_RECORD_BYTES), JT_RECORD_BYTES) != 0)
        return NULL;
    jt_word_set(&probe->words[JT_HEADER_RECORDS], number);
    return &probe->words[number * JT_RECORD_WORDS];
}

static uint64_t *spare_record(jittop_probe *probe)
{
    struct jt_spare *spare = calloc(1, sizeof *spare);
    if (!spare)
        return NULL;
    spare->next = probe->spares;
    spare->link = &probe->spares;
    if (spare->next)
        spare->next->link = &spare->next;
    probe->spares = spare;
    if (probe->words)
        jt_word_add(&probe->words[JT_HEADER_UNSEEN], 1);
    return spare->words;
}

uint64_t *jt_record_take(jittop_probe *probe, uint64_t type, const char *name, const jittop_knob *knob)
{
    uint64_t *record = probe->words ? shared_record(probe) : NULL;
    if (!record && !(record = spare_record(probe)))
        return NULL;
    jt_record_change(record);
    for (int i = JT_TYPE; i < JT_RECORD_WORDS; i++)
        jt_word_set(&record[i], 0);
    jt_word_set(&record[JT_TYPE], type);
    jt_word_set(&record[JT_SERIAL], ++probe->serial);
    jt_word_set(&record[JT_KNOB], knob ? jt_word_get((const uint64_t *)(const void *)knob + JT_SERIAL) : 0);
    jt_word_set(&record[JT_KNOB_ADDRESS], (uintptr_t)knob);
    jt_words_set_text(&record[JT_NAME], JT_NAME_WORDS, name);
    return record;
}

void jt_record_give_back(jittop_probe *probe, uint64_t *record)
{
    uintptr_t offset = (uintptr_t)record - (uintptr_t)probe->words;
    if (probe->words && offset < SEGMENT_BYTES) {
        jt_record_change(record);
        jt_word_set(&record[JT_TYPE], JT_TYPE_FREE);
        jt_word_set(&record[JT_NEXT_FREE], probe->first_free);
        jt_record_publish(record);
        probe->first_free = offset / JT_RECORD_BYTES;
        return;
    }
    struct jt_spare *spare = (struct jt_spare *)(void *)record;
    *spare->link = spare->next;
    if (spare->next)
        spare->next->link = spare->link;
    free(spare);
    if (probe->words)
        jt_word_add(&probe->words[JT_HEADER_UNSEEN], (uint64_t)-1);
}
