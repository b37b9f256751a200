#include "tests/audit/audit_result.h"

#include <math.h>

static void keep_note(audit_result *result, fault_note note) {
    if (result->note_count < AUDIT_MAX_NOTES)
        result->notes[result->note_count++] = note;
}

void audit_result_fault(audit_result *result, fault_note note) {
    // One walker's fault tends to last, and would crowd out the others.
    if (result->note_count == 0 || result->notes[result->note_count - 1].walker != note.walker ||
        result->notes[result->note_count - 1].what != note.what)
        keep_note(result, note);
    result->faults[note.kind]++;
}

void audit_result_add(audit_result *total, const audit_result *part) {
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        total->counts[kind] += part->counts[kind];
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        total->faults[kind] += part->faults[kind];
    total->deepest = fmax(total->deepest, part->deepest);
    total->slowest_loss = fmax(total->slowest_loss, part->slowest_loss);
    for (int i = 0; i < part->note_count; i++)
        keep_note(total, part->notes[i]);
}

uint64_t audit_result_fault_count(const audit_result *result) {
    uint64_t count = 0;
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        count += result->faults[kind];
    return count;
}
