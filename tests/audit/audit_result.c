#include "tests/audit/audit_result.h"

#include <math.h>

static void keep_note(tally *found, fault_note note) {
    if (found->note_count < TALLY_MAX_NOTES)
        found->notes[found->note_count++] = note;
}

void tally_fault(tally *found, fault_note note) {
    // One walker's fault tends to last, and would crowd out the others.
    if (found->note_count == 0 || found->notes[found->note_count - 1].walker != note.walker ||
        found->notes[found->note_count - 1].what != note.what)
        keep_note(found, note);
    found->faults[note.kind]++;
}

void tally_add(tally *total, const tally *part) {
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        total->counts[kind] += part->counts[kind];
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        total->faults[kind] += part->faults[kind];
    total->deepest = fmax(total->deepest, part->deepest);
    total->slowest_loss = fmax(total->slowest_loss, part->slowest_loss);
    for (int i = 0; i < part->note_count; i++)
        keep_note(total, part->notes[i]);
}

uint64_t tally_fault_count(const tally *found) {
    uint64_t count = 0;
    for (int kind = 0; kind < FAULT_KINDS; kind++)
        count += found->faults[kind];
    return count;
}
