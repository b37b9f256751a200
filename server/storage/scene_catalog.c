#include "server/storage/scene_catalog.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

// A name that is or was served.
typedef struct catalog_entry {
    struct catalog_entry *next;
    char *name;
    const served_scene *_Atomic current; // With a reference; or NULL.
} catalog_entry;

// It is held only to follow pointers, so one serves every catalog.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// The pointer to the entry, or else the NULL at the end of the list.
static catalog_entry **find(const catalog *scenes, const char *name) {
    catalog_entry **at = (catalog_entry **)&scenes->entries;
    while (*at && *name && strcmp((*at)->name, name) != 0)
        at = &(*at)->next;
    return at;
}

bool catalog_put(catalog *scenes, scene *scene, failure *error) {
    served_scene *served = served_scene_create(scene, scenes->key, error);
    if (!served)
        return false;
    pthread_mutex_lock(&lock);
    catalog_entry **at = find(scenes, scene->description.name);
    if (!*at) {
        *at = memory_zeroed(1, sizeof **at);
        (*at)->name = memory_format("%s", scene->description.name);
    }
    served->entry = *at;
    served->name = (*at)->name;
    served->next = scenes->versions;
    scenes->versions = served;
    served_scene_release(atomic_exchange(&(*at)->current, served_scene_retain(served)));
    pthread_mutex_unlock(&lock);
    return true;
}

bool catalog_add(catalog *scenes, scene *scene, failure *error) {
    const char *name = scene->description.name;
    if (!*name || !catalog_name(scenes, name))
        return catalog_put(scenes, scene, error);
    failure_set(error, "two scenes are named \"%s\" (the file name up to the first dot)", name);
    scene_free(scene);
    return false;
}

static void free_versions(served_scene *first) {
    for (served_scene *next; first; first = next) {
        next = first->next;
        served_scene_free(first);
    }
}

void catalog_collect(catalog *scenes) {
    served_scene *unused = NULL;
    pthread_mutex_lock(&lock);
    for (served_scene **at = &scenes->versions, *served; (served = *at);) {
        if (served->references) {
            at = &served->next;
            continue;
        }
        *at = served->next;
        served->next = unused;
        unused = served;
    }
    pthread_mutex_unlock(&lock);
    free_versions(unused);
}

void catalog_free(catalog *scenes) {
    free_versions(scenes->versions);
    for (catalog_entry *entry = scenes->entries, *next; entry; entry = next) {
        next = entry->next;
        free(entry->name);
        free(entry);
    }
    *scenes = (catalog){0};
}

// ---- Looking up

static const served_scene *acquire_current(const catalog_entry *entry) {
    const served_scene *served = entry ? entry->current : NULL;
    return served ? served_scene_retain(served) : NULL;
}

const served_scene *catalog_acquire(const catalog *scenes, const char *name) {
    pthread_mutex_lock(&lock);
    const served_scene *served = acquire_current(*find(scenes, name));
    pthread_mutex_unlock(&lock);
    return served;
}

const served_scene *catalog_acquire_newer(const served_scene *served) {
    const served_scene *current = served->entry->current;
    if (current == served || !current)
        return NULL;
    pthread_mutex_lock(&lock);
    current = served->entry->current == served ? NULL : acquire_current(served->entry);
    pthread_mutex_unlock(&lock);
    return current;
}

const char *catalog_name(const catalog *scenes, const char *name) {
    pthread_mutex_lock(&lock);
    const catalog_entry *entry = *find(scenes, name);
    const char *found = entry && entry->current ? entry->name : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

list catalog_names(const catalog *scenes) {
    list names = LIST_OF(char *);
    pthread_mutex_lock(&lock);
    for (const catalog_entry *entry = scenes->entries; entry; entry = entry->next)
        if (entry->current)
            *(char **)memory_add(&names) = entry->name;
    pthread_mutex_unlock(&lock);
    return names;
}
