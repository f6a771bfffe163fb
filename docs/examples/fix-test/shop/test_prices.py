import unittest

from prices import total


class Total(unittest.TestCase):
    def test_no_discount(self):
        self.assertEqual(total([30, 20]), 50)

    def test_ten_percent_off(self):
        self.assertEqual(total([30, 20], percent_off=10), 45)
