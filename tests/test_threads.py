import time

from rankedcucb.threads import each, made_once


def test_a_value_that_two_threads_ask_for_is_made_once():
    class Slow:
        @made_once
        def value(self):
            time.sleep(0.05)  # The other thread asks meanwhile.
            return object()

    one, other = each(lambda slow: slow.value, [Slow()] * 2)
    assert one is other
