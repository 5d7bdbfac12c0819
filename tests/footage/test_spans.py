from hypothesis import given, settings
from hypothesis import strategies as st

from footage.spans import merged, without

SPANS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 6)).map(lambda pair: (pair[0], sum(pair))), max_size=6)


def seconds_in(spans):
    return [second for start, end in spans for second in range(start, end)]


@settings(max_examples=50)
@given(SPANS, SPANS)
def test_what_is_left_is_each_second_that_was_not_taken_once_and_in_order(spans, taken):
    assert seconds_in(without(spans, merged(taken))) == sorted({*seconds_in(spans)} - {*seconds_in(taken)})
