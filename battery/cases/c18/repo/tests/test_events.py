import unittest

from tramlog.events import Event, Kind, parse


class ParseTest(unittest.TestCase):
    def test_ticks_are_hexadecimal(self):
        self.assertEqual(parse("00ff A"), Event(255, Kind.ARRIVED))

    def test_other_letters_are_refused(self):
        with self.assertRaises(ValueError):
            parse("0100 Z")
