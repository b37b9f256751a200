#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/auth/invitation.h"
#include "server/net/connection_limits.h"
#include "server/runtime/log.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

static const secret KEY = {"a key that only these tests sign with", 37};

static address at(const char *text) {
    address parsed;
    ck_assert(address_parse(text, strlen(text), &parsed));
    return parsed;
}

START_TEST(a_forwarded_address_is_believed_only_as_far_as_the_proxies_go) {
    static const char *const cases[][3] = {
        // The peer, its header, and the client.
        {"192.0.2.1", "198.51.100.7", "192.0.2.1"},
        {"10.0.0.1", "198.51.100.7", "198.51.100.7"},
        {"::ffff:10.0.0.1", "203.0.113.9, 198.51.100.7", "198.51.100.7"},
        {"10.0.0.1", "203.0.113.9,198.51.100.7 , 10.15.0.3", "198.51.100.7"},
        {"10.0.0.1", "203.0.113.9, 10.16.0.3", "10.16.0.3"},
        {"fd00::1", "198.51.100.7:4711", "198.51.100.7"},
        {"10.0.0.1", "[2001:db8::7]:4711", "2001:db8::7"},
        {"10.0.0.1", "198.51.100.7, unknown", "10.0.0.1"},
        {"10.0.0.1", "[", "10.0.0.1"},
        {"10.0.0.1", "", "10.0.0.1"},
    };
    address_list proxies;
    failure error;
    ck_assert(address_list_parse("10.0.0.0/12, fd00::/8", "list", &proxies, &error));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        address_text client = address_show(address_behind(&proxies, at(cases[i][0]), cases[i][1]));
        ck_assert_str_eq(client.text, cases[i][2]);
    }
}
END_TEST

START_TEST(one_address_can_take_neither_all_places_nor_all_refusals) {
    enum { EACH = 3, TRIES = EACH + LIMIT_REFUSING_ADDRESS };
    connection_limits limits;
    connection_limits_init(&limits, (connection_rules){.capacity = 100,
                                                       .reserve = LIMIT_REFUSING,
                                                       .per_address = EACH,
                                                       .proxies = &(address_list){.count = 0}});
    admission admissions[TRIES];
    admission other;
    for (int i = 0; i < TRIES; i++) {
        ck_assert(connection_limits_enter(&limits, at("192.0.2.1"), &admissions[i]));
        ck_assert_int_eq(admissions[i].refusal, i < EACH ? ERROR_NONE : ERROR_ADDRESS_LIMIT);
    }
    ck_assert(!connection_limits_enter(&limits, at("192.0.2.1"), &other));
    ck_assert(connection_limits_enter(&limits, at("192.0.2.2"), &other) && !other.refusal);
    connection_limits_leave(&limits, &other);
    for (int i = 0; i < TRIES; i++)
        connection_limits_leave(&limits, &admissions[i]);
    ck_assert(connection_limits_connections(&limits) == 0 && limits.subnets == NULL);

    for (int i = 0; i < TRIES; i++)
        ck_assert(connection_limits_enter(&limits, at("127.0.0.1"), &admissions[i]) &&
                  !admissions[i].refusal);
    ck_assert_ptr_null(limits.subnets);
}
END_TEST

static error_code redeem(invitations *list, const char *code, address from, double now) {
    plain_fault fault = {0};
    char *target = invitations_redeem(list, code, from, now, &fault);
    ck_assert((fault.code == ERROR_NONE) == (target != NULL));
    free(target);
    return fault.code;
}

START_TEST(with_no_guesses_left_the_right_code_is_refused_too) {
    invitations list;
    failure error;
    ck_assert(invitations_init(&list, &KEY, "hall", &error));
    const char *code = list.rooms[0].code;
    for (int i = 0; i < 100; i++)
        ck_assert_int_eq(redeem(&list, code, at("192.0.2.1"), 1000), ERROR_NONE);
    for (int i = 0; i < LIMIT_GUESSES; i++)
        ck_assert_int_eq(redeem(&list, "00000000", at("192.0.2.1"), 1000), ERROR_BAD_INVITE);
    ck_assert_int_eq(redeem(&list, code, at("192.0.2.1"), 1004), ERROR_TOO_MANY_GUESSES);
    ck_assert_int_eq(redeem(&list, code, at("192.0.2.1"), 1005.1), ERROR_NONE);
}
END_TEST

START_TEST(any_number_of_addresses_has_a_bounded_number_of_guesses) {
    invitations list;
    failure error;
    ck_assert(invitations_init(&list, &KEY, "hall", &error));
    random_source dice = {1};
    int answered = 0;
    for (int i = 0; i < 20000; i++) {
        address from = at("2001:db8::");
        memcpy(from.bytes + 4, &(uint32_t){random_bits(&dice)}, 4);
        answered += redeem(&list, "00000000", from, 1000) == ERROR_BAD_INVITE;
    }
    ck_assert_int_eq(answered, (intmax_t)INVITATION_BUCKETS * LIMIT_GUESSES);
}
END_TEST

START_TEST(no_edited_token_passes) {
    char *token = token_sign(&KEY, &(token_claims){"hall", "ada", ROLE_SPECTATOR, 2000, false});
    size_t length = strlen(token);
    token_claims claims;
    plain_fault fault;
    ck_assert(token_check(&KEY, token, "hall", 1999.9, &claims, &fault));
    ck_assert(!token_check(&KEY, token, "hall", 2000, &claims, &fault));
    random_source dice = {1};
    for (int i = 0; i < 5000; i++) {
        char *edited = strdup(token);
        for (uint32_t edits = 1 + random_bits(&dice) % 3; edits > 0; edits--)
            edited[random_bits(&dice) % length] = (char)(random_bits(&dice) % 128);
        if (*edited && strcmp(edited, token) != 0 &&
            (token_check(&KEY, edited, "hall", 1000, &claims, &fault) ||
             fault.code != ERROR_BAD_TOKEN))
            ck_abort_msg("%s passed", edited);
        free(edited);
    }
    free(token);
}
END_TEST

START_TEST(a_value_too_long_for_a_line_of_the_log_leaves_it_whole) {
    enum { LINE_BYTES = 16 << 10 };
    static char value[LINE_BYTES], line[2 * LINE_BYTES];
    memset(value, '\n', sizeof value - 1);
    FILE *written = tmpfile();
    dup2(fileno(written), STDERR_FILENO);
    log_set_format(LOG_JSON);
    LOG(LOG_INFO, "long", log_text("a", value), log_text("b", value), log_number("c", 3));
    ssize_t size = pread(STDERR_FILENO, line, sizeof line - 1, 0);
    fclose(written);
    ck_assert_int_lt(size, LINE_BYTES);
    const char *end = "\\u000a\",\"b\":\"\",\"c\":3}\n";
    ck_assert_str_eq(line + size - strlen(end), end);
}
END_TEST

TEST_CASE(access, a_forwarded_address_is_believed_only_as_far_as_the_proxies_go,
          one_address_can_take_neither_all_places_nor_all_refusals,
          with_no_guesses_left_the_right_code_is_refused_too,
          any_number_of_addresses_has_a_bounded_number_of_guesses, no_edited_token_passes,
          a_value_too_long_for_a_line_of_the_log_leaves_it_whole)
