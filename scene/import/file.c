#include "scene/import/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"
#include "scene/import/path.h"

// ---- File types
//
// Tells from a file's first bytes whether it is what a mesh takes it for. A mesh may come from a
// stranger and lie beside keys and databases, and whatever it names is offered to every guest.

enum { HEAD_BYTES = 4096 };

// A ? stands for any byte.
typedef struct {
    const char *bytes;
    size_t size;
} signature;

#define SIGNATURE(literal)                                                                         \
    { literal, sizeof(literal) - 1 }

static const signature IMAGES[] = {
    SIGNATURE("\x89PNG\r\n\x1A\n"),
    SIGNATURE("\xFF\xD8\xFF"), // JPEG
    SIGNATURE("GIF87a"),
    SIGNATURE("GIF89a"),
    SIGNATURE("RIFF????WEBP"),
    SIGNATURE("\0???ftypavi"),
    SIGNATURE("\0???ftypmif1"), // AVIF under the brand of its container.
    SIGNATURE("BM????????????"
              "?\0\0\0"),
    SIGNATURE("\xABKTX "),
    SIGNATURE("sB?\0M\0"), // Basis Universal
    SIGNATURE("DDS |\0"),
    SIGNATURE("II*\0"), // TIFF, in either byte order.
    SIGNATURE("MM\0*"),
    SIGNATURE("v/1\x01"), // OpenEXR
    SIGNATURE("#?RADIANCE"),
    SIGNATURE("#?RGBE"),
    {0},
};

// What a server stores, and its backups.
static const signature STORES[] = {
    SIGNATURE("SQLite format 3\0"),
    SIGNATURE("\x37\x7F\x06?\x00\x2D\xE2\x18"), // Its write-ahead log.
    SIGNATURE("HOLDFREC"),
    SIGNATURE("REDIS00"),
    {0},
};

static bool starts_with_any(byte_span head, const signature *known) {
    for (; known->bytes; known++) {
        size_t at = 0;
        while (at < known->size && at < head.size &&
               (known->bytes[at] == '?' || (unsigned char)known->bytes[at] == head.bytes[at]))
            at++;
        if (at == known->size)
            return true;
    }
    return false;
}

// These two have no signature, so their names have to agree. A TGA starts with the length of a
// note, whether it has a palette, and its type.
static bool is_tga(const char *path, byte_span head) {
    return path_has_extension(path, ".tga") && head.size > 2 && head.bytes[1] <= 1 &&
           (head.bytes[2] & ~8) >= 1 && (head.bytes[2] & ~8) <= 3;
}

static bool is_svg(const char *path, byte_span head) {
    return path_has_extension(path, ".svg") && memmem(head.bytes, head.size, "<svg", 4);
}

// As keys and settings are. Only a number or two in binary can look like that by chance.
static bool is_text(byte_span head) {
    enum { LEAST_TEXT_BYTES = 8 };
    char text[HEAD_BYTES + 1];
    size_t size = head.size;
    while (head.size == HEAD_BYTES && size > 0 && head.bytes[size - 1] > 0x7F)
        size--; // The last character may be cut.
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(isspace(head.bytes[i]) ? ' ' : head.bytes[i]);
    text[size] = '\0';
    return size >= LEAST_TEXT_BYTES && strlen(text) == size && utf8_is_printable(text);
}

// `head` is the first HEAD_BYTES of the file at `path`, or all of it. Returns why the file is not
// of that kind, or NULL. Meshes and material libraries are judged further by their readers.
static const char *check_kind(file_kind kind, const char *path, byte_span head) {
    if (starts_with_any(head, STORES))
        return "it is a database or a recording";
    if (kind == FILE_BUFFER && is_text(head))
        return "it is text, not a buffer";
    if (kind == FILE_IMAGE && !starts_with_any(head, IMAGES) && !is_tga(path, head) &&
        !is_svg(path, head))
        return "it is not an image of a known format";
    return NULL;
}

bool file_is_named_as_buffer(const char *path) {
    return path_has_extension(path, ".bin") || path_has_extension(path, ".glbin") ||
           path_has_extension(path, ".glbuf");
}

// ---- Reading

#define MISSING "no such file"
#define OUTSIDE "it is outside the mesh's own folder"
#define HIDDEN "hidden files are not served"

const embedded_file *file_embedded(file_location file) {
    for (const embedded_file *entry = file.table; entry && entry->path; entry++)
        if (strcmp(entry->path, file.path) == 0)
            return entry;
    return NULL;
}

static const char *system_cause(void) {
    return errno == ENOENT ? MISSING : strerror(errno);
}

