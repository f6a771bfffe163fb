from survey.measures import Point, ground_length, highest

TRACK = [Point(0, 0, 100), Point(40, 0, 130), Point(80, 0, 100)]


def test_length_follows_the_slope():
    assert ground_length(TRACK) == 100


def test_the_highest_point_need_not_be_the_last():
    assert highest(TRACK) == 130
