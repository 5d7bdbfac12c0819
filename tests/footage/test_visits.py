"""What becomes an event, and what does not."""

import cv2
import numpy as np
import pytest

from footage.events import SpanKind
from footage.scan import stretch

WALKER = ("person", (3, 30, 100), (7, 150, 110))


def told(events):
    return [(event.label, pytest.approx(event.start, abs=0.7), pytest.approx(event.end, abs=0.9)) for event in events]


def test_a_visit_is_one_event_across_stretches_a_wall_and_a_wait(yard):
    def wall(rgb, time):
        rgb[60:130, 80:115] = yard.ground[60:130, 80:115]
        return rgb

    yard.film(40, ("person", (6, 20, 100), (14, 200, 100), (33, 200, 100), (37, 300, 130)), weather=wall)
    (event,) = yard.scan()
    assert told([event]) == [("person", 6, 37)]
    x1, _, x2, y2 = event.box_at(20)
    assert ((x1 + x2) / 2, y2) == pytest.approx((200, 100), abs=3)
    assert cv2.imdecode(np.frombuffer(yard.store.crop(event.id), np.uint8), cv2.IMREAD_COLOR)[22, 22, 2] > 200
    assert not yard.events(still=True)


def test_those_under_way_in_the_first_frame_have_their_boxes_from_it_and_a_latecomer_has_not(yard):
    latecomer = ("person", (0.2, 50, 100), (4, 170, 100))
    yard.film(4, ("person", (0, 30, 100), (4, 150, 100)), latecomer, ("car", (0, 280, 200), (4, 40, 200)))
    events = yard.scan()
    lefts = sorted(event.box_at(0)[0] for event in events if event.start == 0)
    assert (len(events), lefts) == (3, pytest.approx([25, 255], abs=2))


def test_the_front_and_back_of_something_plain_and_quick_are_one_event(yard):
    yard.film(5, ("fox", (1, 20, 200), (3, 140, 200)))
    assert told(yard.scan()) == [("motion", 1, 3)]


@pytest.mark.parametrize("start", [2.1, 9.5])
def test_one_second_between_key_frames_or_at_a_seam_is_enough(yard, start):
    yard.film(14, ("person", (start, 100, 100), (start + 0.95, 106, 100)))
    assert told(yard.scan()) == [("person", start, start + 1)]


@pytest.mark.parametrize(("kind", "label"), [("person", "person"), ("fox", "motion")])
def test_a_creeper_who_is_in_view_from_first_to_last_is_not_taken_for_scenery(yard, monkeypatch, kind, label):
    monkeypatch.setattr(stretch, "STRETCH_SECONDS", 30)
    yard.film(24, (kind, (0, 100, 100), (24, 124, 100)))
    (event,) = yard.scan()
    assert (event.label, event.dwell > 8) == (label, True)


def test_a_short_stop_does_not_split_a_visit_nor_join_it_to_the_next(yard, monkeypatch):
    monkeypatch.setattr(stretch, "STRETCH_SECONDS", 30)
    stops = ("car", (1, -25, 60), (4, 150, 60), (16, 150, 60), (19, 345, 60))
    yard.film(26, stops, ("car", (22, 150, 60), (25, 345, 60)))
    assert told(yard.scan()) == [("car", 1, 19), ("car", 22, 25)]


def test_people_who_cross_or_follow_each_other_stay_apart(yard):
    ways = [((1, 20, 100), (12, 300, 110)), ((2, 300, 105), (13, 20, 100)), ((3.5, 20, 100), (14, 300, 110))]
    yard.film(15, *(("person", *way) for way in ways))
    assert told(yard.scan()) == [("person", 1, 12), ("person", 2, 13), ("person", 3.5, 14)]


def test_a_parked_car_is_listed_apart_even_when_someone_passes_it(yard):
    yard.film(20, ("car", (0, 90, 100), (20, 90, 100)), WALKER)
    assert told(yard.scan()) == [("person", 3, 7)]
    assert [each.label for each in yard.events(still=True)] == ["car"]


def test_cars_that_arrive_or_leave_are_events(yard):
    leaves, arrives = ((0, 200, 200), (13, 200, 200), (17, 345, 200)), ((2, -25, 60), (6, 150, 60), (20, 150, 60))
    yard.film(20, ("car", *leaves), ("car", *arrives))
    arrival, departure = yard.scan()
    assert (arrival.label, departure.label) == ("car", "car")
    assert (arrival.start, departure.start, departure.end) == pytest.approx((2, 13, 17), abs=0.8)
    assert arrival.end < 10