static const char *check_regular(const char *path, size_t *size) {
    struct stat status;
    if (stat(path, &status) != 0)
        return system_cause();
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a folder, not a file" : "it is not a regular file";
    *size = status.st_size;
    return *size > FILE_MAX_BYTES ? "it is larger than the limit of 2 GiB" : NULL;
}

static const char *read_all(int descriptor, size_t size, byte_span *contents) {
    unsigned char *bytes = malloc(size + 1);
    if (!bytes)
        return OUT_OF_MEMORY;
    for (size_t done = 0; done < size;) {
        ssize_t count = read(descriptor, bytes + done, size - done);
        if (count > 0) {
            done += count;
        } else if (count == 0 || errno != EINTR) {
            const char *cause = count == 0 ? "it shrank while it was read" : system_cause();
            free(bytes);
            return cause;
        }
    }
    *contents = (byte_span){bytes, size, bytes};
    return NULL;
}

const char *file_read(file_location file, byte_span *contents) {
    *contents = (byte_span){0};
    if (file.table) {
        const embedded_file *entry = file_embedded(file);
        if (!entry)
            return MISSING;
        *contents = (byte_span){entry->bytes, entry->size, NULL};
        return NULL;
    }
    size_t size = 0;
    const char *cause = check_regular(file.path, &size);
    if (cause)
        return cause;
    int descriptor = open(file.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return system_cause();
    cause = read_all(descriptor, size, contents);
    close(descriptor);
    return cause;
}

static const char *check_opened(const char *path, file_kind kind, int descriptor) {
    char *real = realpath(path, NULL);
    bool direct = real && strcmp(real, path) == 0;
    free(real);
    if (!direct)
        return "it has become a link";
    unsigned char head[HEAD_BYTES];
    ssize_t size = pread(descriptor, head, sizeof head, 0);
    return size < 0 ? system_cause() : check_kind(kind, path, (byte_span){head, size, NULL});
}

const char *file_open_checked(const char *path, file_kind kind, int *descriptor) {
    size_t size;
    const char *cause = check_regular(path, &size);
    if (cause)
        return cause;
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    if (*descriptor < 0)
        return errno == ELOOP ? "it has become a link" : system_cause();
    cause = check_opened(path, kind, *descriptor);
    if (cause)
        close(*descriptor);
    return cause;
}

// Follows the links in `*path`, which must then lie under the folder of `from`.
static const char *follow_links(const char *from, char **path) {
    char *folder = strndup(from, basename(from) - from);
    char *real_folder = folder ? realpath(*folder ? folder : ".", NULL) : NULL;
    char *real_from = real_folder ? realpath(from, NULL) : NULL;
    char *real = real_from ? realpath(*path, NULL) : NULL;
    const char *cause = real ? NULL : system_cause();
    if (real) {
        size_t inside = strcmp(real_folder, "/") == 0 ? 0 : strlen(real_folder);
        // Kubernetes and git-annex link every file, the mesh too, into one hidden folder.
        size_t shared = path_shared_folder(real, real_from);
        if (strncmp(real, real_folder, inside) != 0 || real[inside] != '/')
            cause = "it is a link to outside the mesh's own folder";
        else if (path_is_hidden(real + (shared > inside ? shared : inside)))
            cause = HIDDEN;
        free(*path);
        *path = real;
    }
    free(folder);
    free(real_folder);
    free(real_from);
    return cause;
}

static const char *check_found(file_location from, file_kind kind, char **path) {
    if (from.table) {
        const embedded_file *entry = file_embedded((file_location){*path, from.table});
        if (!entry)
            return MISSING;
        size_t size = entry->size < HEAD_BYTES ? entry->size : HEAD_BYTES;
        return check_kind(kind, *path, (byte_span){entry->bytes, size, NULL});
    }
    int descriptor = -1;
    const char *cause = follow_links(from.path, path);
    if (!cause)
        cause = file_open_checked(*path, kind, &descriptor);
    if (!cause)
        close(descriptor);
    return cause;
}

const char *file_find_inside(file_location from, const char *name, file_kind kind, char **path) {
    *path = NULL;
    char *relative = strdup(name);
    if (!relative)
        return OUT_OF_MEMORY;
    const char *cause = !path_confine(relative)    ? OUTSIDE
                        : path_is_hidden(relative) ? HIDDEN
                                                   : NULL;
    if (!cause) {
        *path = path_beside(from.path, relative);
        cause = *path ? check_found(from, kind, path) : OUT_OF_MEMORY;
    }
    free(relative);
    if (cause) {
        free(*path);
        *path = NULL;
    }
    return cause;
}
