#include "server/runtime/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/runtime/clock.h"
#include "server/runtime/file_path.h"
#include "server/runtime/memory.h"

enum { LEFTOVER_SECONDS = 3600, COPY_BYTES = 64 << 20 };

bool files_write(int file, const void *bytes, size_t size) {
    ssize_t written = 0;
    for (size_t done = 0; done < size && written >= 0; done += written)
        written = write(file, (const char *)bytes + done, size - done);
    return written >= 0;
}

// Closes the file.
static bool fill(int file, const byte_span *pieces, size_t count) {
    bool whole = true;
    for (size_t i = 0; i < count && whole; i++)
        whole = files_write(file, pieces[i].bytes, pieces[i].size);
    whole = whole && fsync(file) == 0;
    return close(file) == 0 && whole;
}

// Some file systems cannot, which is no reason to fail.
static void sync_folder_of(const char *path) {
    int folder = open(file_path_format("%.*s.", (int)(basename(path) - path), path).text,
                      O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

bool files_remove(const char *path) {
    if (unlink(path) != 0)
        return errno == ENOENT;
    sync_folder_of(path);
    return true;
}

bool files_replace(const char *path, mode_t mode, const byte_span *pieces, size_t count) {
    int folder_length = (int)(basename(path) - path);
    file_path temporary =
        file_path_format("%.*s" FILES_TEMPORARY_PREFIX "XXXXXX", folder_length, path);
    int file = mkostemp(temporary.text, O_CLOEXEC);
    if (file < 0)
        return false;
    // Some file systems have no permissions to set, which is no reason to fail.
    fchmod(file, mode);
    if (!fill(file, pieces, count) || rename(temporary.text, path) != 0) {
        int cause = errno;
        unlink(temporary.text);
        errno = cause;
        return false;
    }
    sync_folder_of(path);
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

list files_list(const char *folder) {
    list names = {0};
    DIR *stream = opendir(folder);
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own.
    for (const struct dirent *entry; stream && (entry = readdir(stream));)
        memory_require(list_add_string(&names, "%s", entry->d_name));
    if (stream)
        closedir(stream);
    if (names.count)
        qsort(names.items, names.count, sizeof(char *), compare_names);
    return names;
}

void files_remove_leftovers(const char *folder) {
    list names = files_list(folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = list_string(&names, i);
        file_path path = file_path_format("%s/%s", folder, name);
        struct stat status;
        if (strncmp(name, FILES_TEMPORARY_PREFIX, strlen(FILES_TEMPORARY_PREFIX)) == 0 &&
            lstat(path.text, &status) == 0 &&
            clock_date() - (double)status.st_mtime > LEFTOVER_SECONDS)
            unlink(path.text);
    }
    list_free_strings(&names);
}

int files_open_scratch(const char *folder) {
    int file = folder ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR) : -1;
    return file >= 0 ? file : memfd_create("holdfast", MFD_CLOEXEC);
}

bool files_copy(int from, int to) {
    ssize_t copied = 1;
    while (copied > 0)
        copied = sendfile(to, from, NULL, COPY_BYTES);
    return copied == 0;
}

bool files_map(int file, byte_span *contents) {
    *contents = (byte_span){(const unsigned char *)"", 0, NULL};
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    if (!status.st_size)
        return true;
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0);
    if (bytes != MAP_FAILED)
        *contents = (byte_span){bytes, (size_t)status.st_size, NULL};
    return bytes != MAP_FAILED;
}

bool files_map_new(const char *folder, size_t size, byte_span *contents) {
    *contents = (byte_span){(const unsigned char *)"", 0, NULL};
    if (!size)
        return true;
    int file = files_open_scratch(folder);
    bool fits = file >= 0 && posix_fallocate(file, 0, (off_t)size) == 0;
    // Only what is shared outlasts files_page_out.
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | (fits ? 0 : MAP_ANONYMOUS),
                       fits ? file : -1, 0);
    if (file >= 0)
        close(file);
    if (bytes != MAP_FAILED)
        *contents = (byte_span){bytes, size, NULL};
    return bytes != MAP_FAILED;
}

void files_unmap(byte_span *contents) {
    if (contents->size)
        munmap((void *)contents->bytes, contents->size);
    *contents = (byte_span){0};
}

void files_discard_after(byte_span contents, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), kept = (size + page - 1) / page * page;
    if (kept < contents.size)
        madvise((void *)(contents.bytes + kept), contents.size - kept, MADV_REMOVE);
}

void files_page_out(byte_span contents) {
    if (contents.size)
        madvise((void *)contents.bytes, contents.size, MADV_DONTNEED);
}
