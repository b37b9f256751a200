#include "server/room/scheduling/overload.h"

#define HIGH 0.96
#define LOW 0.7 // Far enough under HIGH that one more send in a few does not reach it again.

// A moment's burst, such as a room's worth of joins, is not overload.
#define SECONDS_TO_BEGIN 2.5
#define SECONDS_TO_CHANGE 1.0

void overload_note(overload *overload, double busy, double now) {
    int trend = (busy > HIGH) - (busy < LOW);
    if (trend != overload->trend)
        overload->since = now;
    overload->trend = trend;
    if (now - overload->since < (overload->shed ? SECONDS_TO_CHANGE : SECONDS_TO_BEGIN))
        return;
    overload->since = now;
    if (trend > 0 && overload->shed < OVERLOAD_MOST_SHED)
        overload->shed++;
    else if (trend < 0 && overload->shed > 0)
        overload->shed--;
}
