#include <msgpack.h>
#include <string.h>

#include "base/utf8.h"
#include "proto/plain/scan.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

START_TEST(five_bytes_cannot_claim_four_billion_elements) {
    static const uint8_t tags[] = {0xdd, 0xdf, 0xdb, 0xc6, 0xc9}; // array, map, str, bin, ext
    for (size_t i = 0; i < sizeof tags; i++) {
        size_t length = 0;
        ck_assert_ptr_nonnull(scan_value((uint8_t[]){tags[i], 255, 255, 255, 255}, 5, &length));
    }
}
END_TEST

START_TEST(nesting_stops_at_the_limit) {
    uint8_t bytes[PROTO_MAX_DEPTH + 2] = {0};
    memset(bytes, 0x91, PROTO_MAX_DEPTH + 1);
    size_t length = 0;
    ck_assert_ptr_nonnull(strstr(scan_value(bytes, sizeof bytes, &length), "nest"));
    ck_assert_ptr_null(scan_value(bytes + 1, sizeof bytes - 1, &length));
    ck_assert_uint_eq(length, PROTO_MAX_DEPTH + 1);
}
END_TEST

// Random tags among bytes so small that no count is more than msgpack-c can safely be asked for.
static size_t random_soup(random_source *source, uint8_t *bytes, size_t capacity) {
    size_t size = 1 + random_bits(source) % capacity;
    memset(bytes, 0, capacity);
    for (size_t at = 0; at < size; at++) {
        bytes[at] = (uint8_t)random_bits(source);
        at += 1 + random_bits(source) % 4;
        if (at < size)
            bytes[at] = (uint8_t)(random_bits(source) % 4);
    }
    for (size_t at = 0; at + 2 < capacity; at++)
        if (bytes[at] == 0xdd || bytes[at] == 0xdf)
            bytes[at + 1] = bytes[at + 2] = 0;
    return size;
}

START_TEST(the_scan_agrees_with_the_library_on_every_tag) {
    random_source source = {1};
    bool accepted[256] = {0};
    int disagreements = 0;
    for (int trial = 0; trial < 100000; trial++) {
        uint8_t bytes[64];
        size_t size = random_soup(&source, bytes, sizeof bytes);
        size_t length = 0;
        bool whole = scan_value(bytes, size, &length) == NULL;
        accepted[bytes[0]] |= whole;

        size_t offset = 0;
        msgpack_unpacked value;
        msgpack_unpacked_init(&value);
        bool unpacked = msgpack_unpack_next(&value, (const char *)bytes, size, &offset) > 0;
        msgpack_unpacked_destroy(&value);
        disagreements += whole != unpacked || (whole && length != offset);
    }
    ck_assert_int_eq(disagreements, 0);
    for (int tag = 0xc0; tag < 0xe0; tag++)
        ck_assert_msg(accepted[tag] == (tag != 0xc1), "tag %x", tag);
}
END_TEST

START_TEST(only_strict_utf8_is_valid) {
    const char *good = "a\xc3\xa9\xe2\x82\xac\xf0\x9f\xa5\xbd\xf4\x8f\xbf\xbf";
    ck_assert_uint_eq(utf8_valid_length(good, strlen(good)), strlen(good));
    static const char *const bad[] = {"\x80",     "\xc0\xaf",     "\xe0\x80\xaf",
                                      "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                                      "\xff",     "\xc3("};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        ck_assert_uint_eq(utf8_valid_length(bad[i], strlen(bad[i])), 0);
}
END_TEST

TEST_CASE(scan, five_bytes_cannot_claim_four_billion_elements, nesting_stops_at_the_limit,
          the_scan_agrees_with_the_library_on_every_tag, only_strict_utf8_is_valid)