@pytest.mark.parametrize(
    "way",
    [((3, 30, 200), (13, 280, 180)), ((3, 10, 200), (4.2, 310, 200)), ((3, 100, 100), (6, 100, 100))],
    ids=["walks", "dashes", "appears"],
)
def test_what_the_model_misses_is_one_motion_event(yard, way):
    yard.film(14, ("fox", *way))
    (event,) = yard.scan()
    assert (event.label, event.start) == ("motion", pytest.approx(3, abs=0.5))
    assert yard.store.spans(event.recording)[SpanKind.MOTION][0][0] == pytest.approx(3, abs=0.5)


def swaying(rgb, time):
    leaves = cv2.resize(np.random.default_rng(1).integers(0, 140, (20, 30), np.uint8), (120, 80))
    columns, rows = np.meshgrid(np.arange(120, dtype=np.float32), np.arange(80, dtype=np.float32))
    gust = 3 * np.sin(rows / 15 + time * 4) * np.float32(np.sin(time / 2))
    bush = cv2.remap(leaves, columns + gust, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)[..., None]
    place = rgb[50:130, 60:180]
    place[:] = np.where(place[..., :1] > 240, place, bush)
    return rgb


def rain(rgb, time):
    for x, y in np.random.default_rng(round(time * 10)).integers(0, (320, 240), (25, 2)).tolist():
        cv2.line(rgb, (x, y), (x + 3, y + 16), (250, 250, 250), 1)
    return rgb


def flicker(rgb, time):
    glow = np.exp(-(np.square(np.mgrid[-150:90, -220:100]).sum(axis=0)) / 4000)[..., None]
    return (rgb * (1 - 0.3 * glow * (time % 0.7 < 0.3))).astype(np.uint8)


def cloud(rgb, time):
    shade = 1 - 0.3 * np.clip((np.arange(320) - 400 + 50 * time) / 80, 0, 1)[:, None]
    return (rgb * shade * (0.6 if time > 11 else 1)).astype(np.uint8)


def shaking(rgb, time):
    return np.roll(rgb, np.random.default_rng(round(time * 10)).integers(-1, 2, 2), (0, 1))


@pytest.mark.parametrize("weather", [swaying, rain, flicker, cloud, shaking])
def test_weather_is_no_event_and_hides_no_visitor(yard, weather):
    yard.film(16, ("person", (4, 70, 100), (7, 170, 110)), weather=weather)
    assert told(yard.scan()) == [("person", 4, 7)]


def test_a_burned_in_clock_is_one_event_at_most(yard):
    def clock(rgb, time):
        return cv2.putText(rgb, f"22:00:{int(time):02}", (10, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255), 2)

    yard.film(30, weather=clock)
    assert len(yard.scan()) <= 1


def test_covering_the_lens_is_an_event_and_a_blinded_period(yard):
    yard.film(18, weather=lambda rgb, time: np.full_like(rgb, 30) if 4 <= time < 13 else rgb)
    event, *_ = yard.scan()
    assert (event.label, event.start) == ("motion", pytest.approx(4, abs=0.5))
    assert yard.store.spans(event.recording)[SpanKind.BLIND] == [pytest.approx((4, 13), abs=0.6)]


def test_a_visit_that_runs_into_the_next_file_is_one_event(yard):
    walker = ("person", (4, 20, 100), (12, 300, 100))
    yard.film(8, walker)
    yard.film(8, walker, name="gate_20240601_220008.mp4", since=8)
    (event,) = yard.scan()
    assert event.dwell == pytest.approx(8, abs=0.6)
    assert [part.recording.path.stem[-2:] for part in event.parts] == ["00", "08"]
    assert len(yard.events(since=yard.at("22:00:10"))) == 1


def test_a_visit_goes_on_when_the_recorder_changes_size(yard):
    walker = ("person", (1, 20, 100), (7, 260, 100))
    yard.film(4, walker)
    yard.film(4, walker, name="gate_20240601_220004.mp4", since=4, weather=lambda rgb, _: cv2.resize(rgb, (480, 360)))
    assert [len(event.parts) for event in yard.scan()] == [2]


def test_night_grain_is_no_event_and_hides_no_visitor(yard):
    def night(rgb, time):
        grain = cv2.resize(np.random.default_rng(round(time * 10)).normal(0, 3, (60, 80)), (320, 240))
        return (rgb * 0.25 + grain[..., None]).clip(0).astype(np.uint8)

    yard.film(12, ("fox", (4, 30, 200), (8, 180, 180)), weather=night)
    assert told(yard.scan()) == [("motion", 4, 8)]
