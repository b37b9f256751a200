#include "server/storage/scene_catalog.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "server/runtime/memory.h"

// A name that is or was served.
typedef struct catalog_entry {
    struct catalog_entry *next;
    char *name;
    // Each of these two has a reference, or is NULL.
    const served_scene *_Atomic current;
    const served_scene *original; // The last that was no upload.
    char *unloadable;
} catalog_entry;

// It is held only to follow pointers, so one serves every catalog.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// ---- These are called with the lock held

// The pointer to the entry, or else the NULL at the end of the list.
static catalog_entry **find(const catalog *scenes, const char *name) {
    catalog_entry **at = (catalog_entry **)&scenes->entries;
    while (*at && *name && strcmp((*at)->name, name) != 0)
        at = &(*at)->next;
    return at;
}

static catalog_entry *find_or_add(catalog *scenes, const char *name) {
    catalog_entry **at = find(scenes, name);
    if (!*at) {
        *at = memory_zeroed(1, sizeof **at);
        (*at)->name = memory_format("%s", name);
    }
    return *at;
}

static const served_scene *acquire_version(const catalog *scenes, const char *version) {
    const served_scene *served = scenes->versions;
    while (served && strcmp(served->version, version) != 0)
        served = served->next;
    return served ? served_scene_retain(served) : NULL;
}

static const served_scene *acquire_current(const catalog_entry *entry) {
    const served_scene *served = entry ? entry->current : NULL;
    return served ? served_scene_retain(served) : NULL;
}

static void set_current(catalog_entry *entry, const served_scene *served) {
    served_scene_release(
        atomic_exchange(&entry->current, served ? served_scene_retain(served) : NULL));
    free(entry->unloadable);
    entry->unloadable = NULL;
}

static bool is_served(const catalog_entry *entry) {
    return entry->current || entry->unloadable;
}

// ---- Changing

const served_scene *catalog_hold(catalog *scenes, served_scene *served) {
    pthread_mutex_lock(&lock);
    const served_scene *same = served->uploaded ? acquire_version(scenes, served->version) : NULL;
    if (!same) {
        served->entry = find_or_add(scenes, served->scene->description.name);
        served->name = served->entry->name;
        served->references = 1;
        served->next = scenes->versions;
        scenes->versions = served;
    }
    pthread_mutex_unlock(&lock);
    if (same)
        served_scene_free(served);
    return same ? same : served;
}

void catalog_select(const served_scene *served) {
    pthread_mutex_lock(&lock);
    catalog_entry *entry = served->entry;
    set_current(entry, served);
    if (!served->uploaded) {
        served_scene_release(entry->original);
        entry->original = served_scene_retain(served);
    }
    pthread_mutex_unlock(&lock);
}

void catalog_drop_upload(catalog *scenes, const char *name) {
    pthread_mutex_lock(&lock);
    catalog_entry *entry = find_or_add(scenes, name);
    set_current(entry, entry->original);
    pthread_mutex_unlock(&lock);
}

void catalog_note_unloadable(catalog *scenes, const char *name, const char *cause) {
    pthread_mutex_lock(&lock);
    catalog_entry *entry = find_or_add(scenes, name);
    free(entry->unloadable);
    entry->unloadable = memory_format("%s", cause);
    pthread_mutex_unlock(&lock);
}

bool catalog_add(catalog *scenes, scene *scene, failure *error) {
    served_scene *made = served_scene_create(scene, &scenes->options, error);
    if (!made)
        return false;
    const served_scene *served = catalog_hold(scenes, made);
    catalog_select(served);
    served_scene_release(served);
    return true;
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
        free(entry->unloadable);
        free(entry);
    }
    *scenes = (catalog){.options = scenes->options};
}

// ---- Looking up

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

const served_scene *catalog_acquire_version(const catalog *scenes, const char *version) {
    pthread_mutex_lock(&lock);
    const served_scene *served = acquire_version(scenes, version);
    pthread_mutex_unlock(&lock);
    return served;
}

const served_scene *catalog_acquire_where(const catalog *scenes,
                                          bool (*passes)(const served_scene *, const void *),
                                          const void *context) {
    pthread_mutex_lock(&lock);
    const served_scene *served = scenes->versions;
    while (served && !passes(served, context))
        served = served->next;
    served = served ? served_scene_retain(served) : NULL;
    pthread_mutex_unlock(&lock);
    return served;
}

const char *catalog_name(const catalog *scenes, const char *name) {
    pthread_mutex_lock(&lock);
    const catalog_entry *entry = *find(scenes, name);
    const char *found = entry && is_served(entry) ? entry->name : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

list catalog_names(const catalog *scenes) {
    list names = LIST_OF(char *);
    pthread_mutex_lock(&lock);
    for (const catalog_entry *entry = scenes->entries; entry; entry = entry->next)
        if (is_served(entry))
            *(char **)memory_add(&names) = entry->name;
    pthread_mutex_unlock(&lock);
    return names;
}

scene_source catalog_source(const catalog *scenes, const char *name) {
    scene_source source = {0};
    pthread_mutex_lock(&lock);
    const catalog_entry *entry = *find(scenes, name);
    if (entry) {
        source.original = entry->original;
        source.uploaded = entry->unloadable || entry->current != entry->original;
        if (entry->unloadable)
            failure_set(&source.unloadable, "%s", entry->unloadable);
    }
    pthread_mutex_unlock(&lock);
    return source;
}
