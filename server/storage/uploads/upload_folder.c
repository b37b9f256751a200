#include "server/storage/uploads/upload_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"
#include "server/runtime/file_path.h"
#include "server/runtime/files.h"
#include "server/runtime/memory.h"

#define FOLDER "%s/uploads"
#define SUFFIX ".glb"

bool upload_name_is_valid(const char *name) {
    return *name && *name != '.' && strlen(name) <= UPLOAD_MAX_NAME && !strpbrk(name, "/\\") &&
           utf8_is_printable(name);
}

static file_path path_of(const char *data, const char *name) {
    return file_path_format(FOLDER "/%s" SUFFIX, data, name);
}

list upload_folder_list(const char *data) {
    file_path folder = file_path_format(FOLDER, data);
    files_remove_leftovers(folder.text);
    list files = files_list(folder.text), names = {0};
    for (size_t i = 0; i < files.count; i++) {
        char *name = list_string(&files, i), *suffix = strrchr(name, '.');
        if (!suffix || strcmp(suffix, SUFFIX) != 0)
            continue;
        *suffix = '\0';
        memory_require(!upload_name_is_valid(name) || list_add_string(&names, "%s", name));
    }
    list_free_strings(&files);
    return names;
}

static bool refuse(const char *verb, const char *name, failure *error) {
    return failure_set(error, "cannot %s uploads/%s" SUFFIX " in the server's --data: %s", verb,
                       name, strerror(errno));
}

static int copy_to_scratch(file_path path, const char *folder) {
    int file = open(path.text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int scratch = file < 0 ? -1 : files_open_scratch(folder);
    bool copied = scratch >= 0 && files_copy(file, scratch);
    int cause = errno;
    if (file >= 0)
        close(file);
    if (!copied && scratch >= 0)
        close(scratch);
    errno = cause;
    return copied ? scratch : -1;
}

int upload_folder_read(const char *data, const char *name, failure *error) {
    int scratch = copy_to_scratch(path_of(data, name), data);
    if (scratch < 0 && (errno == ENOSPC || errno == EDQUOT)) // A server starts on a full disk.
        scratch = copy_to_scratch(path_of(data, name), NULL);
    if (scratch < 0)
        refuse("read", name, error);
    return scratch;
}

bool upload_folder_write(const char *data, const char *name, byte_span glb, failure *error) {
    file_path path = path_of(data, name);
    return (file_path_make_folders(path) && files_replace(path.text, S_IRUSR | S_IWUSR, &glb, 1)) ||
           refuse("write", name, error);
}

bool upload_folder_delete(const char *data, const char *name, failure *error) {
    return files_remove(path_of(data, name).text) || refuse("delete", name, error);
}
